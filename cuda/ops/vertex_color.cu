// Colours each vertex by its height, its position or its normal.
enum class Mode { height, position, normal };

In<Vertex, float3> position;
Out<Vertex, float3> color;
Param<Mode> mode = Mode::height;  // What the colour shows. Height is (0.9, y, 0.9).
Param<bool> normalize = true;     // Brings coordinates and normals into the range 0 to 1.

float3 coordinates(Vertex v) {
    if (!normalize) return position[v];
    float3 extent = context.bbox_max() - context.bbox_min();
    // A mesh that is flat along an axis lies in the middle of that axis.
    return each([](float offset, float size) { return size > 0 ? offset / size : 0.5f; },
                position[v] - context.bbox_min(), extent);
}

FOR_EACH(V, v) {
    if (mode == Mode::normal) return;
    color[v] = mode == Mode::height ? float3{0.9f, coordinates(v).y, 0.9f} : coordinates(v);
}

FOR_EACH(VF, v, faces) {
    if (mode != Mode::normal) return;
    float3 sum = {0, 0, 0};
    for (Face f : faces) {
        auto corners = context.query<FV>(f);
        float3 a = position[corners[0]];
        sum += cross(position[corners[1]] - a, position[corners[2]] - a);
    }
    float3 normal = meshlens::normalize(sum);
    color[v] = normalize ? 0.5f * normal + 0.5f : normal;
}
