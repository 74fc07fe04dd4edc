// The distance from each vertex to the nearest point of another surface, or of a point cloud.
Surface to;  // The mesh to measure to.
Out<Vertex, float> gap{"distance"};
Param<bool> is_signed{"signed"};  // Makes it negative inside that surface, or behind an open one.

FOR_EACH(V, v) {
    if (is_signed) return;
    gap[v] = to.closest_point(context.precise_position(v)).distance;
}

FOR_EACH(V, v) {
    if (!is_signed) return;
    double3 point = context.precise_position(v);
    Hit hit = to.closest_point(point);
    // The winding number is 1 inside a solid and 0 outside, however dirty it is. Beside a sheet it
    // lies between, and there the nearest face decides.
    float turns = hit.distance > 0 ? to.winding_number(point) : 0;
    bool is_inside = turns > 0.5f || (turns > 0.01f && dot(point - hit.point, hit.normal) < 0);
    gap[v] = is_inside ? -hit.distance : hit.distance;
}
