// The share of the sky that each vertex sees, weighted by the cosine to its normal: 1 in the open,
// and 0 in a closed cavity.
JOIN_SEAMS;
Surface surface;  // The mesh that casts the shadows.
Out<Vertex, float> ambient_occlusion;
Param<int> rays = 64;    // [1, 4096] How many rays leave each vertex.
Param<float> range = 0;  // [0, inf] How far they go. With 0, there is no limit.

FOR_EACH(VF, v, faces) {
    const NormalRay up = context.normal_ray(v, faces);

    // Points that are even on a sphere around the normal's tip give cosine-weighted directions.
    // All vertices use the same spiral of them, so that neighbouring rays take the same way.
    const float2 turn = {-0.73736888f, 0.67549029f};  // The golden angle.
    float2 around = {0.8f, 0.6f};
    int escaped = 0;
    for (int i = 0; i < rays; ++i) {
        const float z = 1 - (2 * i + 1.0f) / rays, radius = sqrt(1 - z * z);
        const float3 direction = up.direction + float3{radius * around.x, radius * around.y, z};
        escaped += !surface.occluded(up.origin, direction, range > 0 ? range : INFINITY);
        around = around.x * turn + around.y * float2{-turn.y, turn.x};
    }
    ambient_occlusion[v] = float(escaped) / rays;
}
