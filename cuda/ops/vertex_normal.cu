// Unit normals of the vertices, with each face weighted by its area. A vertex without faces gets
// zero.
//
// Each vertex gathers from its faces. That computes every face three times, and is still several
// times faster than scattering with atomics. It also gives the same bits in every run.
In<Vertex, float3> position;
Out<Vertex, float3> normal;

FOR_EACH(VF, v, faces) {
    float3 sum = {0, 0, 0};
    for (Face f : faces) {
        auto corners = context.query<FV>(f);
        float3 a = position[corners[0]];
        // A cross product is as long as twice the face's area: just the weight we want.
        sum += cross(position[corners[1]] - a, position[corners[2]] - a);
    }
    normal[v] = normalize(sum);
}
