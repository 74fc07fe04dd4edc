// Moving an attribute to another domain. Each new element gets a sorted list of the old ones that
// it touches, in which one may stand several times.

// The element of a domain, numbered as Rust's `Domain` is, at an incidence. With `sides` there are
// two for each corner, which touches the side that leaves it and the one that arrives.
PASS uint32_t incident(uint32_t i, uint32_t domain, In<uint32_t> corners, Maybe<uint32_t> sides) {
    const uint32_t corner = sides ? i / 2 : i;
    if (domain == 0) return corners[corner];
    if (domain == 1) return sides[i % 2 ? previous_corner(corner) : corner] >> 1;
    return domain == 2 ? corner / 3 : corner;
}

template <class Visit>
ALWAYS_INLINE uint32_t count_distinct(Lists lists, uint32_t list, Visit visit) {
    uint32_t count = 0, previous = NONE;
    for (uint32_t place = lists.begin(list); place < lists.end(list); ++place) {
        const uint32_t item = lists.items[place];
        if (item != previous) visit(item, count++);
        previous = item;
    }
    return count;
}

PASS void mean(uint32_t element, Lists touching, Column old, Out<uint32_t> words) {
    for (uint32_t part = 0; part < old.components; ++part) {
        double sum = 0;
        const auto add = [&](uint32_t source, uint32_t) { sum += old.number(source, part); };
        const uint32_t count = count_distinct(touching, element, add);
        store_float(words, old.scalar == 1, element * old.components + part, sum / max(count, 1u));
    }
}

// Signed integers rise with their bits once the sign is flipped.
inline uint32_t sign_of(Column column) { return column.scalar == 2 ? 1u << 31 : 0; }

// Gives how many it has written. The rest of its list is padded with what sorts last.
PASS uint32_t list_labels(uint32_t element, Lists touching, Column old, Out<uint32_t> labels) {
    const uint32_t begin = touching.begin(element);
    const uint32_t count = count_distinct(touching, element, [&](uint32_t source, uint32_t turn) {
        labels[begin + turn] = old.words[source * old.components + old.channel] ^ sign_of(old);
    });
    for (uint32_t place = begin + count; place < touching.end(element); ++place) {
        labels[place] = NONE;
    }
    return count;
}

// The lowest of the commonest, and zero if there is none.
PASS void commonest(uint32_t element, Lists labels, In<uint32_t> counts, Column old,
                    Out<uint32_t> words) {
    const uint32_t begin = labels.begin(element);
    uint32_t best = sign_of(old), longest = 0, run = 0;
    for (uint32_t place = begin; place < begin + counts[element]; ++place) {
        run = place > begin && labels.items[place] == labels.items[place - 1] ? run + 1 : 1;
        if (run > longest) longest = run, best = labels.items[place];
    }
    words[element * old.components + old.channel] = best ^ sign_of(old);
}
