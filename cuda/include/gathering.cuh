// One pass's use of one macro property: gathering its += near the threads, and reporting mistakes.

namespace meshlens {

// As `macros.rs` reads it.
struct MacroReport {
    // The complement of the first seed that strayed, over its index; zero if none did.
    uint64_t stray;
    // With checks, the same over its line.
    uint64_t stray_line;
    uint64_t usage;
    // With checks, the complement of the first seed that read it.
    uint64_t reader;
};

// GATHERS is set only where the pass does nothing else with the property, so no atomic can see a
// sum that is still on its way.
template <class Part, bool GATHERS>
struct MacroPass {
    using T = typename Part::T;
    static constexpr uint32_t ENTRIES = Part::ENTRIES;
    static constexpr bool IS_SUMMED =
        GATHERS && IS_ONE_OF<T, int, uint32_t, uint64_t, float, double>;
    static constexpr Gathering GATHERING = !IS_SUMMED    ? Gathering::NONE
                                           : ENTRIES > 1 ? Gathering::IN_TALLY
                                                         : Gathering::IN_REGISTER;

    MacroState<T> state;
    MacroReport* report;
    uint32_t first_stray = ~0u, first_reader = ~0u;

#ifdef __CUDACC__
    // Only 32-bit integers have a native add in shared memory. The others retry when they collide,
    // which they do less if each warp has a copy.
    static constexpr bool HAS_COPIES = !IS_ONE_OF<T, int, uint32_t> && ENTRIES * sizeof(T) <= 512;
    static constexpr uint32_t COPIES = HAS_COPIES ? 8 : 1;

    struct Tally {
        static T* entries() {
            __shared__ T shared[COPIES * ENTRIES];
            return shared;
        }
    };

    ALWAYS_INLINE void open(Tally&) {
        if constexpr (IS_SUMMED) {
            for (uint32_t i = threadIdx.x; i < COPIES * ENTRIES; i += THREADS) {
                Tally::entries()[i] = 0;
            }
            state.tally = Tally::entries() + threadIdx.x / 32 % COPIES * ENTRIES;
            __syncthreads();
        }
    }

    ALWAYS_INLINE void flush() {
        if constexpr (GATHERING == Gathering::IN_REGISTER) {
            T sum = state.own_sum;
            for (int step = 16; step > 0; step /= 2) {
                sum = wrapping_add(sum, __shfl_xor_sync(~0u, sum, step));
            }
            if (threadIdx.x % 32 == 0) atomic_fetch_add(state.tally, sum);
        }
        __syncthreads();
        for (uint32_t i = threadIdx.x; i < ENTRIES; i += THREADS) {
            T sum = 0;
            for (uint32_t copy = 0; copy < COPIES; ++copy) {
                sum = wrapping_add(sum, Tally::entries()[copy * ENTRIES + i]);
            }
            if (sum != 0) atomic_fetch_add(state.entries + i, sum);
        }
    }
#else
    struct Tally {
        T entries[IS_SUMMED ? ENTRIES : 1] = {};
    };

    ALWAYS_INLINE void open(Tally& tally) { state.tally = tally.entries; }

    ALWAYS_INLINE void flush() {
        for (uint32_t i = 0; i < ENTRIES; ++i) {
            const T sum = ENTRIES > 1 ? state.tally[i] : state.own_sum;
            if (sum != 0) atomic_fetch_add(state.entries + i, sum);
        }
    }
#endif

    // The tally is kept apart, so that all of this object can live in registers.
    ALWAYS_INLINE MacroPass(Part& part, Tally& tally, Slot entries, Slot reports, int number) {
        unpack(state.entries, entries);
        unpack(report, reports);
        report += number;
        state.gathering = GATHERING;
        part.state_ = &state;
        open(tally);
    }

    // Called after each seed.
    ALWAYS_INLINE void blame(uint32_t seed) {
        if (first_stray == ~0u && state.has_strayed) first_stray = seed;
        if (first_reader == ~0u && state.usage & MacroState<T>::READ) first_reader = seed;
    }

    ALWAYS_INLINE void close() {
        if constexpr (IS_SUMMED) {
            flush();
        } else if (state.usage != 0 && (state.usage & ~recent(&report->usage))) {
            atomic_fetch_or(&report->usage, uint64_t(state.usage));
        }
        if (CHECKS && first_reader != ~0u && ~first_reader > recent(&report->reader)) {
            atomic_keep_extreme<false>(&report->reader, uint64_t(~first_reader));
        }
        if (state.has_strayed) {
            atomic_keep_extreme<false>(&report->stray,
                                       uint64_t(~first_stray) << 32 | state.stray_index);
            if (CHECKS)
                atomic_keep_extreme<false>(&report->stray_line,
                                           uint64_t(~first_stray) << 32 | state.stray_line);
        }
    }

    // A stale answer costs only a needless atomic, so the GPU may take it from its nearest cache.
    static uint64_t recent(const uint64_t* address) {
#ifdef __CUDACC__
        return __ldca(address);
#else
        return atomic_load(address);
#endif
    }
};

}  // namespace meshlens
