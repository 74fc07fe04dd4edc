// Queries of a bounding volume hierarchy over faces or points, which `arrays/tree.cu` builds.

namespace meshlens::bvh {

// A link is the number of a node, or else LEAF | first item << 2 | one less than the count.
// In a node, SLANTED is added for a child whose `Slant` is much smaller than its box.
[[maybe_unused]] constexpr uint32_t LEAF = 1u << 31, SLANTED = 1u << 30, NO_LINK = ~0u,
                                    LEAF_ITEMS = 4;
// The builder keeps to this, so the stack cannot overflow.
constexpr int MOST_LEVELS = 24, STACK = 3 * MOST_LEVELS + 1;
// Boxes and ray origins are widened by this share of their coordinates, which covers all rounding.
constexpr float SLACK = 1.0f / (1 << 21);
constexpr float HUGE_FLOAT = 3e38f;

// The boxes of four children. One that is missing reaches from infinity to minus infinity.
struct Node {
    // Low x, high x, low y and so on.
    float4 planes[6];
    uint4 links, unused;
};

// For each child, the integrals of (y . r)^k (n . r) over its faces for k = 0, 1 and 2, as
// polynomials in r. `y` is measured from the centre of its box, in half diagonals.
constexpr int TERMS = 3 + 6 + 10;
struct Moments {
    float4 terms[TERMS];
};

// A box along a child's own axes. Slivers that lie across the world's axes have large boxes that
// all overlap, and only this can tell them apart.
struct Slant {
    float3 centre, halves, axes[3];
    float unused;

    ALWAYS_INLINE float3 turned(float3 v) const {
        return {dot(axes[0], v), dot(axes[1], v), dot(axes[2], v)};
    }

    // With room for the rounding of a test from `p`.
    ALWAYS_INLINE float3 halves_for(float3 p) const {
        return halves + 2 * SLACK * largest_magnitude(p);
    }

    // These two are rare, and are kept out of the loops that call them.
    __attribute__((noinline)) float squared_distance(float3 p) const {
        return length_squared(max(abs(turned(p - centre)) - halves_for(p), float3{0, 0, 0}));
    }

    // Where a ray enters it; infinite if it never does.
    __attribute__((noinline)) float entrance(float3 origin, float3 direction) const {
        const auto invert = [](float x) { return 1 / copysign(max(fabs(x), 1e-20f), x); };
        const float3 inverse = each(invert, turned(direction));
        const float3 start = turned(origin - centre),
                     reach = each([](float half, float sign) { return copysign(half, sign); },
                                  halves_for(origin), inverse);
        const float3 near = (-reach - start) * inverse, far = (reach - start) * inverse;
        const float first = max(max(near.x, near.y), max(near.z, 0.0f));
        return first <= min(far.x, min(far.y, far.z)) ? first : INFINITY;
    }
};

// A double, as the sum of two floats.
struct Point {
    float3 high, low;

    ALWAYS_INLINE Point(double3 p) : high(cast<float3>(p)), low(cast<float3>(p - high)) {}
    ALWAYS_INLINE bool is_finite() const { return isfinite(high.x * 0 + high.y * 0 + high.z * 0); }
};

struct Found {
    // The face or the vertex, and its place in the tree.
    uint32_t id = NO_LINK, item = 0;
    float distance = INFINITY;
    float3 weights = {NAN, NAN, NAN};

    ALWAYS_INLINE explicit operator bool() const { return id != NO_LINK; }

    // Of equally near ones the lowest wins, in whatever order they are met.
    ALWAYS_INLINE bool loses_to(float other_distance, uint32_t other_id) const {
        return other_distance < distance || (other_distance == distance && other_id < id);
    }
};

// A ray against boxes.
struct Slabs {
    float inverse[3], near_start[3], far_start[3];
    uint32_t near_plane[3];

