// Building a corner table, and finding its features.

// The binary exponent of a face's longest side, plus 127. Their mean is not swayed by outliers.
PASS Sum size_exponent(uint32_t i, In<uint3> faces, In<float3> positions, uint32_t stride) {
    const uint3 own = faces[i * stride];
    const float3 a = positions[own.x], b = positions[own.y], c = positions[own.z];
    const float size = largest_magnitude(max(abs(b - a), abs(c - a)));
    return size > 0 ? bit_cast<uint32_t>(size) >> 23 | 1ull << 36 : 0;
}

PASS uint32_t proper_edge(uint32_t side, In<uint3> faces, In<uint32_t> sides) {
    return has_repeats(faces[side / 3]) ? NONE : sides[side] >> 1;
}

PASS void add_vertex(uint32_t vertex, Editable mesh, In<float3> positions, double scale) {
    mesh.nodes[vertex] = {positions[vertex] * float(scale), NONE};
    mesh.states[vertex] = 0;
}

PASS void add_side(uint32_t side, Editable mesh, In<uint32_t> corners, In<uint32_t> edges,
                   Lists sides_on) {
    const uint32_t vertex = corners[side], edge = edges[side];
    mesh.origins[side] = side;
    if (edge == NONE) {
        mesh.sides[side] = {vertex, link_to(side, IMPROPER)};
        atomic_fetch_or(&mesh.states[vertex], uint32_t(TANGLED));
        return;
    }
    const uint32_t begin = sides_on.begin(edge), size = sides_on.size(edge);
    const auto is_before = [&](uint32_t i) { return sides_on.items[begin + i] < side; };
    const uint32_t turn = size <= 2 ? is_before(0) : partition_point(0, size - 1, is_before);
    const uint32_t twin = sides_on.items[begin + (turn + 1 == size ? 0 : turn + 1)];
    const bool is_inner = size == 2 && corners[twin] != vertex &&
                          corners[previous_corner(twin)] != corners[previous_corner(side)];
    const Kind tangled = turn == 0 ? NONMANIFOLD_LEADER : NONMANIFOLD;
    mesh.sides[side] = {vertex, link_to(twin, is_inner ? INNER : size == 1 ? BORDER : tangled)};
    mesh.add_faces(vertex, 1);
    atomic_keep_extreme<true>(&mesh.nodes[vertex].corner, side);
}

// Makes an edge a feature if `test` holds for its two sides, unless it is one of a later kind.
template <class Test>
ALWAYS_INLINE void mark_if(const Editable& mesh, uint32_t side, Kind kind, Test test) {
    const Side own = mesh.sides[side];
    if (own.kind() < kind && test(own.twin())) mesh.sides[side].link = link_to(own.twin(), kind);
}

PASS void mark_sharp(uint32_t side, Editable mesh, double cosine) {
    mark_if(mesh, side, CREASE, [&](uint32_t twin) {
        const float3 p = normalize(mesh.normal(side / 3)), q = normalize(mesh.normal(twin / 3));
        return dot(p, q) < float(cosine) * (length_squared(p) * length_squared(q));
    });
}

inline bool differ(Column values, uint32_t a, uint32_t b) {
    for (uint32_t part = 0; part < values.components; ++part) {
        const double p = values.number(a, part), q = values.number(b, part);
        if (p != q && (p == p || q == q)) return true;
    }
    return false;
}

PASS void mark_between_faces(uint32_t side, Editable mesh, Column values) {
    mark_if(mesh, side, CREASE, [&](uint32_t twin) { return differ(values, side / 3, twin / 3); });
}

PASS void mark_seam(uint32_t side, Editable mesh, Column values) {
    mark_if(mesh, side, SEAM, [&](uint32_t twin) {
        return differ(values, side, next_corner(twin)) || differ(values, next_corner(side), twin);
    });
}

// Where the copies of a vertex have different values. Flat shading gives every copy its own normal,
// so normals count only where they make a visibly sharp edge.
PASS void mark_cut(uint32_t side, Editable mesh, In<uint32_t> copies, Column values,
                   bool are_normals) {
    const auto jumps = [&](uint32_t p, uint32_t q) {
        const uint32_t a = copies[p], b = copies[q];
        if (a == b || !differ(values, a, b)) return false;
        double cosine = 0;
        for (uint32_t part = 0; are_normals && part < 3; ++part) {
            cosine += values.number(a, part) * values.number(b, part);
        }
        return cosine < 0.7;
    };
    mark_if(mesh, side, CUT, [&](uint32_t twin) {
        return jumps(side, next_corner(twin)) || jumps(next_corner(side), twin);
    });
}

// A rounded groove that runs aslant through coarse faces leaves a short zigzag of sharp edges, with
// two loose ends. Keeping its hairpin bends would force needles into the result, so the next four
// passes take such chains out. A real tip is part of a longer outline, and stays.
PASS void count_features(uint32_t side, Editable mesh, Out<uint32_t> counts) {
    if (mesh.kind(side) != INNER) atomic_fetch_add(&counts[mesh.vertex(side)], 1u);
}

