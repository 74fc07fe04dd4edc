// Unit normals of the vertices, with each face weighted by its area. A vertex without faces gets
// zero.
//
// Each vertex gathers from its faces. That computes every face three times, and is still several
// times faster than scattering with atomics. It also gives the same bits in every run.
In<Vertex, float3> position;
Out<Vertex, float3> normal;

// `test ? a : b` without a branch, which a CPU would mispredict.
uint32_t either(bool test, uint32_t a, uint32_t b) { return b ^ ((a ^ b) & -uint32_t(test)); }

FOR_EACH(VF, v, faces) {
    // The time goes to waiting for memory, so we ask for several faces before we use any.
    constexpr int BATCH = 6;
    const float3 own = position[v];
    float3 sum = {0, 0, 0};
    for (int first = 0; first < faces.size(); first += BATCH) {
        Vertex next[BATCH], previous[BATCH];
        for (int i = 0; i < BATCH; ++i) {
            // A place that is left over adds nothing.
            next[i] = previous[i] = v;
            if (first + i >= faces.size()) continue;
            auto corners = context.query<FV>(faces[first + i]);
            const uint32_t a = corners[0].id, b = corners[1].id, c = corners[2].id;
            next[i].id = either(a == v.id, b, either(b == v.id, c, a));
            previous[i].id = a + b + c - v.id - next[i].id;
        }
        // A cross product is as long as twice the face's area: just the weight we want.
        for (int i = 0; i < BATCH; ++i) {
            sum += cross(position[next[i]] - own, position[previous[i]] - own);
        }
    }
    normal[v] = normalize(sum);
}
