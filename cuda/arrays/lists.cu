// Building blocks: lists of indices, and lists of differing length that are built by counting.

PASS void count_up(uint32_t i, uint32_t step, Out<uint32_t> numbers) { numbers[i] = i * step; }

// The words of one array, and then those of another.
PASS uint32_t joined(uint32_t i, In<uint32_t> first, Maybe<uint32_t> second) {
    return i < first.size() ? first[i] : second[i - first.size()];
}

PASS bool everything(uint32_t) { return true; }
PASS bool is_not_zero(uint32_t i, In<uint32_t> words) { return words[i] != 0; }
PASS bool is_above(uint32_t i, In<uint32_t> words, uint32_t limit) { return words[i] > limit; }
PASS bool differs_from(uint32_t i, In<uint32_t> words, uint32_t word) { return words[i] != word; }
PASS bool is_own(uint32_t i, In<uint32_t> firsts) { return firsts[i] == i; }
PASS bool is_not_own(uint32_t i, In<uint32_t> firsts) { return firsts[i] != i; }
PASS bool ends_run(uint32_t i, In<uint32_t> words) {
    return i + 1 == words.size() || words[i] != words[i + 1];
}
PASS Sum count_differences(uint32_t i, In<uint32_t> a, In<uint32_t> b) { return a[i] != b[i]; }

PASS void list_members(uint32_t i, Subset subset, Out<uint32_t> members) {
    if (subset.has(i)) members[subset.rank(i)] = i;
}

// The place of each index, or of what `through` maps it to, among the members.
PASS uint32_t rank_in(uint32_t i, Subset subset, Maybe<uint32_t> through) {
    return subset.rank(through ? through[i] : i);
}

PASS void invert(uint32_t i, In<uint32_t> order, Out<uint32_t> places) { places[order[i]] = i; }

// After `insert_lowest`. What was not entered stands for itself.
PASS uint32_t holder_of(uint32_t i, In<uint32_t> slots, In<uint32_t> table) {
    return slots[i] == NONE ? i : table[slots[i]];
}

PASS uint32_t root_of(uint32_t i, Out<uint32_t> parents) { return find_root(parents, i); }

// Visits each distinct key of an item, which has `width` of them.
template <class Visit>
ALWAYS_INLINE void for_each_key(uint32_t item, In<uint32_t> keys, uint32_t width, uint32_t shift,
                                Visit visit) {
    uint32_t earlier[2] = {NONE, NONE};
    for (uint32_t i = 0; i < width; ++i) {
        const uint32_t word = keys[item * width + i], key = word >> shift;
        if (word != NONE && key != earlier[0] && key != earlier[1]) visit(key);
        earlier[1] = earlier[0], earlier[0] = key;
    }
}

// List `i` is counted in `ends[i + 1]`. A scan turns that into its start, and filling into its end.
PASS void count_keys(uint32_t item, In<uint32_t> keys, uint32_t width, uint32_t shift,
                     Out<uint32_t> ends) {
    for_each_key(item, keys, width, shift,
                 [&](uint32_t key) { atomic_fetch_add(&ends[key + 1], 1u); });
}

PASS void deal(uint32_t item, In<uint32_t> keys, uint32_t width, uint32_t shift,
               Maybe<uint32_t> values, Out<uint32_t> ends, Out<uint32_t> items) {
    const uint32_t value = values ? values[item] : item;
    for_each_key(item, keys, width, shift,
                 [&](uint32_t key) { items[atomic_fetch_add(&ends[key + 1], 1u)] = value; });
}

constexpr uint32_t LONGEST_SHORT = 32;

// By insertion. True for a list that is too long for that, and is left alone.
PASS bool sort_short(uint32_t list, In<uint32_t> offsets, Out<uint32_t> items) {
    const uint32_t begin = offsets[list], size = offsets[list + 1] - begin;
    if (size > LONGEST_SHORT) return true;
    uint32_t own[LONGEST_SHORT];
    bool has_moved = false;
    for (uint32_t i = 0; i < size; ++i) {
        const uint32_t item = items[begin + i];
        uint32_t place = i;
        for (; place > 0 && own[place - 1] > item; --place) own[place] = own[place - 1];
        own[place] = item;
        has_moved |= place != i;
    }
    if (!has_moved) return false;
    for (uint32_t i = 0; i < size; ++i) items[begin + i] = own[i];
    return false;
}

// Of the chosen lists, or of all. The one after the last has none, as a scan of sizes needs.
PASS uint32_t list_size(uint32_t i, In<uint32_t> offsets, Maybe<uint32_t> chosen) {
    if (i == (chosen ? chosen.size() : offsets.size() - 1)) return 0;
    const uint32_t list = chosen ? chosen[i] : i;
    return offsets[list + 1] - offsets[list];
}

// Of sorted lists. The one after the last has none.
PASS uint32_t count_distinct(uint32_t list, Lists lists) {
    uint32_t count = 0;
    if (list + 1 < lists.offsets.size()) lists.for_each_distinct(list, [&](uint32_t) { ++count; });
    return count;
}

PASS uint32_t list_holding(uint32_t place, In<uint32_t> offsets) {
    return partition_point(0, offsets.size(), [&](uint32_t i) { return offsets[i] <= place; }) - 1;
}

// The chosen lists are packed end to end at `starts`. Where each of their items came from.
PASS uint32_t unpacked_place(uint32_t place, In<uint32_t> owners, In<uint32_t> chosen,
                             In<uint32_t> starts, In<uint32_t> offsets) {
    return offsets[chosen[owners[place]]] + place - starts[owners[place]];
}

PASS uint32_t fetch(uint32_t i, In<uint32_t> places, Out<uint32_t> items) {
    return items[places[i]];
}

PASS void put_back(uint32_t i, In<uint32_t> places, In<uint32_t> values, In<uint32_t> order,
                   Out<uint32_t> items) {
    items[places[i]] = values[order[i]];
}

// Only the ends of a run touch the counter, so a label that most have costs few atomics.
PASS void count_labels(uint32_t i, In<uint32_t> labels, Out<uint32_t> counts) {
    const uint32_t label = labels[i];
    uint32_t change = 0;
    if (i == 0 || labels[i - 1] != label) change -= i;
    if (i + 1 == labels.size() || labels[i + 1] != label) change += i + 1;
    if (change != 0) atomic_fetch_add(&counts[label], change);
}
