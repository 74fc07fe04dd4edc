// How the entry points that `build/` generates take their arguments and run a pass.
namespace meshlens::arrays {

template <class T>
ALWAYS_INLINE T take(const Slot*& slots) {
    struct Own {
        Slot slots[(sizeof(T) + 7) / 8];
    } own;
    for (Slot& slot : own.slots) slot = *slots++;
    return bit_cast<T>(own);
}

#ifdef __CUDACC__

// These three are as in `passes/mod.rs`.
constexpr uint32_t THREADS = 256;
constexpr uint32_t TERMS_PER_THREAD = 8;
struct Slots {
    Slot all[48];
};

#define ENTRY(name) extern "C" __global__ __launch_bounds__(THREADS) void name(const Slots given)
// The first slot is a range, as `launch_in_slices` gives it.
#define BEGIN_ENTRY                         \
    const Slot* slots = given.all;          \
    const uint2 range = take<uint2>(slots); \
    const uint32_t begin = range.y + blockIdx.x * THREADS + threadIdx.x, end = range.x;

template <class Body>
ALWAYS_INLINE void run_each(uint32_t i, uint32_t end, const Slot*, Body body) {
    if (i < end) body(i);
}

template <class Body>
ALWAYS_INLINE void run_test(uint32_t i, uint32_t end, const Slot* slots, Body body) {
    const auto bits = take<Out<uint32_t>>(slots), totals = take<Out<uint32_t>>(slots);
    const uint32_t word = __ballot_sync(~0u, i < end && body(i));
    if (i % 32 == 0 && i < end) bits[i / 32] = word, totals[i / 32] = count_bits(word);
}

template <class Body>
ALWAYS_INLINE void run_sum(uint32_t begin, uint32_t end, const Slot* slots, Body body) {
    Sum sum = 0;
    for (uint32_t term = 0; term < TERMS_PER_THREAD; ++term) {
        const uint32_t i = begin + (blockIdx.x * (TERMS_PER_THREAD - 1) + term) * THREADS;
        if (i < end) sum += body(i);
    }
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0 && sum != 0) atomic_fetch_add(&take<Out<Sum>>(slots)[0], sum);
}

#else

// `begin` is a multiple of 32.
#define ENTRY(name) extern "C" CPU_ENTRY void name(const Slot* slots, uint32_t begin, uint32_t end)
#define BEGIN_ENTRY ++slots;

template <class Body>
ALWAYS_INLINE void run_each(uint32_t begin, uint32_t end, const Slot*, Body body) {
    for (uint32_t i = begin; i < end; ++i) body(i);
}

template <class Body>
ALWAYS_INLINE void run_test(uint32_t begin, uint32_t end, const Slot* slots, Body body) {
    const auto bits = take<Out<uint32_t>>(slots), totals = take<Out<uint32_t>>(slots);
    for (uint32_t first = begin; first < end; first += 32) {
        uint32_t word = 0;
        for (uint32_t i = first; i < min(first + 32, end); ++i) word |= uint32_t(body(i)) << i % 32;
        bits[first / 32] = word, totals[first / 32] = count_bits(word);
    }
}

template <class Body>
ALWAYS_INLINE void run_sum(uint32_t begin, uint32_t end, const Slot* slots, Body body) {
    Sum sum = 0;
    for (uint32_t i = begin; i < end; ++i) sum += body(i);
    atomic_fetch_add(&take<Out<Sum>>(slots)[0], sum);
}

#endif

template <class Body>
ALWAYS_INLINE void run_map(uint32_t begin, uint32_t end, const Slot* slots, Body body) {
    const auto results = take<Out<decltype(body(0))>>(slots);
    run_each(begin, end, slots, [&](uint32_t i) { results[i] = body(i); });
}

}  // namespace meshlens::arrays
