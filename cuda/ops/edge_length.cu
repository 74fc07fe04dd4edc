// The length of every edge.
In<Vertex, float3> position;
Out<Edge, float> edge_length;
Param<bool> squared = false;  // Leaves out the square root.

FOR_EACH(EV, e, v) {
    float3 span = position[v[1]] - position[v[0]];
    edge_length[e] = squared ? length_squared(span) : length(span);
}
