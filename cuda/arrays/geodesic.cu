// Distances along the surface, with virtual sources (Novotni and Klein, 2002).
//
// A path may cross a face: two corners and their distances place the source in the face's plane,
// and the third corner is then a straight line away. On a flat mesh that is exact, unless a corner
// is nearer than one of the two that it depends on. That happens among obtuse faces, so the paths
// run over the intrinsic Delaunay triangulation (Bobenko and Springborn, 2007). For that the
// surface is known by its side lengths alone, and an edge is flipped within the plane of its two
// unfolded faces, which changes no distance.

// The third corner of a triangle whose base runs from the origin along x, given its distances from
// the two ends. Its y is NaN if there is no such triangle.
inline double2 apex(double base, double near, double far) {
    const double x = (near * near - far * far + base * base) / (2 * base);
    return {x, sqrt(near * near - x * x)};
}

PASS bool meets_box(uint32_t face, In<uint3> faces, Points points, double3 low, double3 high) {
    const double3 a = points[faces[face].x], b = points[faces[face].y], c = points[faces[face].z];
    const double3 gap = max(low - max(a, max(b, c)), min(a, min(b, c)) - high);
    return gap.x <= 0 && gap.y <= 0 && gap.z <= 0;
}

// Counts the obtuse faces. Without any, no edge must be flipped.
PASS Sum measure_sides(uint32_t face, In<uint3> faces, Points points, Out<double3> lengths) {
    const double3 a = points[faces[face].x], b = points[faces[face].y], c = points[faces[face].z];
    const double3 squares = {length_squared(b - a), length_squared(c - b), length_squared(a - c)};
    lengths[face] = {sqrt(squares.x), sqrt(squares.y), sqrt(squares.z)};
    return 2 * largest_magnitude(squares) > (squares.x + squares.y + squares.z) * 1.000001;
}

// Each side has its first vertex, its length and its entry of FE. For that entry, `holders` has the
// side, or NONE on an edge that cannot be flipped. A flip thus changes nothing of its neighbours.
struct Intrinsic {
    Out<uint32_t> corners;
    Out<double> lengths;
    Out<uint32_t> sides, holders;

    // Of the angle opposite a side.
    ALWAYS_INLINE double cosine(uint32_t side) const {
        const double base = lengths[side], a = lengths[previous_corner(side)],
                     b = lengths[next_corner(side)];
        return (a * a + b * b - base * base) / (2 * a * b);
    }

    // Ties are left alone.
    ALWAYS_INLINE bool must_flip(uint32_t edge) const {
        const uint32_t side = holders[2 * edge], twin = holders[2 * edge + 1];
        return side != NONE && side / 3 != twin / 3 && cosine(side) + cosine(twin) < -0.01;
    }

    ALWAYS_INLINE double2 apex_over(uint32_t side) const {
        const double2 own =
            apex(lengths[side], lengths[previous_corner(side)], lengths[next_corner(side)]);
        return {own.x, max(own.y, 0.0)};
    }
};

PASS void enter_side(uint32_t side, Intrinsic mesh) {
    store_relaxed(mesh.holders[mesh.sides[side]], side);
}

// An edge can be flipped only if one proper face runs along it each way.
PASS void mark_unpaired(uint32_t side, Intrinsic mesh, Out<uint8_t> is_unpaired) {
    const uint32_t entry = mesh.sides[side], first = side - side % 3;
    const uint3 face = {mesh.corners[first], mesh.corners[first + 1], mesh.corners[first + 2]};
    if (mesh.holders[entry] != side || mesh.holders[entry ^ 1] == NONE || has_repeats(face)) {
        store_relaxed(is_unpaired[entry >> 1], 1);
    }
}

PASS void drop_unpaired(uint32_t edge, In<uint8_t> is_unpaired, Intrinsic mesh) {
    if (is_unpaired[edge]) mesh.holders[2 * edge] = mesh.holders[2 * edge + 1] = NONE;
}

// An edge that must be flipped has an obtuse angle opposite it.
PASS void list_first_flips(uint32_t side, Intrinsic mesh, Out<uint32_t> listed_in,
                           Out<uint32_t> pending) {
    const double base = mesh.lengths[side], a = mesh.lengths[next_corner(side)],
                 b = mesh.lengths[previous_corner(side)];
    const uint32_t edge = mesh.sides[side] >> 1;
    if (base * base <= a * a + b * b || !mesh.must_flip(edge)) return;
    if (atomic_exchange(&listed_in[edge], NONE) != NONE) append(pending, edge);
}

