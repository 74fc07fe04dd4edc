// Array kernels: passes over plain arrays, compiled from one source for both back ends.
//
// A pass is a function marked PASS, which is called for each index below a count. `build/` makes
// a Rust function of it, with the same parameters. What that returns follows from the return type:
//
//   void    nothing
//   bool    the Subset of the indices for which it was true
//   Sum     the wrapping sum over all indices
//   other   an array with the value for each index
//
// On the CPU every array access is checked. Neither compiler may fuse a product with a sum, so that
// tests of floats come out the same on both back ends.
namespace meshlens::arrays {

#define PASS ALWAYS_INLINE

using Sum = uint64_t;
constexpr uint32_t NONE = ~0u;

#ifndef __CUDACC__
extern "C" [[noreturn]] void abort() noexcept;

[[noreturn]] __attribute__((noinline, cold)) inline void out_of_bounds(uint64_t index) {
    printf("meshlens has a bug: an array kernel used the index %llu, past the end\n", index);
    abort();
}
#endif

template <class T>
struct Span {
    T* data;
    uint64_t bytes;

    ALWAYS_INLINE uint64_t size() const { return bytes / sizeof(T); }
    ALWAYS_INLINE explicit operator bool() const { return bytes > 0; }

    ALWAYS_INLINE T& operator[](uint64_t index) const {
#ifdef __CUDACC__
        __builtin_assume(__isGlobal(data));
#else
        if (index >= size()) out_of_bounds(index);
#endif
        return data[index];
    }
};

template <class T>
using In = Span<const T>;
// An input that may be left out, and is then empty.
template <class T>
using Maybe = Span<const T>;
template <class T>
using Out = Span<T>;

#ifdef __CUDACC__

constexpr bool IS_GPU = true;

inline uint32_t count_bits(uint32_t word) { return __popc(word); }

// For a value that other threads change, where an older one is as good.
template <class T>
T load_relaxed(const T& place) {
    return place;
}
template <class T, class V>
void store_relaxed(T& place, V value) {
    place = value;
}

template <class T>
void prefetch(const T&) {}

#else

constexpr bool IS_GPU = false;

inline uint32_t count_bits(uint32_t word) {
    word -= word >> 1 & 0x55555555;
    word = (word & 0x33333333) + (word >> 2 & 0x33333333);
    return ((word + (word >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

template <class T>
T load_relaxed(const T& place) {
    return atomic_load(&place);
}
template <class T, class V>
void store_relaxed(T& place, V value) {
    __atomic_store_n(&place, T(value), __ATOMIC_RELAXED);
}

template <class T>
void prefetch(const T& place) {
    __builtin_prefetch(&place);
}

#endif

// Some indices, as a bit for each. `totals` counts the members up to the end of each word.
struct Subset {
    In<uint32_t> bits, totals;

    ALWAYS_INLINE explicit operator bool() const { return bool(bits); }
    ALWAYS_INLINE bool has(uint32_t i) const { return bits[i / 32] >> i % 32 & 1; }
    // How many members come before `i`.
    ALWAYS_INLINE uint32_t rank(uint32_t i) const {
        return totals[i / 32] - count_bits(bits[i / 32] >> i % 32);
    }
};
using MaybeSubset = Subset;

// List `i` is items[offsets[i]] up to items[offsets[i + 1]].
struct Lists {
    In<uint32_t> offsets, items;

    ALWAYS_INLINE uint32_t begin(uint32_t list) const { return offsets[list]; }
    ALWAYS_INLINE uint32_t end(uint32_t list) const { return offsets[list + 1]; }
    ALWAYS_INLINE uint32_t size(uint32_t list) const { return end(list) - begin(list); }

    // For a list that is sorted.
    template <class Visit>
    ALWAYS_INLINE void for_each_distinct(uint32_t list, Visit visit) const {
        uint32_t previous = NONE;
        for (uint32_t place = begin(list), last = end(list); place < last; ++place) {
            const uint32_t item = items[place];
            if (item != previous) visit(item);
            previous = item;
        }
    }
};

// An array of any attribute type, and one number of each element.
struct Column {
    static constexpr uint64_t DETERMINANT = ~1ull;

    In<uint32_t> words;
    // `scalar` counts as Rust's `Scalar` does. A channel is a component, the determinant, or else
    // the magnitude.
    uint64_t scalar, components, channel;

    ALWAYS_INLINE double number(uint32_t element, uint32_t component) const {
        const uint64_t at = element * components + component;
        if (scalar == 0) return bit_cast<float>(words[at]);
        if (scalar == 1) return bit_cast<double>(uint64_t(words[2 * at + 1]) << 32 | words[2 * at]);
        return scalar == 2 ? double(int(words[at])) : double(words[at]);
    }

    ALWAYS_INLINE double operator[](uint32_t element) const {
        if (channel < components) return number(element, channel);
        if (channel == DETERMINANT) return determinant_in(*this, element);
        double sum = 0;
        for (uint32_t i = 0; i < components; ++i) sum += number(element, i) * number(element, i);
        return sqrt(sum);
    }

    // It is seldom wanted, and so is kept out of the passes.
    __attribute__((noinline)) static double determinant_in(Column own, uint32_t element) {
        const int rows = own.components == 4 ? 2 : own.components == 9 ? 3 : 4;
        return determinant(double4x4::from_entries([&](int i, int j) {
            return i < rows && j < rows ? own.number(element, i * rows + j) : i == j;
        }));
    }
};
using MaybeColumn = Column;

inline void store_float(Out<uint32_t> words, bool is_double, uint64_t at, double value) {
    if (is_double) {
        const uint64_t bits = bit_cast<uint64_t>(value);
        words[2 * at] = uint32_t(bits), words[2 * at + 1] = uint32_t(bits >> 32);
    } else {
        words[at] = bit_cast<uint32_t>(float(value));
    }
}

// The first index in [low, high) that fails the test, which those before it must all pass.
template <class Test>
ALWAYS_INLINE uint32_t partition_point(uint32_t low, uint32_t high, Test passes) {
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (passes(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// These rise with the number, and are never zero unless that is NaN.
inline uint64_t rising_bits(double value) {
    const int64_t bits = bit_cast<int64_t>(value);
    return uint64_t(bits) ^ (uint64_t(bits >> 63) | 1ull << 63);
}

inline uint64_t mixed(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15ull;
    state = (state ^ state >> 32) * 0xbf58476d1ce4e5b9ull;
    return state ^ state >> 29;
}

inline uint32_t slot_of(uint64_t hash, uint32_t slots) { return (hash >> 32) * slots >> 32; }

// Enters `index` in a hash table whose slots start as NONE and keep the lowest of equal indices.
// Gives its slot.
template <class Equals>
ALWAYS_INLINE uint32_t insert_lowest(Out<uint32_t> table, uint32_t index, uint64_t hash,
                                     Equals equals) {
    const uint32_t slots = table.size();
    for (uint32_t slot = slot_of(hash, slots);; slot = slot + 1 == slots ? 0 : slot + 1) {
        uint32_t holder = load_relaxed(table[slot]);
        if (holder == NONE) holder = atomic_compare_swap(&table[slot], NONE, index);
        if (holder == NONE) return slot;
        if (equals(holder)) {
            if (index < holder) atomic_fetch_extreme<true>(&table[slot], index);
            return slot;
        }
    }
}

// Union-find, as in ECL-CC (Jaiganesh and Burtscher, 2018). The higher root is always hooked under
// the lower, so each set ends with its lowest member as the root, in whatever order threads run.
inline uint32_t find_root(Out<uint32_t> parents, uint32_t item) {
    for (uint32_t parent = load_relaxed(parents[item]); parent != item;) {
        const uint32_t next = load_relaxed(parents[parent]);
        if (next != parent) store_relaxed(parents[item], next);
        item = parent, parent = next;
    }
    return item;
}

inline void unite(Out<uint32_t> parents, uint32_t a, uint32_t b) {
    a = find_root(parents, a), b = find_root(parents, b);
    while (a != b) {
        const uint32_t low = min(a, b), high = max(a, b);
        const uint32_t seen = atomic_compare_swap(&parents[high], high, low);
        if (seen == high) return;
        a = find_root(parents, seen), b = low;
    }
}

// Adds to a list whose last word counts its items. Their order is a matter of chance.
inline void append(Out<uint32_t> list, uint32_t item) {
    list[atomic_fetch_add(&list[list.size() - 1], 1u)] = item;
}

// As in `passes/mod.rs`.
constexpr uint32_t CHUNK = 64;

// For a pass over `chunks(items.size())`, which gathers in registers before it uses an atomic.
template <class T, class Visit>
ALWAYS_INLINE void for_each_in_chunk(uint32_t chunk, In<T> items, Visit visit) {
    const uint32_t count = items.size();
#ifdef __CUDACC__
    // The chunks of a warp are interleaved, so that its loads are coalesced. There are few threads,
    // so each needs many loads in flight.
    constexpr uint32_t BATCH = 8;
    const uint32_t first = chunk / 32 * 32 * CHUNK + chunk % 32;
    for (uint32_t start = first; start < min(first + 32 * CHUNK, count); start += 32 * BATCH) {
        T batch[BATCH];
#pragma unroll
        for (uint32_t i = 0; i < BATCH; ++i) batch[i] = items[min(start + 32 * i, count - 1)];
#pragma unroll
        for (uint32_t i = 0; i < BATCH; ++i) {
            if (start + 32 * i < count) visit(start + 32 * i, batch[i]);
        }
    }
#else
    for (uint32_t i = chunk * CHUNK; i < min((chunk + 1) * CHUNK, count); ++i) visit(i, items[i]);
#endif
}

// For a pass over chunks. Every thread must call it, with the same place.
inline void keep_highest(uint64_t& place, uint64_t value) {
#ifdef __CUDACC__
    for (int step = 16; step > 0; step /= 2) value = max(value, __shfl_xor_sync(~0u, value, step));
    if (threadIdx.x % 32 != 0) return;
#endif
    atomic_keep_extreme<false>(&place, value);
}

}  // namespace meshlens::arrays