    ALWAYS_INLINE Slabs(float3 origin, float3 direction, float3 margin) {
        const auto set = [&](int axis, float start, float step, float slack) {
            inverse[axis] = 1 / copysign(max(fabs(step), 1e-20f), step);
            const float ahead = copysign(slack, step);
            near_start[axis] = (start + ahead) * inverse[axis];
            far_start[axis] = (start - ahead) * inverse[axis];
            near_plane[axis] = 2 * axis + (inverse[axis] < 0);
        };
        set(0, origin.x, direction.x, margin.x);
        set(1, origin.y, direction.y, margin.y);
        set(2, origin.z, direction.z, margin.z);
    }

    ALWAYS_INLINE uint32_t enter(const Node& node, float range, Quad& near) const {
        Quad far = quad(range);
        near = quad(0.0f);
        for (int axis = 0; axis < 3; ++axis) {
            const float4* first = node.planes + near_plane[axis];
            const float4* last = node.planes + (near_plane[axis] ^ 1);
            near = greatest(quad(first) * inverse[axis] - near_start[axis], near);
            far = least(quad(last) * inverse[axis] - far_start[axis], far);
        }
        return at_most(near, far);
    }
};

ALWAYS_INLINE Quad squared_distances(const Node& node, float3 p) {
    const auto gap = [&](int axis, float x) {
        const Quad low = quad(node.planes + 2 * axis), high = quad(node.planes + 2 * axis + 1);
        return greatest(greatest(low - x, x - high), quad(0.0f));
    };
    const Quad x = gap(0, p.x), y = gap(1, p.y), z = gap(2, p.z);
    return x * x + y * y + z * z;
}

struct Bvh {
    const Node* nodes;
    // `width` points for each item, and the item's id in the `w` of its first. NaN stands for an
    // item that is not finite. LEAF_ITEMS of those follow the last, so that any four can be read.
    const float4* points;
    // What rounding took from those, or null.
    const float4* residuals;
    const Moments* moments;
    // One for each child, or null if none is SLANTED.
    const Slant* slants;
    // 3 for faces, and 1 for vertices.
    uint32_t width;
    // Whether the faces have no border. It is known only along with the moments.
    bool is_closed;

    // `enter` gives a bit for each child of a node that is to be visited. If IS_ORDERED, it also
    // gives keys, and the lowest goes first. `narrow` gives the key of a slant. A key above `limit`
    // is dropped. `visit` gets the items of a leaf, and ends the search by returning true.
    template <bool IS_ORDERED, class Enter, class Narrow, class Visit>
    ALWAYS_INLINE void traverse(const float& limit, Enter enter, Narrow narrow, Visit visit) const {
        using Entry = typename Choose<IS_ORDERED, uint64_t, uint32_t>::Type;
        Entry stack[STACK];
        int size = 0;
        const auto pop = [&] {
            while (size > 0) {
                const uint64_t entry = stack[--size];
                const float key = bit_cast<float>(uint32_t(entry >> 32));
                if (!IS_ORDERED || key <= limit) return uint32_t(entry);
            }
            return NO_LINK;
        };
        for (uint32_t link = 0;; link = pop()) {
            while (!(link & LEAF)) {
                Quad keys = quad(0.0f);
                uint32_t wanted = enter(link, keys);
                const auto& links = links_of(link);
                for (int i = 0; slants && i < 4; ++i) {
                    if (!(wanted >> i & 1 && lane(links, i) & SLANTED)) continue;
                    const float key = max(narrow(slants[4ull * link + i]), lane(keys, i));
                    set_lane(keys, i, key);
                    if (key > limit) wanted ^= 1 << i;
                }
                Entry next = ~Entry(0);
                for_each_lane<4>(wanted, [&](int i) {
                    Entry entry = lane(links, i) & ~SLANTED;
                    if constexpr (IS_ORDERED) {
                        entry |= uint64_t(bit_cast<uint32_t>(lane(keys, i))) << 32;
                    }
                    const bool is_next = !IS_ORDERED || entry < next;
                    if (uint32_t(next) != NO_LINK) stack[size++] = is_next ? next : entry;
                    next = is_next ? entry : next;
                });
                link = wanted != 0 ? uint32_t(next) : pop();
            }
            if (link == NO_LINK || visit((link & ~LEAF) >> 2, link % 4 + 1)) return;
        }
    }

