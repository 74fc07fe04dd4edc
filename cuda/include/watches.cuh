// WATCH(name, value): keeping a local for the element of its pass. Only the compiler knows the
// value's type, so the kernel tells the host when it runs.

namespace meshlens {

// Integers become double, so that an element which is never reached can be NaN.
template <class T>
ALWAYS_INLINE auto watchable(T value) -> decltype(double(value)) {
    return double(value);
}
ALWAYS_INLINE float watchable(float value) { return value; }

template <int DOMAIN>
ALWAYS_INLINE double watchable(Handle<DOMAIN> handle) {
    return handle.is_valid() ? double(handle.id) : -1;
}

template <class V, class T = ScalarOf<V>>
ALWAYS_INLINE auto watchable(V vector) {
    return cast<typename VectorOf<decltype(watchable(T{})), Vector<V>::SIZE>::Type>(vector);
}

template <class T, int N>
ALWAYS_INLINE auto watchable(const Array<T, N>& array) {
    Array<decltype(watchable(T{})), N> wide;
    for (int i = 0; i < N; ++i) wide.values[i] = watchable(array.values[i]);
    return wide;
}

template <class T, int N>
ALWAYS_INLINE Matrix<T, N> watchable(const Matrix<T, N>& matrix) {
    return matrix;
}

// BYTES is the room that the host has given each element.
template <uint32_t BYTES>
struct Watched {
    void* values;
    // One more than the greatest type code so far, and the complement of the least.
    uint32_t* types;
    uint32_t element, number;
    Tracer tracer;

    template <class Given>
    ALWAYS_INLINE void keep(int line, const Given& given) const {
        const auto value = watchable(given);
        using T = decltype(watchable(given));
        static_assert(sizeof(T) <= BYTES, "WATCH takes up to 16 numbers");
        static_cast<T*>(values)[element] = value;
        atomic_keep_extreme<false>(types + 2 * number, TYPE_CODE<T> + 1);
        atomic_keep_extreme<false>(types + 2 * number + 1, ~TYPE_CODE<T>);
        tracer.note(Traced::WATCHED, line, number, element, TYPE_CODE<T>, &value, sizeof value);
    }
};

}  // namespace meshlens
