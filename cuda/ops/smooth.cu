// Moves each vertex towards the mean of its neighbours. Laplacian smoothing shrinks the mesh;
// Taubin's follows each step by a slightly larger one back, and does not. If there is a selection,
// only that moves.
//
// A pass must not move the positions that its neighbours are reading, so they go in as one array
// and come out as another. Both name the same attribute, and change places at each iteration.
enum class Method { laplacian, taubin };

In<Vertex, float3> position;
OptionalIn<Vertex, int> selection;
Out<Vertex, float3> smoothed{"position"};
Temp<Vertex, float3> shrunk;
Param<int> iterations = 1;                 // [0, 10000] How many steps to take.
Param<float> step = 0.5f;                  // [0, 1] The share of the way to go.
Param<Method> method = Method::laplacian;  // Taubin's keeps the volume.

template <class Points>
float3 moved(const Points& points, Vertex v, VV::Neighbours ring, float share) {
    float3 own = points[v], pull = {0, 0, 0};
    for (Vertex other : ring) pull += points[other] - own;
    bool stays = selection.exists() && !selection[v];
    return stays ? own : own + share / max(ring.size(), 1) * pull;
}

// A pass that opens with such a test of a parameter is not even launched.
FOR_EACH(VV, v, ring) {
    if (method != Method::laplacian) return;
    smoothed[v] = moved(position, v, ring, step);
}

FOR_EACH(VV, v, ring) {
    if (method != Method::taubin) return;
    shrunk[v] = moved(position, v, ring, step);
}

FOR_EACH(VV, v, ring) {
    if (method != Method::taubin) return;
    // Taubin (1995) asks for 1 / step + 1 / back = 0.1.
    smoothed[v] = moved(shrunk, v, ring, step / (0.1f * step - 1));
}