    // Visits each item of the leaves that `enter` lets in, and whose slants `passes`.
    template <class Enter, class Passes, class Visit>
    ALWAYS_INLINE void for_each_item(Enter enter, Passes passes, Visit visit) const {
        const auto visit_leaf = [&](uint32_t first, uint32_t count) INLINE_LAMBDA {
            for (uint32_t item = first; item < first + count; ++item) visit(item);
            return false;
        };
        const auto narrow = [&](const Slant& slant) { return passes(slant) ? 0.0f : 1.0f; };
        traverse<false>(
            0, [&](uint32_t node, Quad&) { return enter(node); }, narrow, visit_leaf);
    }

    template <class Enter, class Visit>
    ALWAYS_INLINE void for_each_item(Enter enter, Visit visit) const {
        for_each_item(
            enter, [](const Slant&) { return true; }, visit);
    }

#ifdef __CUDACC__
    ALWAYS_INLINE uint4 links_of(uint32_t node) const { return __ldg(&nodes[node].links); }
#else
    ALWAYS_INLINE const uint4& links_of(uint32_t node) const { return nodes[node].links; }
#endif

    ALWAYS_INLINE uint64_t place(uint32_t item, uint32_t corner) const {
        return uint64_t(item) * width + (width == 1 ? 0 : corner);
    }

    ALWAYS_INLINE uint32_t id(uint32_t item) const {
        return bit_cast<uint32_t>(load_constant(&points[place(item, 0)].w));
    }

    ALWAYS_INLINE double3 corner(uint32_t item, uint32_t i) const {
        const float4 p = load_constant(points + place(item, i));
        if (!residuals) return {p.x, p.y, p.z};
        const float4 rest = load_constant(residuals + place(item, i));
        return {double(p.x) + rest.x, double(p.y) + rest.y, double(p.z) + rest.z};
    }

    // A corner of WIDTH items, as seen from `p`.
    ALWAYS_INLINE Wide3 offsets(uint32_t item, uint32_t i, const Point& p) const {
        const Wide3 near = load_wide(points + place(item, i), width) - wide(p.high);
        if (!residuals) return near - wide(p.low);
        return near + (load_wide(residuals + place(item, i), width) - wide(p.low));
    }

    ALWAYS_INLINE double3 point_of(const Found& found) const {
        const double3 a = corner(found.item, 0);
        return a + double(found.weights.y) * (corner(found.item, 1) - a) +
               double(found.weights.z) * (corner(found.item, 2) - a);
    }

    ALWAYS_INLINE Found closest_point(double3 point, float radius) const {
        const Point p(point);
        if (!p.is_finite() || !(radius >= 0)) return {};
        // Until the end, this holds the square of the distance.
        Found best;
        best.distance = min(radius * radius, HUGE_FLOAT);
        const auto enter = [&](uint32_t node, Quad& keys) INLINE_LAMBDA {
            keys = squared_distances(nodes[node], p.high);
            return at_most(keys, quad(best.distance));
        };
        const auto narrow = [&](const Slant& slant) { return slant.squared_distance(p.high); };
        traverse<true>(
            best.distance, enter, narrow, [&](uint32_t first, uint32_t count) INLINE_LAMBDA {
                for (uint32_t item = first; item < first + count; item += WIDTH) {
                    const Wide all = squared_distance(offsets(item, 0, p), offsets(item, 1, p),
                                                      offsets(item, 2, p));
                    for_each_lane<WIDTH>(bits_of(all <= wide(best.distance)), [&](int i) {
                        const uint32_t own = id(item + i);
                        if (!best.loses_to(lane(all, i), own)) return;
                        best.id = own, best.item = item + i, best.distance = lane(all, i);
                    });
                }
                return false;
            });
        if (!best) return {};
        const auto exact = nearest_in(corner(best.item, 0) - point, corner(best.item, 1) - point,
                                      corner(best.item, 2) - point);
        return {best.id, best.item, float(sqrt(exact.squared_distance)),
                cast<float3>(exact.weights)};
    }

