// Moving, turning and scaling.

// By Rodrigues's formula, about the direction of `turn` and by its length.
inline double3 rotated(double3 v, double3 turn) {
    const double angle = sqrt(length_squared(turn));
    if (angle == 0) return v;
    const double3 axis = turn / angle;
    return v * cos(angle) + cross(axis, v) * sin(angle) + axis * (dot(axis, v) * (1 - cos(angle)));
}

// `change` is the whole motion's matrix less the identity. The motion is added as an offset, so
// that what it leaves alone keeps its very bits.
PASS double3 moved(uint32_t vertex, Points points, double3x3 change, double3 centre,
                   double3 translation, double3 origin) {
    const double3 point = points[vertex];
    return point + change * (point - centre) + translation + origin;
}

// With `distances` from the selection, others go a share of the way.
PASS double3 moved_in_part(uint32_t vertex, Points points, double3x3 change, double3 centre,
                           double3 translation, In<int> selected, Maybe<float> distances,
                           double falloff, double3 turn, double3 scale) {
    const double share = distances ? fade(distances[vertex] / falloff) : selected[vertex];
    const double3 point = points[vertex], arm = point - centre;
    if (!(share > 0)) return point;
    if (share == 1) return point + change * arm + translation;
    const double3 scaled = arm * (1.0 + (scale - 1.0) * share);
    return point + (rotated(scaled, turn * share) - arm) + share * translation;
}

inline float3 unit_or_zero(double3 v) {
    const double scale = 1 / sqrt(length_squared(v));
    return isfinite(scale) && scale > 0 ? cast<float3>(v * scale) : float3{0, 0, 0};
}

PASS float3 turned_normal(uint32_t i, In<float3> normals, double3x3 matrix) {
    return unit_or_zero(matrix * cast<double3>(normals[i]));
}

// A tangent for normal maps is a unit vector and a handedness, which a mirror reverses.
PASS float4 turned_tangent(uint32_t i, In<float4> tangents, double3x3 matrix, bool mirrors) {
    const float4 old = tangents[i];
    const float3 turned = unit_or_zero(matrix * double3{old.x, old.y, old.z});
    return {turned.x, turned.y, turned.z, mirrors ? -old.w : old.w};
}