PASS void join_chains(uint32_t side, Editable mesh, Out<uint32_t> parents) {
    if (mesh.kind(side) == CREASE) unite(parents, mesh.vertex(side), mesh.end(side));
}

// `chains` gets the sides, the loose ends and the hairpin bends of each, at its root.
PASS void survey_chains(uint32_t side, Editable mesh, In<uint32_t> counts, Out<uint32_t> parents,
                        Out<uint3> chains) {
    constexpr float HAIRPIN_COSINE = -0.9f;
    if (mesh.kind(side) != CREASE) return;
    const uint32_t before = previous_corner(side), vertex = mesh.vertex(side);
    uint3& chain = chains[find_root(parents, vertex)];
    atomic_fetch_add(&chain.x, 1u);
    if (counts[vertex] == 1) atomic_fetch_add(&chain.y, 1u);
    if (mesh.kind(before) == CREASE &&
        dot(normalize(mesh.along(side)), normalize(mesh.along(before))) < HAIRPIN_COSINE) {
        atomic_fetch_add(&chain.z, 1u);
    }
}

PASS void unmark_zigzags(uint32_t side, Editable mesh, Out<uint32_t> parents, In<uint3> chains) {
    constexpr uint32_t MOST_EDGES = 16;
    if (mesh.kind(side) != CREASE) return;
    const uint3 chain = chains[find_root(parents, mesh.vertex(side))];
    if (chain.x <= 2 * MOST_EDGES && chain.y >= 2 && chain.z > 0) {
        mesh.sides[side].link = link_to(mesh.twin(side), INNER);
    }
}

// Border vertices that lie on each other but were not joined. A crack would open if one moved.
PASS void mark_coinciding(uint32_t vertex, In<uint32_t> firsts, Out<uint32_t> coinciding) {
    if (firsts[vertex] == vertex) return;
    store_relaxed(coinciding[vertex], 1), store_relaxed(coinciding[firsts[vertex]], 1);
}

// Their neighbours along the border stay too, or a hole between two could shrink to a slit.
PASS void fix_coinciding(uint32_t i, Editable mesh, In<uint32_t> border, In<uint32_t> coinciding) {
    const uint32_t a = mesh.vertex(border[i]), b = mesh.end(border[i]);
    if (!coinciding[a] && !coinciding[b]) return;
    atomic_fetch_or(&mesh.states[a], uint32_t(FIXED));
    atomic_fetch_or(&mesh.states[b], uint32_t(FIXED));
}

// A vertex is a corner if its feature turns there by more than `angle`, and a tip if it is on none
// and lacks that much of a full turn.
inline bool is_corner_or_tip(const Editable& mesh, uint32_t vertex, uint32_t features,
                             float angle) {
    const float3 own = mesh.point(vertex);
    if (features == 2) {
        float3 sum = {0, 0, 0};
        mesh.for_each_edge(vertex, [&](uint32_t side, uint32_t other) {
            if (mesh.kind(side) != INNER) sum += normalize(mesh.point(other) - own);
        });
        return length(sum) > 2 * sin(angle / 2);
    }
    float turn = 0;
    mesh.for_each_corner(vertex, [&](uint32_t corner) {
        const float3 a = mesh.along(corner), b = mesh.point(mesh.apex(corner)) - own;
        turn += atan2(length(cross(a, b)), dot(a, b));
    });
    return 2 * PI - turn > angle;
}

// With an `angle` below pi, corners and tips are pinned.
PASS void classify(uint32_t face, Editable mesh, Maybe<int> selected, double angle) {
    mesh.for_each_own_vertex(face, [&](uint32_t vertex) {
        uint32_t state = mesh.state(vertex), faces = 0, features = 0, kinds = 0;
        mesh.for_each_corner(vertex, [&](uint32_t corner) {
            const Kind own = mesh.kind(corner), before = mesh.kind(previous_corner(corner));
            ++faces, features += (own != INNER) + (before >= BORDER),
                kinds |= 1 << own | 1 << before;
            if (!mesh.is_selected(corner, selected)) state |= FIXED;
        });
        kinds &= ~(1 << INNER);
        if (faces != state / ONE_FACE || kinds >= 1 << NONMANIFOLD) state |= TANGLED;
        if (state & TANGLED) state |= FIXED;
        if (features > 0) state |= ON_FEATURE;
        if (kinds & (1 << SEAM | 1 << CUT)) state |= ON_SEAM;
        const bool is_junction = features > 0 && (features != 2 || count_bits(kinds) > 1);
        if (state & FIXED || is_junction ||
            (angle < 3.14159 && is_corner_or_tip(mesh, vertex, features, angle))) {
            state |= PINNED;
        }
        mesh.states[vertex] = state;
    });
}
