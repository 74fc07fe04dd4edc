// Faces that pass through or touch each other, other than where they share vertices.
//
// Two faces meet if and only if a side of one meets the other. So each edge looks for the faces
// that it meets and that have neither of its ends. Faces that share an edge are then never tested,
// and two that share a vertex meet only if they have more in common than that vertex. Here `faces`
// names only the first vertex at each point, so that seams and soups count as joined.

// The sign of a sum of products of three doubles, without any rounding (Shewchuk, 1997).
struct Expansion {
    double parts[96];
    int count = 0;

    void add(double value) {
        int kept = 0;
        for (int i = 0; i < count; ++i) {
            const double sum = value + parts[i], taken = sum - value;
            const double error = (value - (sum - taken)) + (parts[i] - taken);
            if (error != 0) parts[kept++] = error;
            value = sum;
        }
        if (value != 0) parts[kept++] = value;
        count = kept;
    }

    void add_product(double a, double b, double c) {
        const double high = a * b, low = fma(a, b, -high);
        add(fma(low, c, -(low * c))), add(low * c), add(fma(high, c, -(high * c))), add(high * c);
    }
};

__attribute__((noinline)) inline int exact_orientation(double3 a, double3 b, double3 c, double3 d) {
    const double3 points[4] = {a, b, c, d};
    Expansion sum;
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (uint32_t term = 0; term < 24; ++term) {
        const uint32_t left_out = term / 6, turn = term % 3, step = term % 6 / 3 + 1;
        const auto point = [&](uint32_t i) { return points[i % 3 + (i % 3 >= left_out)]; };
        const double sign = (left_out + step) % 2 ? 1 : -1;
        sum.add_product(sign * point(turn).x, point(turn + step).y, point(turn + 2 * step).z);
    }
    return sum.count == 0 ? 0 : sum.parts[sum.count - 1] > 0 ? 1 : -1;
}

// The sign of the volume of the tetrahedron.
ALWAYS_INLINE int orientation(double3 a, double3 b, double3 c, double3 d) {
    const double3 u = b - a, v = c - a, w = d - a, p = abs(v), q = abs(w);
    const double volume = dot(u, cross(v, w));
    const double3 sizes = {p.y * q.z + p.z * q.y, p.z * q.x + p.x * q.z, p.x * q.y + p.y * q.x};
    const double doubt = 1e-15 * dot(abs(u), sizes);
    if (fabs(volume) > doubt || doubt == 0) return (volume > 0) - (volume < 0);
    return exact_orientation(a, b, c, d);
}

// The sign of the area of the triangle, seen along an axis.
__attribute__((noinline)) inline int turn_about(uint32_t axis, double3 a, double3 b, double3 c) {
    const auto seen = [&](double3 p, double height) {
        return double3{at(p, (axis + 1) % 3), at(p, (axis + 2) % 3), height};
    };
    return orientation(seen(a, 0), seen(b, 0), seen(c, 0), seen(a, 1));
}

// For a segment in the plane of a face that has an area. They are apart if one of their lines has
// all of the other strictly on its far side.
inline bool meets_in_plane(double3 from, double3 to, double3 a, double3 b, double3 c) {
    const double3 normal = abs(cross(b - a, c - a));
    uint32_t axis = normal.x >= normal.y && normal.x >= normal.z ? 0 : normal.y >= normal.z ? 1 : 2;
    int inwards = turn_about(axis, a, b, c);
    for (int tries = 0; tries < 2 && inwards == 0; ++tries) {
        axis = (axis + 1) % 3, inwards = turn_about(axis, a, b, c);
    }
    const auto is_beyond = [&](double3 p, double3 q) {
        return turn_about(axis, p, q, from) == -inwards && turn_about(axis, p, q, to) == -inwards;
    };
    if (is_beyond(a, b) || is_beyond(b, c) || is_beyond(c, a)) return false;
    const auto side_of = [&](double3 p) { return turn_about(axis, from, to, p); };
    return abs(side_of(a) + side_of(b) + side_of(c)) < 3;
}

// A quick test that settles nearly all pairs: whether, seen along the axis that the face looks
// along most, they are certainly apart.
template <class V>
ALWAYS_INLINE bool seem_apart(V from, V to, V a, V b, V c) {
    using T = ScalarOf<V>;
    // Eight roundings, and what underflow may take.
    constexpr T SHARE = IS_SAME<T, float> ? 5e-7 : 1e-15, LEAST = IS_SAME<T, float> ? 1e-37 : 0;
    const V normal = abs(cross(b - a, c - a));
    const bool drops_x = normal.x >= normal.y && normal.x >= normal.z;
    const bool drops_z = !drops_x && normal.z >= normal.y;
    const auto seen = [&](V p) { return V{drops_x ? p.y : p.x, drops_z ? p.y : p.z, 0}; };
    // Zero if rounding leaves any doubt.
    const auto turn = [&](V p, V q, V r) {
        const V u = seen(q) - seen(p), v = seen(r) - seen(p);
        const T left = u.x * v.y, right = u.y * v.x;
        const T doubt = SHARE * (fabs(left) + fabs(right)) + LEAST;
        return (left - right > doubt) - (right - left > doubt);
    };
    if (abs(turn(from, to, a) + turn(from, to, b) + turn(from, to, c)) == 3) return true;
    const int inwards = turn(a, b, c);
    const auto is_beyond = [&](V p, V q) {
        return inwards * (turn(p, q, from) + turn(p, q, to)) == -2;
    };
    return is_beyond(a, b) || is_beyond(b, c) || is_beyond(c, a);
}

