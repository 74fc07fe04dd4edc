// One triangle against a point or a ray. The point, or the ray's origin, is always at zero.

namespace meshlens::bvh {

template <class V>
struct Nearest {
    V weights;
    ScalarOf<V> squared_distance;
    // Of the triangles that the point's projection makes with each side. Beyond it they are
    // negative.
    V areas;
};

// The share of the way from `from` to `to` that is nearest to zero, without limits.
template <class V>
ALWAYS_INLINE ScalarOf<V> share_along(V from, V to) {
    const auto size = length_squared(to - from);
    return size > 0 ? -dot(from, to - from) / size : 0;
}

// The point of the triangle that is nearest to zero.
template <class V>
ALWAYS_INLINE Nearest<V> nearest_in(V a, V b, V c) {
    using T = ScalarOf<V>;
    const V normal = cross(b - a, c - a);
    const V areas = {dot(cross(a, b - a), normal), dot(cross(b, c - b), normal),
                     dot(cross(c, a - c), normal)};
    const T sum = areas.x + areas.y + areas.z;
    if (areas.x >= 0 && areas.y >= 0 && areas.z >= 0 && sum > 0) {
        const V weights = V{areas.y, areas.z, areas.x} / sum;
        return {weights, length_squared(weights.x * a + weights.y * b + weights.z * c), areas};
    }
    Nearest<V> best = {{1, 0, 0}, T(INFINITY), areas};
    const auto try_side = [&](V from, V to, V first, V second) {
        const T share = clamp(share_along(from, to), T(0), T(1));
        const T squared = length_squared(lerp(from, to, share));
        if (squared < best.squared_distance) best = {lerp(first, second, share), squared, areas};
    };
    try_side(a, b, {1, 0, 0}, {0, 1, 0});
    try_side(b, c, {0, 1, 0}, {0, 0, 1});
    try_side(c, a, {0, 0, 1}, {1, 0, 0});
    return best;
}

// The distance alone, without branches, and as good on a sliver as on any other face.
ALWAYS_INLINE Wide squared_distance(Wide3 a, Wide3 b, Wide3 c) {
    const Wide3 ab = b - a, bc = c - b, ca = a - c;
    const Wide zero = wide(0), one = wide(1), inverse = one / dot(ab, ab);
    const Wide s = -dot(a, ab) * inverse;
    const Wide t = -dot(b, bc) / dot(bc, bc), u = -dot(c, ca) / dot(ca, ca);
    const Wide on_ab = least(greatest(s, zero), one), on_bc = least(greatest(t, zero), one);
    const Wide on_ca = least(greatest(u, zero), one);
    const Wide to_ab = length_squared(a + ab * on_ab), to_bc = length_squared(b + bc * on_bc);
    const Wide to_sides = least(least(to_ab, to_bc), length_squared(c + ca * on_ca));

    // Two sides of a sliver are too nearly parallel to give its normal, so we take its height.
    const Wide3 normal = cross((ca - ab * (dot(ca, ab) * inverse)) * inverse, ab);
    const Wide least_area = least(least(dot(cross(a, ab), normal), dot(cross(b, bc), normal)),
                                  dot(cross(c, ca), normal));
    // Rounding lets in points beyond a sliver's tip, but those lie beside only one of its sides.
    const auto is_beside =
        ((s == on_ab) & ((t == on_bc) | (u == on_ca))) | ((t == on_bc) & (u == on_ca));
    const Wide height = dot(a, normal), to_plane = height * height / dot(normal, normal);
    return ((least_area >= zero) & is_beside) ? least(to_plane, to_sides) : to_sides;
}

struct Crossing {
    // The second is how far rounding may have moved the first.
    float distance, doubt;
    float3 weights;
    // Seen from the high end of the axis that the ray follows most.
    bool is_counterclockwise;
};

// Whether zero lies in a triangle, from the areas that it makes with the sides.
template <class V>
ALWAYS_INLINE bool weigh(V areas, Crossing& crossing) {
    const auto sum = areas.x + areas.y + areas.z;
    const V signs = sum > 0 ? areas : -areas;
    if (sum == 0 || signs.x < 0 || signs.y < 0 || signs.z < 0) return false;
    crossing.weights = cast<float3>(areas * (1 / sum)), crossing.is_counterclockwise = sum > 0;
    return true;
}

// The same from the corners. The signs of the areas are exact.
ALWAYS_INLINE bool weigh(float2 a, float2 b, float2 c, Crossing& crossing) {
#ifdef __CUDACC__
    // Most cards are slow with doubles. Kahan's determinant is within two roundings in float,
    // unless it leaves the range of floats.
    const auto quick = [](float2 p, float2 q) {
        const float right = __fmul_rn(p.y, q.x);
        return __fmaf_rn(p.x, q.y, -right) - __fmaf_rn(p.y, q.x, -right);
    };
    const float3 areas = {quick(b, c), quick(c, a), quick(a, b)};
    const auto is_safe = [](float area) { return fabs(area) > 1e-30f && fabs(area) < 1e30f; };
    if (is_safe(areas.x) && is_safe(areas.y) && is_safe(areas.z)) return weigh(areas, crossing);
#endif
    const auto area = [](float2 p, float2 q) { return double(p.x) * q.y - double(p.y) * q.x; };
    return weigh(double3{area(b, c), area(c, a), area(a, b)}, crossing);
}

// A watertight test (Woop, Benthin and Wald, 2013). The vertices are projected along the ray, each
// in the same way for all its faces, and zero is then tested against the sides exactly.
struct Shear {
    float3 across, up, along;

