// Stream compaction through a bit mask. With a running total for each word of the mask, an
// element's rank among the marked ones costs two loads from arrays that fit in the cache.

constexpr int ITEMS = 4;

inline uint32_t item_index(int item) { return (blockIdx.x * ITEMS + item) * THREADS + threadIdx.x; }

template <class Predicate>
void mark(uint32_t count, uint32_t* bits, uint32_t* totals, Predicate is_marked) {
    bool marked[ITEMS];
    for (int item = 0; item < ITEMS; ++item) {
        marked[item] = item_index(item) < count && is_marked(item_index(item));
    }
    for (int item = 0; item < ITEMS; ++item) {
        const uint32_t i = item_index(item), word = __ballot_sync(ALL_LANES, marked[item]);
        if (lane_index() == 0 && i < count) {
            bits[i / 32] = word;
            totals[i / 32] = __popc(word);
        }
    }
}

// How many marked elements come before `i`, once `totals` has been scanned inclusively.
inline uint32_t rank(const uint32_t* bits, const uint32_t* totals, uint32_t i) {
    return totals[i / 32] - __popc(bits[i / 32] >> i % 32);
}

KERNEL mark_firsts(const uint32_t* __restrict__ first, uint32_t count, uint32_t* bits,
                   uint32_t* totals) {
    mark(count, bits, totals, [=](uint32_t i) { return first[i] == i; });
}

// `count` is one more than there are keys: the end closes the last run.
KERNEL mark_run_starts(const uint32_t* __restrict__ keys, uint32_t count, uint32_t* bits,
                       uint32_t* totals) {
    mark(count, bits, totals,
         [=](uint32_t i) { return i == 0 || i == count - 1 || keys[i] != keys[i - 1]; });
}

KERNEL list_marked(const uint32_t* __restrict__ bits, const uint32_t* __restrict__ totals,
                   uint32_t count, uint32_t* __restrict__ list) {
    const uint32_t i = thread_index();
    if (i < count && (bits[i / 32] >> i % 32 & 1)) list[rank(bits, totals, i)] = i;
}

KERNEL renumber(const uint32_t* __restrict__ bits, const uint32_t* __restrict__ totals,
                uint32_t count, const uint32_t* __restrict__ first, uint32_t* __restrict__ distinct,
                uint32_t* __restrict__ old_to_new) {
    uint32_t firsts[ITEMS], ranks[ITEMS];
    for (int item = 0; item < ITEMS; ++item) firsts[item] = first[min(item_index(item), count - 1)];
    for (int item = 0; item < ITEMS; ++item) ranks[item] = rank(bits, totals, firsts[item]);
    for (int item = 0; item < ITEMS; ++item) {
        const uint32_t i = item_index(item);
        if (i < count) old_to_new[i] = ranks[item];
        if (firsts[item] == i) distinct[ranks[item]] = i;
    }
}
