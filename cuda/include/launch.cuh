// How generated code runs a stage over its seeds.

namespace meshlens {

// The value that a drop-down's index stands for.
template <class T, class... More>
ALWAYS_INLINE T choose(Slot index, T first, More... more) {
    if constexpr (sizeof...(more) > 0) {
        if (index > 0) return choose(index - 1, more...);
    }
    return first;
}

#ifdef __CUDACC__

constexpr int THREADS = MESHLENS_THREADS;

// A thread with a single seed has too few loads in flight to use the memory's bandwidth. Full
// tiles go without a bounds test, so that the loads of all seeds can start together.
template <int SEEDS, class Body>
ALWAYS_INLINE void for_each_in_tile(uint32_t start, uint32_t end, Body& body) {
    const uint32_t first = start + threadIdx.x;
    if (end - start >= THREADS * SEEDS) {
#pragma unroll
        for (int i = 0; i < SEEDS; ++i) body(first + i * THREADS);
    } else {
#pragma unroll 1
        for (uint32_t seed = first; seed < end; seed += THREADS) body(seed);
    }
}

// A block that gathers stays for many tiles, so that it seldom has to pass on its sums.
template <int SEEDS, bool GATHERS, class Body>
ALWAYS_INLINE void for_each_seed(uint32_t begin, uint32_t end, Body body) {
    constexpr uint32_t TILE = THREADS * SEEDS;
    if constexpr (GATHERS) {
        for (uint32_t start = begin + blockIdx.x * TILE; start < end; start += gridDim.x * TILE) {
            for_each_in_tile<SEEDS>(start, end, body);
        }
    } else {
        for_each_in_tile<SEEDS>(begin + blockIdx.x * TILE, end, body);
    }
}

template <class Body>
ALWAYS_INLINE void for_own_patch(Body body) {
    body(blockIdx.x);
}

#else

// Seeds are independent, which lets the compiler vectorise, unless they add to one tally.
template <int, bool GATHERS, class Body>
ALWAYS_INLINE void for_each_seed(uint32_t begin, uint32_t end, Body body) {
    if constexpr (GATHERS) {
        for (uint64_t seed = begin; seed < end; ++seed) body(uint32_t(seed));
    } else {
#ifndef __clang__
#pragma GCC ivdep
#endif
        for (uint64_t seed = begin; seed < end; ++seed) body(uint32_t(seed));
    }
}

#endif

}  // namespace meshlens
