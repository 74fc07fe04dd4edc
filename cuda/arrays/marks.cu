// What the renderer singles out on the surface, as bits for `marks.wgsl`.

constexpr uint32_t MARKED_SIDES = 0, MARKED_CORNERS = 3, MARKED = 6, IN_RIBBON = 7;
constexpr uint32_t BORDER_SIDES = 8, DIAGONALS = 11, PINS = 14;

// For each face, and then for each vertex. `flags` are of `domain`, numbered as Rust's `Domain` is.
PASS void mark_elements(uint32_t i, In<uint3> faces, Maybe<uint32_t> sides, uint32_t domain,
                        In<int> flags, Out<uint16_t> bits) {
    if (i >= faces.size()) {
        if (domain == 0 && flags[i - faces.size()]) bits[i] |= 1 << MARKED;
        return;
    }
    uint32_t own = domain == 2 ? flags[i] << MARKED : 0;
    for (uint32_t k = 0; k < 3; ++k) {
        if (domain == 0) own |= flags[at(faces[i], k)] << (MARKED_CORNERS + k);
        if (domain == 1) own |= flags[sides[3 * i + k] >> 1] << (MARKED_SIDES + k);
        if (domain == 3) own |= flags[3 * i + k] << (MARKED_CORNERS + k);
    }
    bits[i] |= own;
}

// Faces are listed in order, and so are patches.
PASS void mark_patch_borders(uint32_t face, In<uint32_t> sides, Lists faces_on,
                             In<uint32_t> patches, Out<uint16_t> bits) {
    for (uint32_t k = 0; k < 3; ++k) {
        const uint32_t edge = sides[3 * face + k] >> 1;
        const uint32_t first = faces_on.items[faces_on.begin(edge)];
        const uint32_t last = faces_on.items[faces_on.end(edge) - 1];
        bits[face] |= (patches[first] != patches[last]) << (BORDER_SIDES + k);
    }
}

// Two bits count the face's pinned vertices.
PASS void mark_pins(uint32_t face, In<uint3> faces, In<int> pinned, Out<uint16_t> bits) {
    const uint3 own = faces[face];
    bits[face] |= (pinned[own.x] + pinned[own.y] + pinned[own.z]) << PINS;
}

PASS void mark_ribbon(uint32_t i, Lists ribbons, uint32_t patch, Out<uint16_t> bits) {
    bits[ribbons.items[ribbons.begin(patch) + i]] |= 1 << IN_RIBBON;
}

PASS uint32_t insert_side(uint32_t side, In<uint32_t> corners, In<uint32_t> polygons,
                          Out<uint32_t> table) {
    const auto ends = [&](uint32_t side) {
        const uint32_t a = corners[side], b = corners[next_corner(side)];
        return uint64_t(min(a, b)) << 32 | max(a, b);
    };
    const uint64_t own = ends(side);
    const uint32_t polygon = polygons[side / 3];
    return insert_lowest(table, side, mixed(mixed(1, own), polygon), [&](uint32_t other) {
        return polygons[other / 3] == polygon && ends(other) == own;
    });
}

// A diagonal is a side that two faces of one polygon share.
PASS void mark_diagonals(uint32_t face, In<uint32_t> firsts, In<uint32_t> counts,
                         Out<uint16_t> bits) {
    for (uint32_t k = 0; k < 3; ++k) {
        bits[face] |= (counts[firsts[3 * face + k]] == 2) << (DIAGONALS + k);
    }
}

// Whether the face has both vertices, which may be the same.
PASS bool holds(uint32_t face, In<uint3> faces, uint32_t a, uint32_t b) {
    const uint3 own = faces[face];
    const auto has = [&](uint32_t v) { return own.x == v || own.y == v || own.z == v; };
    return has(a) && has(b);
}