    ALWAYS_INLINE Shear(float3 d) : along(d) {
        const float3 size = abs(d);
        if (size.x >= size.y && size.x >= size.z) {
            across = {-d.y / d.x, 1, 0}, up = {-d.z / d.x, 0, 1};
        } else if (size.y >= size.z) {
            across = {0, -d.z / d.y, 1}, up = {1, -d.x / d.y, 0};
        } else {
            across = {1, 0, -d.x / d.z}, up = {0, 1, -d.y / d.z};
        }
    }

    // Calls `visit` with the lane and the `Crossing` of each triangle that the whole line crosses.
    template <class Visit>
    ALWAYS_INLINE void for_each_crossing(Wide3 a, Wide3 b, Wide3 c, Visit visit) const {
        const Wide3 x = wide(across), y = wide(up);
        const Wide ax = exact_dot(a, x), bx = exact_dot(b, x), cx = exact_dot(c, x);
        const Wide ay = exact_dot(a, y), by = exact_dot(b, y), cy = exact_dot(c, y);
        // Rounding can make two products equal, but cannot change their order.
        const Wide p = bx * cy, q = by * cx, r = cx * ay, s = cy * ax, t = ax * by, u = ay * bx;
        const auto may_cross = ((p >= q) & (r >= s) & (t >= u)) | ((p <= q) & (r <= s) & (t <= u));
        for_each_lane<WIDTH>(bits_of(may_cross), [&](int i) {
            const auto seen = [i](Wide x, Wide y) { return float2{lane(x, i), lane(y, i)}; };
            Crossing crossing;
            if (!weigh(seen(ax, ay), seen(bx, by), seen(cx, cy), crossing)) return;
            const Wide3 z = wide(along);
            const float3 depths = {lane(dot(a, z), i), lane(dot(b, z), i), lane(dot(c, z), i)};
            crossing.distance = dot(crossing.weights, depths);
            crossing.doubt = 1e-6f * largest_magnitude(depths);
            visit(i, crossing);
        });
    }
};

// Van Oosterom and Strackee (1983). It is zero in the triangle's plane, midway between its limits.
ALWAYS_INLINE float solid_angle(double3 a, double3 b, double3 c) {
    const double la = sqrt(dot(a, a)), lb = sqrt(dot(b, b)), lc = sqrt(dot(c, c));
    const double volume = dot(a, cross(b - a, c - a)), product = la * lb * lc;
    if (!(fabs(volume) > 0 && product > 0)) return 0;
    const double base = product + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb;
    const double scale = 1 / product;
    return 2 * atan2(float(volume * scale), float(base * scale));
}

}  // namespace meshlens::bvh
