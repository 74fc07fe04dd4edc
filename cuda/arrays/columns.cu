// Searching, ordering and subtracting arrays of any attribute type.

// A range that is NaN asks for NaN.
inline bool passes(double value, double low, double high) {
    return low != low ? value != value : value >= low && value <= high;
}

// The fewest steps from `from`, going round, to an element that passes.
PASS void find_next(uint32_t step, Column column, uint32_t total, double low, double high,
                    uint32_t from, Out<uint32_t> steps) {
    if (step < load_relaxed(steps[0]) && passes(column[(from + step) % total], low, high)) {
        atomic_keep_extreme<true>(&steps[0], step);
    }
}

PASS bool is_wanted(uint32_t i, Column column, Maybe<uint32_t> order, double low, double high) {
    return passes(column[order ? order[i] : i], low, high);
}

// Half of a key that rises with the value, or falls with it. NaN comes last either way.
PASS uint32_t order_key(uint32_t i, Column column, Maybe<uint32_t> order, uint32_t shift,
                        bool descends) {
    const double value = column[order ? order[i] : i];
    if (value != value) return NONE;
    return rising_bits(value == 0 ? 0.0 : descends ? -value : value) >> shift;
}

PASS void subtract(uint32_t i, Column a, Column b, bool is_double, Out<uint32_t> result) {
    store_float(result, is_double, i, a[i] - b[i]);
}

PASS double square(uint32_t i, Column column) { return column[i] * column[i]; }

PASS double number(uint32_t i, Column column) { return column[i]; }

PASS void put_axis(uint32_t i, Column column, uint32_t axis, double shift, double scale,
                   Out<float> vectors) {
    vectors[3 * i + axis] = (column[i] - shift) * scale;
}

// Writes one component: the old value where it is kept or was not reached. True for the latter.
PASS bool fill_in(uint32_t i, Column old, In<int> kept, In<double> filled, In<float> reached,
                  Out<uint32_t> words) {
    const bool is_reached = reached[i] > 0.5f;
    const double value = kept[i] || !is_reached ? old[i] : filled[i];
    store_float(words, old.scalar == 1, i * old.components + old.channel, value);
    return !is_reached;
}
