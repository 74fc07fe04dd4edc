// Appending one mesh's values to another's.

// Writes the values of one of them, from element `first` on, as `components` numbers of the type
// `scalar`. What it lacks is `filler`, or `last_filler` from the fourth component on. Labels that
// are not negative are raised by `raise`.
PASS void write_part(uint32_t i, MaybeColumn values, uint32_t first, uint32_t scalar,
                     uint32_t components, double3 filler, double last_filler, uint32_t raise,
                     Out<uint32_t> words) {
    for (uint32_t part = 0; part < components; ++part) {
        double value = part < 3 ? at(filler, part) : last_filler;
        if (part < values.components) value = values.number(i, part);
        if (raise > 0 && value >= 0) value += raise;
        const uint64_t place = (uint64_t(first) + i) * components + part;
        if (scalar < 2) {
            store_float(words, scalar == 1, place, value);
        } else {
            words[place] = int64_t(value);
        }
    }
}
