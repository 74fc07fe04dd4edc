// Watches a local of each kind.
In<Vertex, float3> position;
Temp<Edge, float> span;
Out<Vertex, float> x;

FOR_EACH(EV, e, ends) {
    span[e] = length_squared(position[ends[0]] - position[ends[1]]);
    WATCH(far_end, ends[1]);
}

FOR_EACH(VE, v, edges) {
    float sum = 0;
    for (Edge e : edges) {
        sum += span[e];
        WATCH(sum, sum);
    }
    WATCH(count, edges.size());
    WATCH(twice, 2.0f * position[v]);
    WATCH(frame, outer(position[v], position[v]));
    if (v.id == 2) WATCH(rare, 7.5f);
    x[v] = sum;
}
