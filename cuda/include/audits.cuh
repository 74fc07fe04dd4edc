// Checks of what the passes did to an attribute: who touched each element, and what it holds.

namespace meshlens {

// What `x[h]` is about to do, as far as the text around it shows. `uses.rs` puts `used_as` there.
[[maybe_unused]] constexpr int READS = 1, WRITES = 2, MAY_WRITE = 4, ATOMIC = 8;

#ifdef MESHLENS_CHECKS

template <class H, int USE>
struct Used : H {
    Line line;
};

template <int USE, int LINE, int DOMAIN>
ALWAYS_INLINE Used<Handle<DOMAIN>, USE> used_as(Handle<DOMAIN> handle) {
    return {handle, Line(LINE)};
}

// For a plain array that has an attribute's name, and for what converts to a handle.
template <int, int, class Index>
constexpr Index used_as(Index index) {
    return index;
}

// The seeds that read and wrote one element in one pass: none, one (plus 1), or several.
struct Touches {
    static constexpr uint32_t NONE = 0, SEVERAL = ~0u;
    uint32_t reader, writer;
    // The last line of the file that wrote it.
    uint32_t line;

    static ALWAYS_INLINE void add(uint32_t* seeds, uint32_t seed) {
        uint32_t seen = atomic_load(seeds);
        if (seen == NONE) seen = atomic_compare_swap(seeds, NONE, seed + 1);
        if (seen != NONE && seen != seed + 1 && seen != SEVERAL) atomic_exchange(seeds, SEVERAL);
    }
};

// Each is null where nothing can go wrong.
struct Marks {
    uint8_t* written = nullptr;
    Touches* touches = nullptr;

    template <int USE>
    ALWAYS_INLINE void note(uint32_t element, const Checker& checker) const {
        if (written && USE != READS) written[element] = 1;
        if (touches && (USE & READS)) Touches::add(&touches[element].reader, checker.seed);
        if (touches && (USE & WRITES)) {
            Touches::add(&touches[element].writer, checker.seed);
            atomic_keep_extreme<false>(&touches[element].line, checker.line);
        }
    }
};

// After a pass: did one seed read what another wrote?
ALWAYS_INLINE void audit_touches(Checker& checker, const Slot* own, uint32_t element) {
    Touches* all;
    unpack(all, own[0]);
    const auto [reader, writer, line] = all[element];
    all[element] = {};
    if (reader && writer && (reader != writer || reader == Touches::SEVERAL)) {
        report_fault(checker.report, checker.launch, element, RACE_ON + own[1], 0, 0, line);
    }
}

// A count of elements, and the complement of the lowest.
struct Census {
    uint32_t count = 0, lowest = 0;

    ALWAYS_INLINE void add(bool holds, uint32_t element) {
        count += holds, lowest = max(lowest, holds ? ~element : 0);
    }

    ALWAYS_INLINE void merge_into(Census* total) const {
        if (count == 0) return;
        atomic_fetch_add(&total->count, count);
        atomic_keep_extreme<false>(&total->lowest, lowest);
    }
};

// After the run: counts what nothing wrote, making it NaN, and the other NaN.
struct Inspection {
    // As `checks.rs` fills a stage's own slots.
    enum { VALUES, WRITTEN, SCALAR, COMPONENTS, TOTALS };

    const Slot* own;
    Census unwritten, nan;

    template <class T>
    ALWAYS_INLINE bool has_nan(uint32_t element, bool is_written) const {
        T* values;
        unpack(values, own[VALUES]);
        bool found = false;
        for (Slot i = element * own[COMPONENTS]; i < (element + 1) * own[COMPONENTS]; ++i) {
            if (is_written) {
                found |= values[i] != values[i];
            } else {
                values[i] = NAN;
            }
        }
        return found;
    }

    ALWAYS_INLINE void inspect(uint32_t element) {
        const auto* written = reinterpret_cast<const uint8_t*>(own[WRITTEN]);
        const bool is_written = !written || written[element];
        unwritten.add(!is_written, element);
        if (own[SCALAR] == 0) nan.add(has_nan<float>(element, is_written), element);
        if (own[SCALAR] == 1) nan.add(has_nan<double>(element, is_written), element);
    }

    ALWAYS_INLINE void close() const {
        Census* totals;
        unpack(totals, own[TOTALS]);
        unwritten.merge_into(totals);
        nan.merge_into(totals + 1);
    }
};

#endif

}  // namespace meshlens
