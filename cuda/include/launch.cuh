// How generated code runs a pass over its seeds.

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

constexpr int THREADS = 256;
constexpr int SEEDS_PER_THREAD = 2;

// A thread with a single seed has too few loads in flight to use the memory's bandwidth. Full
// tiles go without a bounds test, so that the loads of all seeds can start together.
template <class H, class Body>
ALWAYS_INLINE void for_each_in_tile(uint32_t count, Body body) {
    const uint32_t start = blockIdx.x * THREADS * SEEDS_PER_THREAD, first = start + threadIdx.x;
    if (count - start >= THREADS * SEEDS_PER_THREAD) {
#pragma unroll
        for (int i = 0; i < SEEDS_PER_THREAD; ++i) body(H{first + i * THREADS});
    } else {
#pragma unroll 1
        for (uint32_t seed = first; seed < count; seed += THREADS) body(H{seed});
    }
}

#else

template <class H, class Body>
ALWAYS_INLINE void for_each_in_range(uint32_t begin, uint32_t end, Body body) {
    for (uint32_t seed = begin; seed < end; ++seed) body(H{seed});
}

#endif

}  // namespace meshlens
