// The weights of the cotangent Laplacian: half the sum of the cotangents of the angles that face
// each edge. Faces without area add nothing.
In<Vertex, float3> position;
Out<Edge, float> cotan_weight;

// EF serves any number of faces, and a pass may ask the context for further relations.
FOR_EACH(EF, e, faces) {
    auto ends = context.query<EV>(e);
    float sum = 0;
    for (Face f : faces) {
        for (Vertex v : context.query<FV>(f)) {
            if (v == ends[0] || v == ends[1]) continue;
            float3 a = position[ends[0]] - position[v], b = position[ends[1]] - position[v];
            float sine = length(cross(a, b));
            if (sine > 0) sum += dot(a, b) / sine;
        }
    }
    cotan_weight[e] = sum / 2;
}
