// Positions: finding equal ones, their bounds, and rounding doubles to floats about an origin.

// One pattern for both zeros, and one for all NaNs.
inline uint32_t canonical(float x) { return x != x ? NONE : x == 0 ? 0 : bit_cast<uint32_t>(x); }
inline uint64_t canonical(double x) { return x != x ? ~0ull : x == 0 ? 0 : bit_cast<uint64_t>(x); }

template <class Array>
ALWAYS_INLINE uint32_t insert_from(Array points, uint32_t vertex, bool finite_only,
                                   Out<uint32_t> table) {
    const auto own = points[vertex];
    if (finite_only && !is_finite(own)) return NONE;
    const auto x = canonical(own.x), y = canonical(own.y), z = canonical(own.z);
    return insert_lowest(table, vertex, mixed(mixed(mixed(1, x), y), z), [&](uint32_t other) {
        const auto point = points[other];
        return canonical(point.x) == x && canonical(point.y) == y && canonical(point.z) == z;
    });
}

// With `wanted`, only those of them that are finite.
PASS uint32_t insert_point(uint32_t vertex, Points points, Maybe<uint8_t> wanted,
                           Out<uint32_t> table) {
    if (wanted && !wanted[vertex]) return NONE;
    if (points.residuals) return insert_from(points, vertex, bool(wanted), table);
    return insert_from(points.rounded, vertex, bool(wanted), table);
}

PASS bool is_not_finite(uint32_t vertex, In<float3> positions) {
    return !is_finite(positions[vertex]);
}

PASS Sum count_overflows(uint32_t vertex, In<float3> before, In<float3> after) {
    return !is_finite(after[vertex]) && is_finite(before[vertex]);
}

// A NaN loses each of these tests, which cost a CPU far less than `min` and `max`.
template <class V>
ALWAYS_INLINE void grow_box(V& low, V& high, V point) {
    low = each([](auto known, auto x) { return x < known ? x : known; }, low, point);
    high = each([](auto known, auto x) { return x > known ? x : known; }, high, point);
}

// `extremes` gets the rising bits of the highest corner, and of the negative of the lowest.
template <class V>
ALWAYS_INLINE void keep_box(Out<uint64_t> extremes, V low, V high) {
    for (int axis = 0; axis < 3; ++axis) {
        keep_highest(extremes[axis], rising_bits(-at(low, axis)));
        keep_highest(extremes[3 + axis], rising_bits(at(high, axis)));
    }
}

PASS void bound_finite(uint32_t chunk, In<float3> positions, Maybe<int> selected,
                       Out<uint64_t> extremes) {
    float3 low = {INFINITY, INFINITY, INFINITY}, high = -low;
    for_each_in_chunk(chunk, positions, [&](uint32_t vertex, float3 point) {
        if (is_finite(point) && (!selected || selected[vertex])) grow_box(low, high, point);
    });
    keep_box(extremes, low, high);
}

// `most` gets the rising bits of the square of the longest distance to a finite position.
PASS void find_farthest(uint32_t chunk, In<float3> positions, double3 centre, Out<uint64_t> most) {
    double longest = 0;
    for_each_in_chunk(chunk, positions, [&](uint32_t, float3 point) {
        const double squared = length_squared(point - centre);
        if (is_finite(point) && squared > longest) longest = squared;
    });
    keep_highest(most[0], rising_bits(longest));
}

inline double3 rest_of(double3 point, float3 rounded, double3 origin) {
    return point - (cast<double3>(rounded) + origin);
}

PASS double3 residual(uint32_t vertex, In<double3> points, In<float3> rounded, double3 origin) {
    return rest_of(points[vertex], rounded[vertex], origin);
}

// `extremes` gets the box around the points, the square of the longest residual, and whether a
// rounded point is not finite.
PASS void round_about(uint32_t chunk, In<double3> points, double3 origin, Out<float3> rounded,
                      Out<uint64_t> extremes) {
    double3 low = {INFINITY, INFINITY, INFINITY}, high = -low;
    double worst = 0;
    bool are_finite = true;
    for_each_in_chunk(chunk, points, [&](uint32_t vertex, double3 point) {
        // Assigned as a whole, GCC would take it through the stack, and stall on reading it back.
        float3& own = rounded[vertex];
        own.x = point.x - origin.x, own.y = point.y - origin.y, own.z = point.z - origin.z;
        are_finite &= is_finite(own);
        grow_box(low, high, point);
        const double moved = length_squared(rest_of(point, own, origin));
        worst = moved > worst ? moved : worst;
    });
    keep_box(extremes, low, high);
    keep_highest(extremes[6], rising_bits(worst));
    keep_highest(extremes[7], !are_finite);
}

PASS double3 absolute(uint32_t vertex, Points points, double3 origin) {
    const double3 point = cast<double3>(points.rounded[vertex]) + origin;
    return points.residuals ? point + points.residuals[vertex] : point;
}

PASS double3 listed_point(uint32_t i, Points points, In<uint32_t> vertices) {
    return points[vertices[i]];
}

PASS double edge_length(uint32_t edge, Points points, In<uint2> edges) {
    return sqrt(length_squared(points[edges[edge].x] - points[edges[edge].y]));
}

PASS uint2 listed_side(uint32_t i, In<uint32_t> corners, In<uint32_t> faces) {
    const uint32_t side = 3 * faces[i / 3] + i % 3;
    return {corners[side], corners[next_corner(side)]};
}

PASS float3 offset_from(uint32_t vertex, Points points, In<uint32_t> anchors) {
    return cast<float3>(points[vertex] - points[anchors[vertex]]);
}

PASS double3 moved_alike(uint32_t vertex, Points points, Points from, Points to) {
    return points[vertex] + (to[vertex] - from[vertex]);
}

PASS double3 shifted(uint32_t vertex, Points points, In<double3> shifts) {
    return points[vertex] + shifts[vertex];
}
