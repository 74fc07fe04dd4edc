// How far a ray goes inwards from each vertex, against its normal, before it meets the surface
// again. It is infinite if the ray meets nothing.
JOIN_SEAMS;
Surface surface;  // The mesh that stops the rays.
Out<Vertex, float> thickness;

FOR_EACH(VF, v, faces) {
    float3 inwards = {0, 0, 0};
    float size = 0;
    for (Face f : faces) {
        auto at = context.query<FV>(f);
        const float3 a = context.span(at[0], at[1]), b = context.span(at[0], at[2]);
        inwards -= cross(a, b);
        size = max(size, largest_magnitude(abs(a) + abs(b)));
    }
    inwards = normalize(inwards);
    // The ray starts just below the surface, past any face that only touches the vertex.
    const float lead = 1e-5f * size;
    const double3 origin = context.precise_position(v) + lead * inwards;
    thickness[v] = lead + surface.cast_ray(origin, inwards).distance;
}
