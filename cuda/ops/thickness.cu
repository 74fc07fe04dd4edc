// How far a ray goes inwards from each vertex, against its normal, before it meets the surface
// again. It is infinite if the ray meets nothing.
JOIN_SEAMS;
Surface surface;  // The mesh that stops the rays.
Out<Vertex, float> thickness;

FOR_EACH(VF, v, faces) {
    const NormalRay ray = context.normal_ray(v, faces, -1);
    thickness[v] = ray.lead + surface.cast_ray(ray.origin, ray.direction).distance;
}
