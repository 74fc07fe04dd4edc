// Relaxed atomics with one meaning on both back ends. Those that write give the old value.

namespace meshlens {

template <class T>
constexpr bool IS_FLOAT = IS_ONE_OF<T, float, double>;
template <class T>
using UnsignedBits = typename Choose<sizeof(T) == 8, uint64_t, uint32_t>::Type;
template <class T>
using SignedBits = typename Choose<sizeof(T) == 8, int64_t, int32_t>::Type;

#ifdef __CUDACC__

template <class T>
T atomic_load(const T* address) {
    return *const_cast<const volatile T*>(address);
}

template <class T>
T atomic_fetch_add(T* address, T value) {
    return atomicAdd(address, value);
}

template <class T>
T atomic_fetch_or(T* address, T value) {
    return atomicOr(address, value);
}

template <class T>
T atomic_compare_swap(T* address, T expected, T value) {
    return atomicCAS(address, expected, value);
}

#if __CUDA_ARCH__ < 700
// Pascal swaps only whole words.
inline uint16_t atomic_compare_swap(uint16_t* address, uint16_t expected, uint16_t value) {
    const uint32_t shift = reinterpret_cast<uint64_t>(address) % 4 * 8;
    uint32_t* word = reinterpret_cast<uint32_t*>(address - shift / 16);
    uint32_t seen = atomic_load(word);
    while (uint16_t(seen >> shift) == expected) {
        const uint32_t before = seen;
        seen = atomicCAS(word, before, before ^ uint32_t(expected ^ value) << shift);
        if (seen == before) break;
    }
    return seen >> shift;
}
#endif

template <class T>
T atomic_exchange(T* address, T value) {
    using Bits = UnsignedBits<T>;
    return bit_cast<T>(atomicExch(reinterpret_cast<Bits*>(address), bit_cast<Bits>(value)));
}

// The hardware compares only integers. Floats rise with their bits while positive, and fall with
// them while negative.
template <bool LEAST, class T>
T atomic_fetch_extreme(T* address, T value) {
    if constexpr (!IS_FLOAT<T>) {
        return LEAST ? atomicMin(address, value) : atomicMax(address, value);
    } else if (const auto bits = bit_cast<SignedBits<T>>(value); bits >= 0) {
        auto* place = reinterpret_cast<SignedBits<T>*>(address);
        return bit_cast<T>(atomic_fetch_extreme<LEAST>(place, bits));
    } else {
        auto* place = reinterpret_cast<UnsignedBits<T>*>(address);
        return bit_cast<T>(atomic_fetch_extreme<!LEAST>(place, UnsignedBits<T>(bits)));
    }
}

#else

template <class T>
T atomic_load(const T* address) {
    T value;
    __atomic_load(address, &value, __ATOMIC_RELAXED);
    return value;
}

template <class T, class Change>
T atomic_update(T* address, Change change) {
    T seen = atomic_load(address), wanted;
    do {
        wanted = change(seen);
    } while (!__atomic_compare_exchange(address, &seen, &wanted, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED));
    return seen;
}

template <class T>
T atomic_fetch_add(T* address, T value) {
    if constexpr (IS_FLOAT<T>) {
        return atomic_update(address, [=](T seen) { return seen + value; });
    } else {
        return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
    }
}

template <class T>
T atomic_fetch_or(T* address, T value) {
    return __atomic_fetch_or(address, value, __ATOMIC_RELAXED);
}

template <class T>
T atomic_compare_swap(T* address, T expected, T value) {
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return expected;
}

template <class T>
T atomic_exchange(T* address, T value) {
    using Bits = UnsignedBits<T>;
    Bits* place = reinterpret_cast<Bits*>(address);
    return bit_cast<T>(__atomic_exchange_n(place, bit_cast<Bits>(value), __ATOMIC_RELAXED));
}

template <bool LEAST, class T>
T atomic_fetch_extreme(T* address, T value) {
    return atomic_update(address,
                         [=](T seen) { return LEAST ? min(seen, value) : max(seen, value); });
}

#endif

// Keeps the lesser or the greater, and gives the new value. Most values change nothing, and cost
// only a load. A NaN is one of those.
template <bool LEAST, class T>
T atomic_keep_extreme(T* address, T value) {
    T seen = atomic_load(address);
    if (!(LEAST ? value < seen : value > seen)) return seen;
    seen = atomic_fetch_extreme<LEAST>(address, value);
    return LEAST ? min(seen, value) : max(seen, value);
}

// Signed overflow is undefined, so integers wrap by way of unsigned.
template <class T>
T wrapping_add(T a, T b) {
    if constexpr (IS_FLOAT<T>) return a + b;
    return T(UnsignedBits<T>(a) + UnsignedBits<T>(b));
}

template <class T>
T wrapping_negate(T a) {
    if constexpr (IS_FLOAT<T>) return -a;
    return T(0 - UnsignedBits<T>(a));
}

}  // namespace meshlens