    // Calls `visit` with the item and the `Crossing` of each face that a ray meets up to `range`,
    // and of some others on its line. It stops after a leaf for which `is_done`.
    template <bool IS_ORDERED, class Visit, class IsDone>
    ALWAYS_INLINE void for_each_crossing(const Point& p, float3 direction, const float& range,
                                         Visit visit, IsDone is_done) const {
        const Slabs slabs(p.high, direction, SLACK * abs(p.high));
        const Shear shear(direction);
        const auto enter = [&](uint32_t node, Quad& keys)
                               INLINE_LAMBDA { return slabs.enter(nodes[node], range, keys); };
        const auto narrow = [&](const Slant& slant) { return slant.entrance(p.high, direction); };
        traverse<IS_ORDERED>(
            range, enter, narrow, [&](uint32_t first, uint32_t count) INLINE_LAMBDA {
                for (uint32_t item = first; item < first + count; item += WIDTH) {
                    const auto take = [&](int i, const Crossing& crossing) {
                        if (item + i < first + count) visit(item + i, crossing);
                    };
                    shear.for_each_crossing(offsets(item, 0, p), offsets(item, 1, p),
                                            offsets(item, 2, p), take);
                }
                return is_done();
            });
    }

    // The nearest face at a distance above zero and up to `range`, or with TAKES_ANY the first that
    // is met.
    template <bool TAKES_ANY>
    ALWAYS_INLINE Found cast_ray(double3 origin, float3 direction, float range) const {
        const Point p(origin);
        direction = normalize(direction);
        if (!p.is_finite() || !(length_squared(direction) > 0.5f) || !(range > 0)) return {};
        Found best;
        best.distance = min(range, HUGE_FLOAT);
        const auto take = [&](uint32_t item, const Crossing& at) {
            if (at.distance > 0 && best.loses_to(at.distance, id(item))) {
                best = {id(item), item, at.distance, at.weights};
            }
        };
        for_each_crossing<!TAKES_ANY>(p, direction, best.distance, take,
                                      [&] { return TAKES_ANY && bool(best); });
        return best ? best : Found{};
    }

    // How often a ray leaves a closed surface, less how often it enters. NaN if it grazes an edge
    // or starts on a face.
    ALWAYS_INLINE float count_exits(const Point& p) const {
        float exits = 0;
        const auto count = [&](uint32_t, const Crossing& at) {
            const bool is_clear = fabs(at.distance) > at.doubt && at.weights.x > 0 &&
                                  at.weights.y > 0 && at.weights.z > 0;
            exits += !is_clear ? NAN : at.distance < 0 ? 0 : at.is_counterclockwise ? 1 : -1;
        };
        const float range = HUGE_FLOAT;
        for_each_crossing<false>(p, {0.3137f, 0.2689f, 0.9107f}, range, count,
                                 [] { return false; });
        return exits;
    }

    // Unless the surface is closed, only near faces count exactly. A distant child counts by its
    // moments (Barill and others, 2018).
    ALWAYS_INLINE float winding_number(double3 point) const {
        // In half diagonals of a child's box.
        constexpr float DISTANT = 2;
        const Point p(point);
        if (!p.is_finite()) return NAN;
        if (const float exits = is_closed ? count_exits(p) : NAN; exits == exits) return exits;
        float sum = 0;
        const auto enter = [&](uint32_t node) {
            const auto plane = [&](int i) { return quad(nodes[node].planes + i); };
            const auto to_centre = [&](int i, float high, float low) {
                return (plane(i) * 0.5f + plane(i + 1) * 0.5f - high) - low;
            };
            const Quad dx = plane(1) - plane(0), dy = plane(3) - plane(2), dz = plane(5) - plane(4);
            const Quad reach = (dx * dx + dy * dy + dz * dz) * 0.25f;
            Quad x = to_centre(0, p.high.x, p.low.x), y = to_centre(2, p.high.y, p.low.y);
            Quad z = to_centre(4, p.high.z, p.low.z);
            const Quad squared = x * x + y * y + z * z;
            const uint32_t present = at_most(plane(0), plane(1));
            const uint32_t near = at_most(squared, reach * (DISTANT * DISTANT));
            if (present & ~near) {
                const Quad inverse = inverse_root(squared);
                x *= inverse, y *= inverse, z *= inverse;
                const Quad ratio = inverse / inverse_root(reach);
                const Quad angles = expansion(moments[node], x, y, z, ratio) * inverse * inverse;
                for_each_lane<4>(present & ~near, [&](int i) { sum += lane(angles, i); });
            }
            return present & near;
        };
        for_each_item(enter, [&](uint32_t item) {
            sum += solid_angle(corner(item, 0) - point, corner(item, 1) - point,
                               corner(item, 2) - point);
        });
        return sum / (4 * PI);
    }