// Later rounds outrank earlier ones, so the claims need not be cleared.
inline uint64_t claim_of(uint32_t edge, uint32_t round) {
    const uint32_t stirred = (edge ^ edge >> 16) * 0x9e3779b9u;
    return uint64_t(round) << 32 | (stirred ^ stirred >> 15) * 0x85ebca6bu;
}

PASS uint32_t claim(uint32_t i, In<uint32_t> pending, Intrinsic mesh, uint32_t round,
                    Out<uint64_t> claims) {
    const uint32_t edge = pending[i];
    if (!mesh.must_flip(edge)) return NONE;
    for (int end = 0; end < 2; ++end) {
        atomic_keep_extreme<false>(&claims[mesh.holders[2 * edge + end] / 3],
                                   claim_of(edge, round));
    }
    return edge;
}

// Lists the edges for the next round: those that had to wait, and those around a flip.
PASS void flip(uint32_t i, In<uint32_t> wanted, Intrinsic mesh, uint32_t round,
               Out<uint64_t> claims, Out<uint32_t> listed_in, Out<uint32_t> pending) {
    const uint32_t edge = wanted[i];
    if (edge == NONE) return;
    const auto list = [&](uint32_t other) {
        if (atomic_exchange(&listed_in[other], round) != round) append(pending, other);
    };
    // A rival may be moving these, but only within the faces that it has won.
    const uint32_t side = load_relaxed(mesh.holders[2 * edge]),
                   twin = load_relaxed(mesh.holders[2 * edge + 1]);
    if (claims[side / 3] != claim_of(edge, round) || claims[twin / 3] != claim_of(edge, round))
        return list(edge);

    const double2 above = mesh.apex_over(side), below = mesh.apex_over(twin);
    const double length =
        sqrt(length_squared(above - double2{mesh.lengths[side] - below.x, -below.y}));
    // Each outer side moves back one place around the quadrilateral.
    const uint32_t places[4] = {next_corner(side), previous_corner(side), next_corner(twin),
                                previous_corner(twin)};
    uint32_t vertices[4], entries[4];
    double lengths[4];
    for (int k = 0; k < 4; ++k) {
        vertices[k] = mesh.corners[places[k]], lengths[k] = mesh.lengths[places[k]],
        entries[k] = mesh.sides[places[k]];
    }
    for (int k = 0; k < 4; ++k) {
        const uint32_t place = places[(k + 3) % 4];
        mesh.corners[place] = vertices[k], mesh.lengths[place] = lengths[k],
        mesh.sides[place] = entries[k];
        if (load_relaxed(mesh.holders[entries[k]]) == NONE) continue;
        store_relaxed(mesh.holders[entries[k]], place), list(entries[k] >> 1);
    }
    mesh.corners[side] = vertices[3], mesh.corners[twin] = vertices[1];
    mesh.lengths[side] = mesh.lengths[twin] = length;
}

// The front. In each round, the vertices whose labels have just improved offer ways to their
// neighbours. Offers take effect only after the round, so the order of the threads does not matter.

// A label is a distance, whose lowest bits give way to those of its source's number. Labels rise
// with their distances, and one that has none has all bits set.
constexpr uint64_t SOURCE_BITS = (1 << 20) - 1, UNREACHED = ~0ull;

inline double distance_of(uint64_t label) {
    return label == UNREACHED ? double(INFINITY) : bit_cast<double>(label & ~SOURCE_BITS);
}

// As `front.rs` reads it. Rounds use the two halves by turns.
struct Control {
    uint32_t counts[2];
    // The complements of the lowest labels in the lists.
    uint64_t nearest[2];
};

PASS void start(uint32_t i, In<uint32_t> sources, Maybe<uint32_t> first_copy, Out<uint64_t> offers,
                Out<uint32_t> is_listed, Out<uint32_t> list, Out<Control> control) {
    const uint32_t vertex = first_copy ? first_copy[sources[i]] : sources[i];
    if (atomic_exchange(&is_listed[vertex], 1u)) return;
    offers[vertex] = vertex & SOURCE_BITS;
    list[atomic_fetch_add(&control[0].counts[0], 1u)] = vertex;
}

// `threads` is the count of these two passes, each of which goes through the whole list.
PASS void accept(uint32_t thread, uint32_t threads, uint32_t half, Out<uint32_t> list,
                 Out<uint64_t> offers, Out<uint64_t> labels, Out<uint32_t> is_listed,
                 Out<Control> control) {
    uint64_t nearest = 0;
    for (uint32_t i = thread, count = control[0].counts[half]; i < count; i += threads) {
        const uint32_t vertex = list[i];
        labels[vertex] = offers[vertex], is_listed[vertex] = 0;
        nearest = max(nearest, ~offers[vertex]);
    }
    keep_highest(control[0].nearest[half], nearest);
    if (thread == 0) control[0].counts[1 - half] = 0, control[0].nearest[1 - half] = 0;
}

