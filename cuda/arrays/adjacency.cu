// The relations that follow from the faces, their edges and the lists of VE, VF and EF.

PASS void find_far_ends(uint32_t vertex, Lists edges_at, In<uint2> edges, Out<uint32_t> ends) {
    for (uint32_t place = edges_at.begin(vertex), end = edges_at.end(vertex); place < end;
         ++place) {
        const uint2 edge = edges[edges_at.items[place]];
        ends[place] = edge.x ^ edge.y ^ vertex;
    }
}

PASS uint4 diamond(uint32_t edge, Lists faces_on, In<uint2> edges, In<uint3> faces,
                   In<uint3> sides) {
    uint32_t up = NONE, down = NONE, spare = NONE;
    for (uint32_t place = faces_on.begin(edge); place < faces_on.end(edge); ++place) {
        if (up != NONE && down != NONE) break;
        const uint3 face = faces[faces_on.items[place]], own = sides[faces_on.items[place]];
        const auto enter = [&](uint32_t& wing, uint32_t side) {
            if (own.x != side && own.y != side && own.z != side) return;
            const uint32_t opposite = own.x == side ? face.z : own.y == side ? face.x : face.y;
            if (wing == NONE) {
                wing = opposite;
            } else if (spare == NONE) {
                spare = opposite;
            }
        };
        enter(up, edge << 1), enter(down, edge << 1 | 1);
    }
    return {edges[edge].x, up == NONE ? spare : up, edges[edge].y, down == NONE ? spare : down};
}

// The face after the last has none.
PASS uint32_t count_beside(uint32_t face, Lists faces_on, In<uint3> sides) {
    if (face == sides.size()) return 0;
    const uint3 own = sides[face];
    return faces_on.size(own.x >> 1) + faces_on.size(own.y >> 1) + faces_on.size(own.z >> 1) - 3;
}

PASS Sum sum_words(uint32_t i, In<uint32_t> words) { return words[i]; }

PASS void list_beside(uint32_t face, Lists faces_on, In<uint32_t> sides, In<uint32_t> offsets,
                      Out<uint32_t> others) {
    uint32_t next = offsets[face];
    for (uint32_t side = 3 * face; side < 3 * face + 3; ++side) {
        const uint32_t edge = sides[side] >> 1;
        for (uint32_t place = faces_on.begin(edge); place < faces_on.end(edge); ++place) {
            if (faces_on.items[place] != face) others[next++] = faces_on.items[place];
        }
    }
}

// Seen from a vertex, a face is a wedge from one of its edges to another. Each end of an edge has
// the number edge << 1 | is_higher, and so belongs to one vertex and one thread.
struct Wedge {
    uint32_t corner, start, finish;
};

inline Wedge wedge_at(uint32_t vertex, uint32_t face, In<uint32_t> corners, In<uint32_t> sides) {
    uint32_t corner = 3 * face;
    while (corners[corner] != vertex) ++corner;
    const uint32_t previous = previous_corner(corner);
    return {corner, sides[corner], (sides[previous] & ~1u) | (vertex > corners[previous])};
}

// A wedge is followed by the lowest free one that starts where it finishes. Open fans come first:
// they begin where more wedges start than finish. `skips` keeps the search linear on any edge.
PASS void walk_fans(uint32_t vertex, Lists faces_at, Lists faces_on, In<uint32_t> corners,
                    In<uint32_t> sides, Out<int> surplus, Out<uint32_t> skips,
                    Out<uint8_t> is_taken, Out<uint32_t> ordered) {
    const uint32_t begin = faces_at.begin(vertex), end = faces_at.end(vertex);
    const auto wedge_of = [&](uint32_t face) { return wedge_at(vertex, face, corners, sides); };
    const auto starting_at = [&](uint32_t start) {
        const uint32_t edge = start >> 1;
        for (uint32_t& skip = skips[start]; skip < faces_on.size(edge); ++skip) {
            const Wedge wedge = wedge_of(faces_on.items[faces_on.begin(edge) + skip]);
            if (wedge.start == start && !is_taken[wedge.corner]) return wedge;
        }
        return Wedge{NONE, NONE, NONE};
    };
    for (uint32_t place = begin; place < end; ++place) {
        const Wedge wedge = wedge_of(faces_at.items[place]);
        ++surplus[wedge.start], --surplus[wedge.finish];
    }
    uint32_t next = begin;
    for (int round = 0; round < 2; ++round) {
        for (uint32_t place = begin; place < end && next < end; ++place) {
            Wedge wedge = wedge_of(faces_at.items[place]);
            if (is_taken[wedge.corner] || (round == 0 && surplus[wedge.start] <= 0)) continue;
            for (; wedge.corner != NONE; wedge = starting_at(wedge.finish)) {
                is_taken[wedge.corner] = true;
                ordered[next++] = wedge.corner / 3;
            }
        }
    }
}

PASS void order_edges(uint32_t vertex, Lists fans, In<uint32_t> corners, In<uint32_t> sides,
                      In<uint32_t> offsets, Out<uint8_t> is_listed, Out<uint32_t> ordered) {
    uint32_t next = offsets[vertex];
    const auto meet = [&](uint32_t end) {
        if (!is_listed[end]) is_listed[end] = true, ordered[next++] = end >> 1;
    };
    for (uint32_t place = fans.begin(vertex); place < fans.end(vertex); ++place) {
        const Wedge wedge = wedge_at(vertex, fans.items[place], corners, sides);
        meet(wedge.start), meet(wedge.finish);
    }
}

PASS uint32_t even_cut(uint32_t i, uint32_t total, uint32_t parts) {
    return uint64_t(i) * total / parts;
}

PASS uint32_t first_corner(uint32_t i, In<uint32_t> faces) { return 3 * faces[i]; }

// The patch whose ribbon a corner puts its face in, if any.
PASS uint32_t foreign_patch(uint32_t corner, In<uint32_t> corners, In<uint32_t> of_vertex,
                            In<uint32_t> of_face) {
    const uint32_t patch = of_vertex[corners[corner]];
    return patch == of_face[corner / 3] ? NONE : patch;
}

PASS Sum hash_face(uint32_t face, In<uint3> faces) {
    const uint3 own = faces[face];
    return mixed(mixed(1, uint64_t(face) << 32 | own.x), uint64_t(own.y) << 32 | own.z);
}

// Two bytes for each vertex: whether a face that is kept uses it, and whether another does.
PASS void mark_used(uint32_t face, In<uint3> faces, MaybeSubset kept, Out<uint8_t> marks) {
    const uint32_t which = kept && !kept.has(face);
    const uint3 own = faces[face];
    for (int i = 0; i < 3; ++i) store_relaxed(marks[2 * at(own, i) + which], true);
}

PASS bool is_unused(uint32_t vertex, In<uint16_t> marks) { return marks[vertex] == 0; }