__attribute__((noinline)) inline bool meets(double3 from, double3 to, double3 a, double3 b,
                                            double3 c) {
    const int first = orientation(a, b, c, from), last = orientation(a, b, c, to);
    if (first == last) return first == 0 && meets_in_plane(from, to, a, b, c);
    const int ab = orientation(from, to, a, b), bc = orientation(from, to, b, c);
    if (ab * bc < 0) return false;
    const int ca = orientation(from, to, c, a);
    return ab * ca >= 0 && bc * ca >= 0;
}

// The vertices of each item of the tree. A face without area has none, and takes no part.
PASS uint3 vertices_of(uint32_t item, In<uint32_t> order, In<uint3> faces, In<uint32_t> firsts,
                       Points points) {
    const uint3 own = faces[order[item]];
    const double3 a = points[own.x], b = points[own.y], c = points[own.z];
    for (uint32_t axis = 0; axis < 3 && is_finite(a + b + c); ++axis) {
        if (turn_about(axis, a, b, c) != 0) return {firsts[own.x], firsts[own.y], firsts[own.z]};
    }
    return {NONE, NONE, NONE};
}

ALWAYS_INLINE bool has(uint3 face, uint32_t vertex) {
    return (face.x == vertex) | (face.y == vertex) | (face.z == vertex);
}

// For the slots of one level, the vertices that all their faces have. That lets an edge pass by a
// whole fan at once.
PASS void find_hubs(uint32_t i, uint32_t first, In<uint32_t> links, In<uint3> faces,
                    Out<uint3> hubs) {
    const uint32_t link = links[first + i];
    uint3 common = {NONE, NONE, NONE};
    bool is_first = true;
    const auto keep = [&](uint3 other) {
        const auto kept = [&](uint32_t vertex) { return has(other, vertex) ? vertex : NONE; };
        common = is_first ? other : each(kept, common), is_first = false;
    };
    if (!(link & bvh::LEAF)) {
        for (uint32_t slot = 4 * link; slot < 4 * link + 4; ++slot) {
            if (links[slot] != NONE) keep(hubs[slot]);
        }
    } else if (link != NONE) {
        for (uint32_t item = first_item(link); item <= last_item(link); ++item) keep(faces[item]);
    }
    hubs[first + i] = common;
}

ALWAYS_INLINE uint32_t edge_of(uint32_t side, In<uint32_t> order, In<uint32_t> sides) {
    return sides[3 * order[side / 3] + side % 3] >> 1;
}

// Here sides are numbered in the order of the tree, and the lowest on an edge stands for it.
PASS void claim_edge(uint32_t side, In<uint32_t> order, In<uint3> faces, In<uint32_t> sides,
                     Out<uint32_t> owners) {
    if (faces[side / 3].x == NONE) return;
    atomic_keep_extreme<true>(&owners[edge_of(side, order, sides)], side);
}

PASS bool owns_edge(uint32_t side, In<uint32_t> order, In<uint32_t> sides, In<uint32_t> owners) {
    return owners[edge_of(side, order, sides)] == side;
}

PASS void search(uint32_t i, In<uint32_t> owning, Tree tree, In<uint3> faces, In<uint3> hubs,
                 Points points, Out<uint32_t> met_sides, Out<uint32_t> met_items) {
    const uint32_t side = owning[i];
    const uint32_t u = at(faces[side / 3], side % 3), v = at(faces[side / 3], (side + 1) % 3);
    const double3 from = points[u], to = points[v];
    const float3 start = cast<float3>(from), end = cast<float3>(to), step = cast<float3>(to - from);
    const bvh::Slabs slabs(start, normalize(step), bvh::SLACK * (abs(start) + abs(end)));
    const float range = length(step) * (1 + bvh::SLACK);
    const bvh::Bvh queries = tree.queries();
    const auto enter = [&](uint32_t node) {
        bvh::Quad unused;
        uint32_t wanted = slabs.enter(queries.nodes[node], range, unused);
        bvh::for_each_lane<4>(wanted, [&](int child) {
            const uint3 common = hubs[4 * node + child];
            wanted &= ~(uint32_t(has(common, u) || has(common, v)) << child);
        });
        return wanted;
    };
    bool is_met = false;
    const auto passes = [&](const bvh::Slant& slant) {
        return slant.entrance(start, normalize(step)) <= range;
    };
    queries.for_each_item(enter, passes, [&](uint32_t item) {
        const uint3 face = faces[item];
        if (face.x == NONE || has(face, u) || has(face, v)) return;
        if (is_met && load_relaxed(met_items[item])) return;
        // Most cards are slow with doubles, so floats go first where they hold the points exactly.
        const auto& exact = points.rounded;
        if (!points.residuals &&
            seem_apart(start, end, exact[face.x], exact[face.y], exact[face.z])) {
            return;
        }
        const double3 a = points[face.x], b = points[face.y], c = points[face.z];
        if (seem_apart(from, to, a, b, c) || !meets(from, to, a, b, c)) return;
        is_met = true;
        store_relaxed(met_items[item], 1);
    });
    met_sides[side] = is_met;
}

PASS void flag_face(uint32_t item, In<uint32_t> order, In<uint3> faces, In<uint32_t> sides,
                    In<uint32_t> owners, In<uint32_t> met_sides, In<uint32_t> met_items,
                    Out<uint32_t> flags) {
    uint32_t flag = met_items[item];
    for (uint32_t side = 3 * item; side < 3 * item + 3 && faces[item].x != NONE; ++side) {
        flag |= met_sides[owners[edge_of(side, order, sides)]];
    }
    flags[order[item]] = flag;
}
