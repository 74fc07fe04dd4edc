// Numbering the edges. Each side's higher vertex is dealt to its lower one, which leaves only short
// lists to sort. The distinct entries of those lists, in order, are the edges.

PASS void count_sides(uint32_t face, In<uint3> faces, Out<uint32_t> ends) {
    // The lowest vertex has two of the three sides, and the middle one has the third.
    const uint3 own = faces[face];
    const uint32_t low = min(own.x, min(own.y, own.z)), high = max(own.x, max(own.y, own.z));
    atomic_fetch_add(&ends[low + 1], 2u);
    atomic_fetch_add(&ends[(own.x ^ own.y ^ own.z ^ low ^ high) + 1], 1u);
}

PASS void deal_sides(uint32_t face, In<uint3> faces, Out<uint32_t> ends, Out<uint32_t> highers) {
    const uint3 own = faces[face];
    const uint32_t low = min(own.x, min(own.y, own.z)), high = max(own.x, max(own.y, own.z));
    const uint32_t middle = own.x ^ own.y ^ own.z ^ low ^ high;
    const uint32_t first = atomic_fetch_add(&ends[low + 1], 2u);
    const uint32_t third = atomic_fetch_add(&ends[middle + 1], 1u);
    highers[first] = middle, highers[first + 1] = high, highers[third] = high;
}

PASS void list_edges(uint32_t vertex, Lists highers, In<uint32_t> firsts, Out<uint2> edges) {
    uint32_t edge = firsts[vertex];
    highers.for_each_distinct(vertex, [&](uint32_t higher) { edges[edge++] = {vertex, higher}; });
}

PASS uint3 find_sides(uint32_t face, In<uint3> faces, In<uint32_t> firsts, In<uint2> edges) {
    const auto side = [&](uint32_t from, uint32_t to) {
        const uint32_t lower = min(from, to), higher = max(from, to);
        const auto is_before = [&](uint32_t edge) { return edges[edge].y < higher; };
        // The edge is there, so the last one needs no test.
        return partition_point(firsts[lower], firsts[lower + 1] - 1, is_before) << 1 | (from > to);
    };
    const uint3 own = faces[face];
    return {side(own.x, own.y), side(own.y, own.z), side(own.z, own.x)};
}

// A face counts once on each of its edges, however many of its sides lie there.
PASS void pair_sides(uint32_t face, In<uint3> faces, In<uint3> sides, bool proper_only,
                     Out<uint32_t> counts, Out<uint32_t> pairs) {
    if (proper_only && has_repeats(faces[face])) return;
    const uint3 own = sides[face];
    const uint32_t a = own.x >> 1, b = own.y >> 1, c = own.z >> 1;
    const auto enter = [&](uint32_t edge, uint32_t i) {
        const uint32_t turn = atomic_fetch_add(&counts[edge], 1u);
        if (turn < 2) pairs[2 * edge + turn] = 3 * face + i;
    };
    enter(a, 0);
    if (b != a) enter(b, 1);
    if (c != a && c != b) enter(c, 2);
}

PASS void find_first_sides(uint32_t side, In<uint32_t> sides, Out<uint32_t> firsts) {
    atomic_keep_extreme<true>(&firsts[sides[side] >> 1], side);
}

PASS uint32_t edge_at(uint32_t i, In<uint32_t> chosen, In<uint32_t> sides) {
    return sides[chosen[i]] >> 1;
}
