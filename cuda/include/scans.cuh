// The stages of a SCAN pass around the scan primitive. Each is called with the pass's lambdas.

namespace meshlens {

// What a lambda is given: it may take a number, or a handle where the segments define one.
template <class H>
struct ScanIndex {
    uint32_t id;

    operator uint32_t() const { return id; }
    operator H() const { return {id}; }
};
using NoHandle = Handle<-1>;

template <class F, class... Arguments>
constexpr auto accepts(int, F* f, Arguments*... arguments) -> decltype((*f)(*arguments...), true) {
    return true;
}
constexpr bool accepts(long, const void*, const void* = 0, const void* = 0, const void* = 0,
                       const void* = 0) {
    return false;
}
template <class F, class... Arguments>
constexpr bool ACCEPTS = accepts(0, static_cast<F*>(nullptr), static_cast<Arguments*>(nullptr)...);

// The chosen segments, laid end to end in scratch memory. Filled by generated code.
struct ScanScratch {
    void* values;
    // A byte for each value, where there is a condition.
    uint8_t* accepted;
    Runs packed;
    // Where only some are chosen, each one's number, and the offsets of all.
    const uint32_t* numbers;
    const uint32_t* sources;
};

template <class SegmentHandle, class ElementHandle, bool IS_SUBSET>
struct ScanStages {
    using Segment = ScanIndex<SegmentHandle>;
    using Global = ScanIndex<ElementHandle>;

    struct Place {
        Segment segment;
        uint32_t local;
        Global global;
    };

    const ScanScratch scratch;
    uint32_t last_run = ~0u;

    // The compiler drops the search where no lambda needs its answer.
    ALWAYS_INLINE Place place_of(uint32_t index) {
        const Runs& packed = scratch.packed;
        last_run = packed.holding(index, last_run == ~0u ? packed.guess(index) : last_run);
        const uint32_t local = index - packed.start(last_run);
        if constexpr (!IS_SUBSET) return {{last_run}, local, {index}};
        const uint32_t segment = load_constant(scratch.numbers + last_run);
        return {{segment}, local, {load_constant(scratch.sources + segment) + local}};
    }

    // Gives float, double, int or uint32_t; smaller integers become int.
    template <class Fetch>
    static ALWAYS_INLINE auto value_at(Fetch& fetch, Place at) {
        if constexpr (ACCEPTS<Fetch, Segment, uint32_t, Global>) {
            return +fetch(at.segment, at.local, at.global);
        } else {
            static_assert(ACCEPTS<Fetch, Global>,
                          "the fetch of a SCAN takes (segment, local, global) or (global)");
            return +fetch(at.global);
        }
    }

    template <class Condition>
    static ALWAYS_INLINE bool holds(Condition& condition, Place at) {
        if constexpr (ACCEPTS<Condition, Segment, uint32_t, Global>) {
            return condition(at.segment, at.local, at.global);
        } else {
            static_assert(ACCEPTS<Condition, Segment>,
                          "the condition of a SCAN takes (segment, local, global) or (segment)");
            return condition(at.segment);
        }
    }

    // Tells the host the type to scan.
    template <class Fetch, class... Others>
    ALWAYS_INLINE void describe(uint32_t, Fetch fetch, Others...) {
        using T = decltype(value_at(fetch, Place{}));
        static_assert(IS_ONE_OF<T, float, double, int, uint32_t>,
                      "the fetch of a SCAN must give float, double, int or uint32_t");
        *static_cast<uint32_t*>(scratch.values) = TYPE_CODE<T>;
    }

    template <class Fetch, class Write, class... Condition>
    ALWAYS_INLINE void fetch(uint32_t index, Slot identity, Fetch fetch, Write,
                             Condition... condition) {
        const Place at = place_of(index);
        using T = decltype(value_at(fetch, at));
        const bool is_accepted = (holds(condition, at) && ...);
        if constexpr (sizeof...(condition) > 0) scratch.accepted[index] = is_accepted;
        static_cast<T*>(scratch.values)[index] =
            is_accepted ? value_at(fetch, at) : bit_cast<T>(identity);
    }

    // The condition is not asked again: what it read may have been overwritten.
    template <class Fetch, class Write, class... Condition>
    ALWAYS_INLINE void write(uint32_t index, Fetch fetch, Write write, Condition...) {
        if (sizeof...(Condition) > 0 && !scratch.accepted[index]) return;
        const Place at = place_of(index);
        using T = decltype(value_at(fetch, at));
        const T value = load_constant(static_cast<const T*>(scratch.values) + index);
        if constexpr (ACCEPTS<Write, Segment, uint32_t, Global, T>) {
            write(at.segment, at.local, at.global, value);
        } else {
            static_assert(ACCEPTS<Write, Global, T>,
                          "the write of a SCAN takes (global, value) or (segment, local, global, "
                          "value)");
            write(at.global, value);
        }
    }
};

}  // namespace meshlens
