// Each edge's length over the mean of all.
In<Vertex, float3> position;
Out<Edge, float> stretch;
Macro<double> total;

FOR_EACH(EV, e, v) {
    stretch[e] = distance(position[v[0]], position[v[1]]);
    total += stretch[e];
}

// A macro property can be read once the pass that wrote it is over.
FOR_EACH(E, e) { stretch[e] /= total / context.get_num<Edge>(); }
