// Run-time checks. A bad index is noted in registers and made harmless, and the seed reports it
// when it ends. Without MESHLENS_CHECKS all of this compiles to nothing.

namespace meshlens {

// What an index was given to, as `checks.rs` reads it. Each is followed by room for a number: that
// of a query, a domain or a declared attribute.
enum Subject : uint32_t {
    NO_SUBJECT = 0,
    SEED_OF = 1 << 16,
    NEIGHBOURS_OF = 2 << 16,
    PATCH_OF = 3 << 16,
    RIBBON_OF = 4 << 16,
    RIBBON_FACES = 5 << 16,
    ATTRIBUTE = 6 << 16,
    RACE_ON = 7 << 16,
    SURFACE = 8 << 16,
    POSITION_OF = 9 << 16,
    ENTRY_OF = 10 << 16,
    // Added to one of those for a handle of the wrong mesh. The index is then that mesh's number.
    FOREIGN = 1 << 30,
};

// The most bytes in one element of an attribute, as in `checks.rs`.
constexpr uint32_t LARGEST_VALUE = 4096;

#ifdef MESHLENS_CHECKS

constexpr bool CHECKS = true;

// Each word keeps its greatest value, and has a complement in its upper half: so what stays is the
// earliest launch, and of that the lowest seed.
struct FaultReport {
    uint64_t launch_and_pass, subject, index, limit, line;
    // What stands in for the element at a bad index.
    alignas(16) double sink[LARGEST_VALUE / 8];
};

__attribute__((noinline)) inline void report_fault(FaultReport* report, Slot launch, uint32_t seed,
                                                   uint32_t subject, uint32_t index, uint32_t limit,
                                                   uint32_t line) {
    if (atomic_keep_extreme<false>(&report->launch_and_pass, launch) != launch) return;
    const uint64_t rank = uint64_t(~seed) << 32;
    atomic_keep_extreme<false>(&report->subject, rank | subject);
    atomic_keep_extreme<false>(&report->index, rank | index);
    atomic_keep_extreme<false>(&report->limit, rank | limit);
    atomic_keep_extreme<false>(&report->line, rank | line);
}

#ifdef MESHLENS_ENTRIES
// A bad index into an array or a matrix, with its limit and line. Those hold nothing but their
// entries, so the thread keeps this for them.
ALWAYS_INLINE uint3& stray_entry() {
#ifdef __CUDACC__
    __shared__ uint3 all[MESHLENS_THREADS];
    return all[threadIdx.x];
#else
    static thread_local uint3 own;
    return own;
#endif
}

ALWAYS_INLINE int checked_entry(int index, int limit, Line line) {
    if (uint32_t(index) < uint32_t(limit)) return index;
    if (stray_entry().y == 0)
        stray_entry() = {uint32_t(index), uint32_t(limit), uint32_t(line.number)};
    return 0;
}
#endif

// One thread's first fault at its current seed.
struct Checker {
    FaultReport* report;
    Slot launch;
    uint32_t seed = 0, subject = NO_SUBJECT, index = 0, limit = 0, faulty_line = 0;
    // Of the latest call that the kernel file has made, on whose behalf the prelude may go on.
    uint32_t line = 0;
    Tracer tracer;

    ALWAYS_INLINE void begin(uint32_t next) {
        seed = next, subject = NO_SUBJECT, line = 0;
#ifdef MESHLENS_ENTRIES
        stray_entry().y = 0;
#endif
    }

    ALWAYS_INLINE void fail(uint32_t about, uint32_t given, uint32_t bound, uint32_t where) {
        tracer.note(Traced::FAULT, where, about, given, bound);
        if (subject == NO_SUBJECT)
            subject = about, index = given, limit = bound, faulty_line = where;
    }

    // `rank` orders the threads that may report.
    ALWAYS_INLINE void end(uint32_t rank) {
#ifdef MESHLENS_ENTRIES
        if (const uint3 stray = stray_entry(); stray.y != 0)
            fail(ENTRY_OF, stray.x, stray.y, stray.z);
#endif
        if (subject != NO_SUBJECT)
            report_fault(report, launch, rank, subject, index, limit, faulty_line);
    }
};

// Checks the indices that are given to one subject.
struct IndexCheck {
    Checker* checker;
    uint32_t subject;

    ALWAYS_INLINE IndexCheck about(uint32_t other) const { return {checker, other}; }

    ALWAYS_INLINE IndexCheck at(Line line) const {
        if (line.number != 0 || !KNOWS_CALLERS) checker->line = line.number;
        return *this;
    }

    template <class T>
    ALWAYS_INLINE T* sink() const {
        return reinterpret_cast<T*>(checker->report->sink);
    }

    ALWAYS_INLINE bool admits(uint32_t index, uint32_t limit) const {
        if (index >= limit) checker->fail(subject, index, limit, checker->line);
        return index < limit;
    }

    template <class H>
    ALWAYS_INLINE bool admits(H handle, uint32_t limit, uint32_t mesh) const {
        if (handle.mesh_ == mesh || !handle.is_valid()) return admits(handle.id, limit);
        checker->fail(subject | FOREIGN, handle.mesh_, mesh, checker->line);
        return false;
    }

    template <class... Rest>
    ALWAYS_INLINE void trace(Traced kind, Rest... rest) const {
        checker->tracer.note(kind, checker->line, subject, rest...);
    }
};

#else

constexpr bool CHECKS = false;

struct IndexCheck {
    ALWAYS_INLINE IndexCheck about(uint32_t) const { return {}; }
    ALWAYS_INLINE IndexCheck at(Line) const { return {}; }
    template <class... Ignored>
    ALWAYS_INLINE void trace(Ignored...) const {}
    template <class T>
    ALWAYS_INLINE T* sink() const {
        return nullptr;
    }
    ALWAYS_INLINE bool admits(uint32_t, uint32_t) const { return true; }
    template <class H>
    ALWAYS_INLINE bool admits(H, uint32_t, uint32_t) const {
        return true;
    }
};

#endif

}  // namespace meshlens