// So many threads share the corners at a vertex.
constexpr uint32_t TEAM = IS_GPU ? 8 : 1;

// How far beyond the nearest of the front a vertex may be, and still make its offers. Any farther,
// and it is likely to improve again. Short sides count as `least`, or each would take a round.
PASS float slack(uint32_t vertex, Lists around, In<double> lengths, double least, double band) {
    double shortest = INFINITY;
    for (uint32_t at = around.begin(vertex); at < around.end(vertex); ++at) {
        shortest = min(shortest, lengths[around.items[at]]);
    }
    return band * max(shortest, least);
}

// As `apex`, in units of the base, of which `unit` is the inverse. Most cards are slow with
// doubles, and in Heron's formula only the differences of lengths need them.
inline float2 relative_apex(double base, float unit, double near, double far) {
    const float plus = float(base + (near - far)) * unit, minus = float(base - (near - far)) * unit;
    const float excess = float(near + far - base) * unit;
    return {(plus - minus) * (excess + 1) / 4 + 0.5f,
            sqrt(plus * minus * excess * (excess + 2)) / 2};
}

// How much farther from the source a face's third corner is than its first, on a straight way
// across the base. The first is `own` away and the second `other`. Without such a way it is NaN.
ALWAYS_INLINE float step_across(double base, double side, double between, double own,
                                double other) {
    const float unit = 1 / float(base);
    const float2 to = relative_apex(base, unit, side, between);
    const float2 above = relative_apex(base, unit, own, other), from = {above.x, -above.y};
    // Distances that no point of the plane has, and faces without area, give NaN here.
    const float entry = (from.x * to.y + to.x * above.y) / (to.y + above.y);
    if (!(entry >= 0 && entry <= 1)) return NAN;
    const float sum = sqrt(length_squared(to - from)) + float(own) * unit;
    return dot(to, to - 2 * from) / sum * float(base);
}

PASS void spread(uint32_t thread, uint32_t threads, uint32_t half, Out<uint32_t> list,
                 In<uint32_t> corners, In<double> lengths, Lists around, In<float> slacks,
                 double reach, Out<uint64_t> labels, Out<uint64_t> offers, Out<uint32_t> is_listed,
                 Out<uint32_t> next, Out<Control> control) {
    const auto enlist = [&](uint32_t vertex) {
        if (atomic_exchange(&is_listed[vertex], 1u)) return;
        next[atomic_fetch_add(&control[0].counts[1 - half], 1u)] = vertex;
    };
    const double nearest = distance_of(~control[0].nearest[half]);
    for (uint32_t i = thread / TEAM, count = control[0].counts[half]; i < count;
         i += threads / TEAM) {
        const uint32_t vertex = list[i];
        const uint64_t source = labels[vertex] & SOURCE_BITS;
        const double own = distance_of(labels[vertex]);
        if (own > reach) continue;
        if (own > nearest + slacks[vertex]) {
            if (thread % TEAM == 0) enlist(vertex);
            continue;
        }
        // `helper` is the face's third corner, `base` away.
        const auto offer = [&](uint32_t target, uint64_t label, uint64_t helper, double side,
                               double base, double between) {
            const double known = distance_of(label);
            if (known <= min(own, distance_of(helper))) return;
            const bool is_one_source = helper != UNREACHED && (helper & SOURCE_BITS) == source;
            const float step =
                is_one_source ? step_across(base, side, between, own, distance_of(helper)) : NAN;
            const double way = isfinite(step) ? max(own + step, 0.0) : own + side;
            // A smaller gain is only rounding.
            if (!(way < known * (1 - 1e-7))) return;
            atomic_keep_extreme<true>(&offers[target],
                                      (bit_cast<uint64_t>(way) & ~SOURCE_BITS) | source);
            enlist(target);
        };
        for (uint32_t at = around.begin(vertex) + thread % TEAM, end = around.end(vertex); at < end;
             at += TEAM) {
            const uint32_t corner = around.items[at], second = next_corner(corner),
                           third = previous_corner(corner);
            const uint32_t a = corners[second], b = corners[third];
            const uint64_t at_a = labels[a], at_b = labels[b];
            const double to_a = lengths[corner], to_b = lengths[third], between = lengths[second];
            offer(a, at_a, at_b, to_a, to_b, between), offer(b, at_b, at_a, to_b, to_a, between);
        }
    }
}

PASS float distance(uint32_t vertex, In<uint64_t> labels, Maybe<uint32_t> first_copy) {
    return distance_of(labels[first_copy ? first_copy[vertex] : vertex]);
}
