// A k-d tree of the vertices, built a level at a time from three lists that are sorted along the
// axes (Wald and Havran, 2006). A node is one range of all three. The ends of that range give its
// box, and splitting it keeps each list in order.

// So few vertices are not split. As in `partition.rs`.
constexpr uint32_t LEAF = 8;

PASS uint32_t axis_key(uint32_t vertex, In<float3> positions, uint32_t axis) {
    const int bits = bit_cast<int>(at(positions[vertex], axis));
    return uint32_t(bits) ^ (uint32_t(bits >> 31) | 1u << 31);
}

// A node is its range of vertices in x and y, and its range of patches in z and w. While it has
// several patches, it is split where the middle one starts.
inline uint32_t middle_patch(uint4 node) { return node.z + (node.w - node.z + 1) / 2; }

inline uint32_t middle_of(uint4 node, In<uint32_t> cuts) {
    if (node.w - node.z > 1) return cuts[middle_patch(node)];
    return node.y - node.x > LEAF ? node.x + (node.y - node.x) / 2 : node.y;
}

PASS uint4 child(uint32_t i, In<uint4> nodes, In<uint32_t> cuts) {
    const uint4 node = nodes[i / 2];
    const uint32_t middle = middle_of(node, cuts), patch = middle_patch(node);
    return i % 2 ? uint4{middle, node.y, patch, node.w} : uint4{node.x, middle, node.z, patch};
}

// Where the node begins, where it is split, and along which axis.
PASS uint3 split(uint32_t i, In<uint4> nodes, In<uint32_t> cuts, In<uint32_t> lists,
                 In<float3> positions) {
    const uint4 node = nodes[i];
    uint32_t longest = 0;
    float most = 0;
    for (uint32_t axis = 0; axis < 3 && node.x < node.y; ++axis) {
        const auto coordinate = [&](uint32_t place) {
            return at(positions[lists[axis * positions.size() + place]], axis);
        };
        const float extent = coordinate(node.y - 1) - coordinate(node.x);
        if (extent > most) longest = axis, most = extent;
    }
    return {node.x, middle_of(node, cuts), longest};
}

PASS void mark_upper(uint32_t place, In<uint32_t> owners, In<uint3> splits, In<uint32_t> lists,
                     Out<uint8_t> is_upper) {
    const uint3 split = splits[owners[place]];
    is_upper[lists[split.z * owners.size() + place]] = place >= split.y;
}

PASS bool goes_up(uint32_t place, In<uint32_t> lists, In<uint8_t> is_upper) {
    return is_upper[lists[place]];
}

// Gives the node of the next level that the place belongs to.
PASS uint32_t divide(uint32_t place, In<uint32_t> owners, In<uint3> splits, In<uint32_t> lists,
                     Subset upper, Out<uint32_t> divided) {
    const uint3 split = splits[owners[place]];
    for (uint32_t axis = 0; axis < 3; ++axis) {
        const uint32_t start = axis * owners.size(), own = start + place;
        const uint32_t before = upper.rank(own) - upper.rank(start + split.x);
        divided[upper.has(own) ? start + split.y + before : own - before] = lists[own];
    }
    return 2 * owners[place] + (place >= split.y);
}

PASS uint32_t lowest_vertex(uint32_t face, In<uint3> faces, In<uint32_t> places) {
    const uint3 own = faces[face];
    return min(places[own.x], min(places[own.y], places[own.z]));
}
