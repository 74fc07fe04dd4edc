// What hangs together: faces through shared vertices, and the corners at a vertex through edges.

PASS void unite_face(uint32_t face, In<uint3> faces, Out<uint32_t> parents) {
    const uint3 own = faces[face];
    unite(parents, own.x, own.y), unite(parents, own.x, own.z);
}

PASS void unite_with(uint32_t vertex, In<uint32_t> others, Out<uint32_t> parents) {
    unite(parents, vertex, others[vertex]);
}

// Only the first of a run can be the first of its component, which spares most of the atomics.
PASS void find_first_faces(uint32_t face, In<uint3> faces, In<uint32_t> roots,
                           Out<uint32_t> firsts) {
    const uint32_t root = roots[faces[face].x];
    if (face == 0 || roots[faces[face - 1].x] != root) {
        atomic_keep_extreme<true>(&firsts[root], face);
    }
}

PASS uint32_t first_face(uint32_t face, In<uint3> faces, In<uint32_t> roots, In<uint32_t> firsts) {
    return firsts[roots[faces[face].x]];
}

// Unites the corners at each end of a side with those of another side on its edge.
PASS void join_fans(uint32_t side, In<uint32_t> corners, In<uint32_t> sides, EdgeFaces edges,
                    bool manifold_only, Out<uint32_t> parents) {
    const uint32_t edge = sides[side] >> 1, next = next_corner(side);
    const bool is_loop = corners[side] == corners[next];
    if (is_loop) unite(parents, side, next);
    const uint32_t other = edges.pairs[edge].x;
    if (other == side || (manifold_only && (is_loop || edges.counts[edge] != 2))) return;
    const bool runs_alike = sides[side] == sides[other];
    unite(parents, side, runs_alike ? other : next_corner(other));
    unite(parents, next, runs_alike ? next_corner(other) : other);
}

PASS void count_fans(uint32_t corner, In<uint32_t> corners, In<uint32_t> fans,
                     Out<uint32_t> counts) {
    if (fans[corner] == corner) atomic_fetch_add(&counts[corners[corner]], 1u);
}

PASS void find_first_fans(uint32_t corner, In<uint32_t> corners, In<uint32_t> fans,
                          Out<uint32_t> firsts) {
    if (fans[corner] == corner) atomic_keep_extreme<true>(&firsts[corners[corner]], corner);
}

// Whether the corner is the first of a fan that needs a copy of its vertex.
PASS bool starts_later_fan(uint32_t corner, In<uint32_t> corners, In<uint32_t> fans,
                           In<uint32_t> firsts) {
    return fans[corner] == corner && firsts[corners[corner]] != corner;
}

PASS uint32_t vertex_of_fan(uint32_t corner, In<uint32_t> corners, In<uint32_t> fans, Subset later,
                            uint32_t first_copy) {
    return later.has(fans[corner]) ? first_copy + later.rank(fans[corner]) : corners[corner];
}
