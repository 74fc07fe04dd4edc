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
    // Added to one of those for a handle of the wrong mesh. The index is then that mesh's number.
    FOREIGN = 1 << 30,
};

#ifdef MESHLENS_CHECKS

constexpr bool CHECKS = true;

// Each word keeps its greatest value, and has a complement in its upper half: so what stays is the
// earliest launch, and of that the lowest seed.
struct FaultReport {
    uint64_t launch_and_pass, subject, index, limit;
    // Where writes to a bad index go.
    double sink[4];
};

__attribute__((noinline)) inline void report_fault(FaultReport* report, Slot launch, uint32_t seed,
                                                   uint32_t subject, uint32_t index,
                                                   uint32_t limit) {
    if (atomic_keep_extreme<false>(&report->launch_and_pass, launch) != launch) return;
    const uint64_t rank = uint64_t(~seed) << 32;
    atomic_keep_extreme<false>(&report->subject, rank | subject);
    atomic_keep_extreme<false>(&report->index, rank | index);
    atomic_keep_extreme<false>(&report->limit, rank | limit);
}

// One thread's first fault at its current seed.
struct Checker {
    FaultReport* report;
    Slot launch;
    uint32_t seed = 0, subject = NO_SUBJECT, index = 0, limit = 0;

    ALWAYS_INLINE void begin(uint32_t next) { seed = next, subject = NO_SUBJECT; }

    // `rank` orders the threads that may report.
    ALWAYS_INLINE void end(uint32_t rank) const {
        if (subject != NO_SUBJECT) report_fault(report, launch, rank, subject, index, limit);
    }
};

struct Watch {
    Checker* checker;
    uint32_t subject;

    ALWAYS_INLINE Watch about(uint32_t other) const { return {checker, other}; }

    ALWAYS_INLINE bool admits(uint32_t index, uint32_t limit) const {
        if (index >= limit && checker->subject == NO_SUBJECT) {
            checker->subject = subject, checker->index = index, checker->limit = limit;
        }
        return index < limit;
    }

    template <class H>
    ALWAYS_INLINE bool admits(H handle, uint32_t limit, uint32_t mesh) const {
        if (handle.mesh_ == mesh || !handle.is_valid()) return admits(handle.id, limit);
        if (checker->subject == NO_SUBJECT) {
            checker->subject = subject | FOREIGN, checker->index = handle.mesh_,
            checker->limit = mesh;
        }
        return false;
    }
};

#else

constexpr bool CHECKS = false;

struct Watch {
    ALWAYS_INLINE Watch about(uint32_t) const { return {}; }
    ALWAYS_INLINE bool admits(uint32_t, uint32_t) const { return true; }
    template <class H>
    ALWAYS_INLINE bool admits(H, uint32_t, uint32_t) const {
        return true;
    }
};

#endif

}  // namespace meshlens
