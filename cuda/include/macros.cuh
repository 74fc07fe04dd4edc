// Macro properties: arrays that belong to the whole mesh, and are written only by atomics.
//
// `Macro<T, I, J> name;` is rewritten into MACRO_RULES(name) and a MacroPart, so that the
// compiler's complaints can name the property. What only a run can show is noted in registers,
// without a branch, and reported when the thread ends.

// clang-format off
#define MACRO_RULE(name, rule, complaint)                                            \
    template <bool HOLDS> static void rule() {                                       \
        static_assert(HOLDS, "macro property " #name " " complaint);                 \
    }
#define MACRO_RULES(name, T, WRITABLE)                                               \
    struct name##_rules_ {                                                           \
        using Value = T;                                                             \
        static constexpr bool IS_WRITABLE = WRITABLE;                                \
        MACRO_RULE(name, has_dimension, "is given too many indices")                 \
        MACRO_RULE(name, is_entry, "is given too few indices")                       \
        MACRO_RULE(name, is_writable, "is read-only")                                \
        MACRO_RULE(name, is_assignable, "cannot be assigned to: use exchange(x)"     \
                                        ", or assign it in a ONCE")                  \
        MACRO_RULE(name, has_arithmetic, "holds " #T ", but +=, -=, min and max "    \
                                         "need int, uint32_t, uint64_t, float or double") \
        MACRO_RULE(name, has_steps, "holds " #T ", but ++ and -- need uint32_t")     \
        MACRO_RULE(name, has_cas, "holds " #T ", but CAS needs int, uint32_t, "      \
                                  "uint64_t or uint16_t")                            \
        MACRO_RULE(name, has_exchange, "holds " #T ", but exchange needs 32 or 64 bits") \
    };
// clang-format on

namespace meshlens {

// Where a pass's += go.
enum class Gathering { NONE, IN_TALLY, IN_REGISTER };

// What one thread knows of one property during one pass.
template <class T>
struct MacroState {
    static constexpr uint32_t READ = 1, WRITTEN = 2;

    T* entries;
    Gathering gathering;
    T* tally;
    T own_sum = {};
    uint32_t usage = 0;
    bool has_strayed = false;
    uint32_t stray_index = 0, stray_line = 0;
    // Its place among the declared properties.
    uint32_t number = 0;
    Tracer tracer;
};

// As `trace.rs` reads it.
enum MacroUse : uint32_t { MACRO_READ, MACRO_ADDED, MACRO_CHANGED };

// A property, or what is left of it after some indices.
template <class Rules, uint32_t... SIZES>
struct MacroPart {
    using T = typename Rules::Value;
    static constexpr uint32_t ENTRIES = (1u * ... * SIZES);

    MacroState<T>* state_;
    uint32_t offset_;
    // Where it was indexed.
    Line line_;

    MacroPart(MacroState<T>* state = nullptr, uint32_t offset = 0, Line line = Line(0))
        : state_(state), offset_(offset), line_(line) {}
    MacroPart(const MacroPart&) = default;

    ALWAYS_INLINE auto operator[](Located<int64_t> index) const {
        Rules::template has_dimension<(sizeof...(SIZES) > 0)>();
        if constexpr (sizeof...(SIZES) > 0) {
            return narrowed<SIZES...>(value_of(index), line_of(index));
        } else {
            return *this;
        }
    }

    ALWAYS_INLINE operator T() const {
        Rules::template is_entry<sizeof...(SIZES) == 0>();
        state_->usage |= MacroState<T>::READ;
        trace(MACRO_READ, line_, state_->entries + offset_);
        return state_->entries[offset_];
    }

    ALWAYS_INLINE void operator+=(Located<T> amount) const {
        add(value_of(amount), line_of(amount));
    }

    ALWAYS_INLINE void operator-=(Located<T> given) const {
        T amount = value_of(given);
        if constexpr (allows_arithmetic()) amount = wrapping_negate(amount);
        add(amount, line_of(given));
    }

    ALWAYS_INLINE T operator++() const { return step(1) + 1; }
    ALWAYS_INLINE T operator--() const { return step(-1) - 1; }
    ALWAYS_INLINE T operator++(int) const { return step(1); }
    ALWAYS_INLINE T operator--(int) const { return step(-1); }

    // These two give the new value.
    ALWAYS_INLINE T min(T value, Line line = CALLERS_LINE) const {
        return keep_extreme<true>(value, line);
    }
    ALWAYS_INLINE T max(T value, Line line = CALLERS_LINE) const {
        return keep_extreme<false>(value, line);
    }

    ALWAYS_INLINE T CAS(T compare, T value, Line line = CALLERS_LINE) const {
        constexpr bool FITS = IS_ONE_OF<T, int, uint32_t, uint64_t, uint16_t>;
        Rules::template has_cas<FITS>();
        if constexpr (FITS) value = atomic_compare_swap(changed(line), compare, value);
        return value;
    }

    ALWAYS_INLINE T exchange(T value, Line line = CALLERS_LINE) const {
        Rules::template has_exchange<(sizeof(T) >= 4)>();
        if constexpr (sizeof(T) >= 4) value = atomic_exchange(changed(line), value);
        return value;
    }

    void operator=(T) const { Rules::template is_assignable<sizeof(T) == 0>(); }
    void operator=(const MacroPart&) const { Rules::template is_assignable<sizeof(T) == 0>(); }

protected:
    static constexpr bool allows_arithmetic() {
        return IS_ONE_OF<T, int, uint32_t, uint64_t, float, double>;
    }

    ALWAYS_INLINE void add(T amount, Line line) const {
        if constexpr (allows_arithmetic()) {
            T* entry = written();
            trace(MACRO_ADDED, line, &amount);
            if (state_->gathering == Gathering::IN_REGISTER) {
                state_->own_sum = wrapping_add(state_->own_sum, amount);
            } else if (state_->gathering == Gathering::IN_TALLY) {
                add_to_tally(state_->tally + offset_, amount);
            } else {
                atomic_fetch_add(entry, amount);
            }
        }
        Rules::template has_arithmetic<allows_arithmetic()>();
    }

    ALWAYS_INLINE void trace(MacroUse use, Line line, const T* value) const {
        state_->tracer.note(Traced::MACRO, line.number, state_->number, offset_, use, value,
                            sizeof(T), use == MACRO_CHANGED ? value : nullptr);
    }

    // For any change but an addition, which may not reach the entry before the pass ends.
    ALWAYS_INLINE T* changed(Line line) const {
        trace(MACRO_CHANGED, line, state_->entries + offset_);
        return written();
    }

    // A stray index is replaced by zero: the run is going to fail, but touches nothing else.
    template <uint32_t SIZE, uint32_t... REST>
    ALWAYS_INLINE MacroPart<Rules, REST...> narrowed(int64_t index, Line line) const {
        const bool strays = uint64_t(index) >= SIZE;
        state_->stray_index = state_->has_strayed ? state_->stray_index : uint32_t(index);
        state_->stray_line = state_->has_strayed ? state_->stray_line : line.number;
        state_->has_strayed |= strays;
        return {state_, offset_ + (strays ? 0 : uint32_t(index)) * (ENTRIES / SIZE), line};
    }

    ALWAYS_INLINE T* written() const {
        Rules::template is_entry<sizeof...(SIZES) == 0>();
        Rules::template is_writable<Rules::IS_WRITABLE>();
        state_->usage |= MacroState<T>::WRITTEN;
        return state_->entries + offset_;
    }

    ALWAYS_INLINE T step(int by) const {
        Rules::template has_steps<IS_SAME<T, uint32_t>>();
        if constexpr (IS_SAME<T, uint32_t>) return atomic_fetch_add(changed(line_), T(by));
        return {};
    }

    template <bool LEAST>
    ALWAYS_INLINE T keep_extreme(T value, Line line) const {
        Rules::template has_arithmetic<allows_arithmetic()>();
        if constexpr (allows_arithmetic()) value = atomic_keep_extreme<LEAST>(changed(line), value);
        return value;
    }

    // On the CPU a tally belongs to one thread.
    static ALWAYS_INLINE void add_to_tally(T* entry, T amount) {
#ifdef __CUDACC__
        atomic_fetch_add(entry, amount);
#else
        *entry = wrapping_add(*entry, amount);
#endif
    }
};

}  // namespace meshlens