    // The solid angle times the squared distance, in the unit direction (x, y, z) and from
    // 1 / ratio half diagonals away.
    static ALWAYS_INLINE Quad expansion(const Moments& of, Quad x, Quad y, Quad z, Quad ratio) {
        const auto m = [&](int i) { return quad(of.terms + i); };
        const Quad linear = m(0) * x + m(1) * y + m(2) * z;
        const Quad quadratic =
            x * (m(3) * x + m(4) * y + m(5) * z) + y * (m(6) * y + m(7) * z) + z * m(8) * z;
        const Quad cubic = x * (x * (m(9) * x + m(10) * y + m(11) * z) +
                                y * (m(12) * y + m(13) * z) + z * m(14) * z) +
                           y * (y * (m(15) * y + m(16) * z) + z * m(17) * z) + z * z * m(18) * z;
        const Quad traces = x * (m(9) * 3.0f + m(12) + m(14)) + y * (m(10) + m(15) * 3.0f + m(17)) +
                            z * (m(11) + m(16) + m(18) * 3.0f);
        const Quad first = m(3) + m(6) + m(8) - quadratic * 3.0f;
        return linear + ratio * (first + ratio * (cubic * 7.5f - traces * 1.5f));
    }

    // Visits the id of each item whose own box meets this one.
    template <class Visit>
    ALWAYS_INLINE void for_each_in_box(double3 low, double3 high, Visit visit) const {
        const auto rounded = [](double x) { return float(clamp(x, -HUGE_FLOAT, HUGE_FLOAT)); };
        const auto enter = [&](uint32_t node) {
            const auto meets = [&](int axis, double from, double to) {
                return at_most(quad(nodes[node].planes + 2 * axis), quad(rounded(to))) &
                       at_most(quad(rounded(from)), quad(nodes[node].planes + 2 * axis + 1));
            };
            return meets(0, low.x, high.x) & meets(1, low.y, high.y) & meets(2, low.z, high.z);
        };
        if (!(low.x <= high.x && low.y <= high.y && low.z <= high.z)) return;
        for_each_item(enter, [&](uint32_t item) {
            const double3 a = corner(item, 0), b = corner(item, 1), c = corner(item, 2);
            const double3 from = min(a, min(b, c)), to = max(a, max(b, c));
            if (from.x <= high.x && from.y <= high.y && from.z <= high.z && to.x >= low.x &&
                to.y >= low.y && to.z >= low.z) {
                visit(id(item));
            }
        });
    }

    // Visits each item of a tree of vertices that is no further away.
    template <class Visit>
    ALWAYS_INLINE void for_each_within(double3 point, float radius, Visit visit) const {
        const Point p(point);
        if (!p.is_finite() || !(radius >= 0)) return;
        const float limit = min(radius * radius * (1 + SLACK), HUGE_FLOAT);
        const auto enter = [&](uint32_t node) {
            return at_most(squared_distances(nodes[node], p.high), quad(limit));
        };
        for_each_item(enter, [&](uint32_t item) {
            if (length_squared(corner(item, 0) - point) <= double(radius) * radius) visit(item);
        });
    }
};

}  // namespace meshlens::bvh
