// Unit normals of the vertices, with each face weighted by its area. A vertex without faces gets
// zero.
//
// Each vertex gathers from its faces. That computes every face three times, and is still several
// times faster than scattering with atomics. It also gives the same bits in every run.
In<Vertex, float3> position;
Out<Vertex, float3> normal;

FOR_EACH(VF, v, faces) {
    // A cross product is as long as twice the face's area: just the weight we want.
    float3 sum = {0, 0, 0};
#ifndef __CUDACC__
    for (Face f : faces) {
        auto corners = context.query<FV>(f);
        const float3 a = position[corners[0]];
        sum += cross(position[corners[1]] - a, position[corners[2]] - a);
    }
#else
    // A GPU's time goes to waiting for memory, so we ask for several faces before we use any.
    constexpr int BATCH = 6;
    const float3 own = position[v];
    for (int first = 0; first < faces.size(); first += BATCH) {
        Vertex next[BATCH], previous[BATCH];
        for (int i = 0; i < BATCH; ++i) {
            // A place that is left over adds nothing.
            next[i] = previous[i] = v;
            if (first + i >= faces.size()) continue;
            auto corners = context.query<FV>(faces[first + i]);
            const uint32_t a = corners[0].id, b = corners[1].id, c = corners[2].id;
            next[i].id = a == v.id ? b : b == v.id ? c : a;
            previous[i].id = a + b + c - v.id - next[i].id;
        }
        for (int i = 0; i < BATCH; ++i) {
            sum += cross(position[next[i]] - own, position[previous[i]] - own);
        }
    }
#endif
    normal[v] = normalize(sum);
}
