// Finds, for each record of eight floats, the first record equal to it.
//
// By sorting: a stable sort by hash brings equal records together, lowest index first, and each is
// compared in full with the head of its run. The few strays that share a hash with a different
// record are settled among themselves in a hash table, so collisions cost little and decide
// nothing.
//
// By hash table: all records go into the table, where a slot keeps the lowest index of its record.

constexpr uint32_t EMPTY = 0xffffffffu;

struct alignas(16) Record {
    uint32_t words[8];

    bool operator==(const Record& other) const {
        uint32_t difference = 0;
        for (int i = 0; i < 8; ++i) difference |= words[i] ^ other.words[i];
        return difference == 0;
    }

    // The sort takes the low half, and the table the high half.
    uint64_t hash() const {
        constexpr uint64_t MULTIPLIER = 0x9e3779b97f4a7c15ull;
        uint64_t state = 0;
        for (int i = 0; i < 8; i += 2) {
            state ^= (uint64_t(words[i + 1]) << 32 | words[i]) ^ 0x2545f4914f6cdd1dull;
            state = __umul64hi(state, MULTIPLIER) ^ state * MULTIPLIER;
        }
        return state;
    }
};

// The record with one bit pattern for both zeros, and one for all NaNs.
inline Record canonical(const Record* records, uint32_t index) {
    const uint4* halves = reinterpret_cast<const uint4*>(records + index);
    const uint4 a = __ldg(halves), b = __ldg(halves + 1);
    Record record = {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}};
    for (uint32_t& word : record.words) {
        // Adding zero turns -0 into 0.
        const float value = __fadd_rn(__uint_as_float(word), 0.0f);
        word = value != value ? 0x7fc00000u : __float_as_uint(value);
    }
    return record;
}

KERNEL hash_records(const Record* records, uint32_t count, uint32_t hash_mask, uint32_t* hashes) {
    const uint32_t i = thread_index();
    if (i < count) hashes[i] = uint32_t(canonical(records, i).hash()) & hash_mask;
}

// Gallops back, so that a run of any length costs its logarithm.
inline uint32_t run_start(const uint32_t* keys, uint32_t i) {
    const uint32_t key = keys[i];
    uint32_t step = 1;
    for (; step <= i && keys[i - step] == key; step *= 2) i -= step;
    return lower_bound(keys, step <= i ? i - step + 1 : 0, i, key);
}

KERNEL match_runs(const Record* records, uint32_t count, const uint32_t* __restrict__ keys,
                  const uint32_t* __restrict__ order, uint32_t* __restrict__ first,
                  uint32_t* __restrict__ strays, uint32_t* stray_count) {
    const uint32_t i = thread_index();
    if (i >= count) return;
    const uint32_t index = order[i], head = order[run_start(keys, i)];
    if (index == head || canonical(records, index) == canonical(records, head)) {
        first[index] = head;
    } else {
        strays[atomicAdd(stray_count, 1)] = index;
    }
}

// Leaves each member's slot in `first`. `members` is null when all records are members.
KERNEL table_insert(const uint32_t* members, uint32_t count, uint32_t* table, uint32_t* first,
                    const Record* records, uint32_t capacity, uint32_t hash_mask) {
    if (thread_index() >= count) return;
    const uint32_t index = members ? members[thread_index()] : thread_index();
    const Record record = canonical(records, index);
    uint32_t slot = __umulhi(uint32_t(record.hash() >> 32) & hash_mask, capacity);
    for (;; slot = slot + 1 == capacity ? 0 : slot + 1) {
        // A stale read is harmless: a slot's record never changes, and its index only falls.
        uint32_t holder = __ldcg(table + slot);
        if (holder == EMPTY) holder = atomicCAS(table + slot, EMPTY, index);
        if (holder == EMPTY) break;
        if (canonical(records, holder) == record) {
            if (index < holder) atomicMin(table + slot, index);
            break;
        }
    }
    first[index] = slot;
}

KERNEL table_read(const uint32_t* members, uint32_t count, const uint32_t* table, uint32_t* first) {
    if (thread_index() >= count) return;
    const uint32_t index = members ? members[thread_index()] : thread_index();
    first[index] = table[first[index]];
}

template <int WIDTH>
void pack_field(uint32_t* target, const uint32_t* values, uint32_t available,
                const uint32_t* indices) {
    const uint32_t item = indices ? indices[thread_index()] : thread_index();
    for (int i = 0; i < WIDTH; ++i) {
        target[i] = item < available ? values[uint64_t(item) * WIDTH + i] : 0;
    }
}

KERNEL pack_records(Record* records, uint32_t count, const uint32_t* positions,
                    uint32_t position_count, const uint32_t* position_indices, const uint32_t* uvs,
                    uint32_t uv_count, const uint32_t* uv_indices, const uint32_t* normals,
                    uint32_t normal_count, const uint32_t* normal_indices) {
    if (thread_index() >= count) return;
    Record record;
    pack_field<3>(record.words, positions, position_count, position_indices);
    pack_field<2>(record.words + 3, uvs, uv_count, uv_indices);
    pack_field<3>(record.words + 5, normals, normal_count, normal_indices);
    records[thread_index()] = record;
}

KERNEL count_keys(const uint32_t* keys, uint32_t count, uint32_t* counts) {
    if (thread_index() < count) atomicAdd(counts + keys[thread_index()], 1);
}
