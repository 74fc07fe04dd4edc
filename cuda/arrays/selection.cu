// Selections: an int for each element, which is 1 where that is selected and else 0.

PASS int where_not_zero(uint32_t i, Column column) { return column[i] != 0; }

// A lower end that is NaN asks for NaN. A typed 0.1 must equal the float that is shown as 0.1.
PASS int within(uint32_t i, Column column, double low, double high) {
    const double value = column[i];
    if (low != low) return value != value;
    if (column.scalar == 0) return float(value) >= float(low) && float(value) <= float(high);
    return value >= low && value <= high;
}

// The ranges are sorted by their first elements, and their last ones never fall.
PASS int in_ranges(uint32_t i, In<uint2> ranges) {
    const uint32_t after =
        partition_point(0, ranges.size(), [&](uint32_t range) { return ranges[range].x <= i; });
    return after > 0 && i <= ranges[after - 1].y;
}

PASS void mark_listed(uint32_t i, In<uint32_t> elements, Out<int> flags) {
    store_relaxed(flags[elements[i]], 1);
}

PASS int any_corner(uint32_t face, In<int> flags) {
    return flags[3 * face] | flags[3 * face + 1] | flags[3 * face + 2];
}

PASS void mark_vertices(uint32_t element, In<int> flags, Elements elements, Out<int> vertices) {
    if (!flags[element]) return;
    for (uint32_t i = 0; i < elements.width; ++i) {
        store_relaxed(vertices[elements.vertex(element, i)], 1);
    }
}

PASS int by_vertices(uint32_t element, In<int> vertices, Elements elements, bool needs_all) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < elements.width; ++i) count += vertices[elements.vertex(element, i)];
    return needs_all ? count == elements.width : count > 0;
}

// Bit 2a + b of `table` is the result.
PASS int combined(uint32_t i, In<int> a, In<int> b, uint32_t table) {
    return table >> (2 * a[i] + b[i]) & 1;
}

PASS void mark_roots(uint32_t vertex, In<int> flags, In<uint32_t> roots, Out<int> marks) {
    if (flags[vertex] && !load_relaxed(marks[roots[vertex]]))
        store_relaxed(marks[roots[vertex]], 1);
}
