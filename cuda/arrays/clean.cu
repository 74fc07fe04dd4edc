// Choosing the faces and vertices that stay when `delete` or `clean` takes others away.

// `items` are the faces' vertices, or with a `shift` of 1 their sides, if those are what is
// selected.
PASS bool is_unselected(uint32_t face, In<int> selected, Maybe<uint3> items, uint32_t shift) {
    if (!items) return !selected[face];
    const uint3 own = items[face];
    return !(selected[own.x >> shift] | selected[own.y >> shift] | selected[own.z >> shift]);
}

// `marks` are those of `mark_used`. A stray is a vertex that no face used even before.
PASS bool keeps_vertex(uint32_t vertex, In<uint8_t> marks, bool keeps_strays, Maybe<int> selected) {
    if (marks[2 * vertex]) return true;
    return keeps_strays && !marks[2 * vertex + 1] && !(selected && selected[vertex]);
}

PASS bool is_proper(uint32_t face, Subset flat, In<uint3> faces) {
    return flat.has(face) && !has_repeats(faces[face]);
}

PASS bool is_in_small_part(uint32_t face, In<uint32_t> labels, In<uint32_t> sizes, uint32_t least) {
    return sizes[labels[face]] < least;
}

// It hangs by a non-manifold edge alone.
PASS bool is_fin(uint32_t face, In<uint32_t> sides, EdgeFaces edges) {
    uint32_t open = 0, crowded = 0;
    for (uint32_t side = 3 * face; side < 3 * face + 3; ++side) {
        const uint32_t count = edges.counts[sides[side] >> 1];
        open += count == 1, crowded += count > 2;
    }
    return open == 2 && crowded == 1;
}

// A flat face can go without opening a hole unless it has one neighbour on each side.
PASS bool is_needless(uint32_t face, Subset flat, In<uint3> faces, In<uint32_t> sides,
                      EdgeFaces edges) {
    if (!flat.has(face)) return false;
    bool is_inner = !has_repeats(faces[face]);
    for (uint32_t i = 0; i < 3; ++i) is_inner &= edges.counts[sides[3 * face + i] >> 1] == 2;
    return !is_inner;
}

PASS bool is_left(uint32_t face, Subset kept, Subset removed) {
    return kept.has(face) && !removed.has(face);
}
