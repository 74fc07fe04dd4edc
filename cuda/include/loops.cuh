// REPEAT, UNTIL and ONCE.
//
// The host queues many turns of a loop without waiting. The UNTIL of each counts it, and may end
// the loop. The passes of the turns that follow then return at once.

namespace meshlens {

// As `loops.rs` reads it. It is followed by the condition's values in the latest turns.
struct LoopState {
    static constexpr uint32_t RUNNING = 0, MET = 1, EXHAUSTED = 2, FAULTY = 3, REMEMBERED = 1024;
    uint32_t turn, status;

    ALWAYS_INLINE double* values(uint32_t count) {
        return reinterpret_cast<double*>(this + 1) + turn % REMEMBERED * count;
    }

    ALWAYS_INLINE void end_turn(bool is_met, bool is_faulty, uint32_t most) {
        ++turn;
        status = is_faulty ? FAULTY : is_met ? MET : turn >= most ? EXHAUSTED : RUNNING;
    }
};

// For a pass that does not change the state.
ALWAYS_INLINE LoopState load_state(const LoopState* state) {
    return bit_cast<LoopState>(load_constant(reinterpret_cast<const uint64_t*>(state)));
}

// A macro property as the only thread of a ONCE sees it.
template <class Part>
struct Assignable : Part {
    using T = typename Part::T;

    Assignable(const Part& part) : Part(part) {}
    Assignable(const Assignable&) = default;

    ALWAYS_INLINE auto operator[](Located<int64_t> index) const {
        return Assignable<decltype(Part::operator[](index))>(Part::operator[](index));
    }

    ALWAYS_INLINE T operator=(T value) const { return *this->changed(this->line_) = value; }
    ALWAYS_INLINE T operator=(const Assignable& other) const { return *this = T(other); }
    ALWAYS_INLINE void operator*=(T factor) const { *this = T(*this) * factor; }
    ALWAYS_INLINE void operator/=(T divisor) const { *this = T(*this) / divisor; }
};

template <class Part>
ALWAYS_INLINE Assignable<Part> assignable(const Part& part) {
    return part;
}

}  // namespace meshlens
