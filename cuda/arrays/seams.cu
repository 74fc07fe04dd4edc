// The border of a surface, and which of its sides coincide.

// The hashes of opposite sides cancel. So the sum is zero if as many sides run each way along every
// edge, which spares a closed mesh the building of its edges.
PASS Sum imbalance(uint32_t face, In<uint3> faces) {
    const auto side = [](uint64_t a, uint64_t b) {
        return a * (b << 32 | b >> 32) - b * (a << 32 | a >> 32);
    };
    const uint3 own = faces[face];
    const uint64_t a = mixed(NONE, own.x), b = mixed(NONE, own.y), c = mixed(NONE, own.z);
    return side(a, b) + side(b, c) + side(c, a);
}

PASS bool is_border(uint32_t side, In<uint3> faces, In<uint32_t> sides, EdgeFaces edges) {
    return edges.counts[sides[side] >> 1] == 1 && !has_repeats(faces[side / 3]);
}

PASS void mark_ends(uint32_t i, In<uint32_t> border, In<uint32_t> corners, Out<uint8_t> marks) {
    store_relaxed(marks[corners[border[i]]], true);
    store_relaxed(marks[corners[next_corner(border[i])]], true);
}

// Vertices at one point have the same `place`.
inline uint2 ends_of(uint32_t side, In<uint32_t> corners, In<uint32_t> places) {
    return {places[corners[side]], places[corners[next_corner(side)]]};
}

PASS uint32_t insert_side(uint32_t i, In<uint32_t> border, In<uint32_t> corners,
                          In<uint32_t> places, Out<uint32_t> table) {
    const auto key = [&](uint32_t i) {
        const uint2 ends = ends_of(border[i], corners, places);
        return uint64_t(min(ends.x, ends.y)) << 32 | max(ends.x, ends.y);
    };
    const uint64_t own = key(i);
    if (own >> 32 == uint32_t(own)) return NONE;
    return insert_lowest(table, i, mixed(1, own),
                         [&](uint32_t other) { return key(other) == own; });
}

// Equal for sides that coincide and run the same way. The opposite way differs in the lowest bit.
PASS uint32_t course(uint32_t i, In<uint32_t> border, In<uint32_t> corners, In<uint32_t> places,
                     In<uint32_t> firsts) {
    const uint2 ends = ends_of(border[i], corners, places);
    return firsts[i] << 1 | (ends.x < ends.y);
}

// The side that lies against a border side, as side << 1 | runs_alike, or NONE.
//
// Where solids touch, several sides run each way. Those are paired in the order of their faces, as
// files list one part after another. Where more run one way than the other, as along a cut of
// `split_nonmanifold`, none is joined. Two that run alike would be a seam if one face were turned.
PASS uint32_t partner(uint32_t i, In<uint32_t> border, In<uint32_t> corners, Points points,
                      In<uint32_t> courses, Lists groups) {
    const uint32_t own = courses[i], begin = groups.begin(own), size = groups.size(own);
    const uint32_t turn =
        partition_point(0, size, [&](uint32_t turn) { return groups.items[begin + turn] < i; });
    const uint32_t opposite = groups.size(own ^ 1);
    if (opposite == size) return border[groups.items[groups.begin(own ^ 1) + turn]] << 1;
    if (opposite != 0 || size != 2) return NONE;
    // A second copy of a face is no neighbour of it.
    const uint32_t other = border[groups.items[begin + 1 - turn]];
    const auto apex = [&](uint32_t side) { return points[corners[previous_corner(side)]]; };
    return apex(border[i]) != apex(other) ? other << 1 | 1 : NONE;
}

PASS Sum count_seam_sides(uint32_t i, In<uint32_t> partners) { return partners[i] % 2 == 0; }

PASS void unite_copies(uint32_t i, In<uint32_t> border, In<uint32_t> partners, In<uint32_t> corners,
                       Out<uint32_t> parents) {
    if (partners[i] % 2 == 1) return;
    unite(parents, corners[border[i]], corners[next_corner(partners[i] >> 1)]);
}

PASS void mark_seam_edges(uint32_t i, In<uint32_t> border, In<uint32_t> partners,
                          In<uint32_t> sides, Out<uint32_t> marks) {
    if (partners[i] % 2 == 0) marks[sides[border[i]] >> 1] = 1;
}

PASS void merge_flags(uint32_t vertex, In<uint32_t> flags, In<uint32_t> first_copies,
                      Out<uint32_t> merged) {
    if (flags[vertex] == 0) return;
    atomic_fetch_or(&merged[vertex], flags[vertex]);
    atomic_fetch_or(&merged[first_copies[vertex]], flags[vertex]);
}

PASS void find_flagged_copy(uint32_t vertex, In<int> flags, In<uint32_t> first_copy,
                            Out<uint32_t> lowest) {
    if (flags[vertex]) atomic_keep_extreme<true>(&lowest[first_copy[vertex]], vertex);
}
