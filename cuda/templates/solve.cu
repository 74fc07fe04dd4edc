// Random noise, blurred by one linear solve.
JOIN_SEAMS;
Out<Vertex, float> blurred;
Param<float> radius = 0.02f;  // [0, 0.2] As a share of the mesh's size.
Temp<Edge, double> weight;
Temp<Vertex, double> mass, source;

FOR_EACH(E, e) {
    float reach = radius * distance(context.bbox_min(), context.bbox_max());
    weight[e] = reach * reach * context.cotan_weight(e);
}
FOR_EACH(V, v) {
    mass[v] = context.vertex_area(v);
    source[v] = mass[v] * random(1, v);
}
SOLVE(blurred, mass, weight, source);
