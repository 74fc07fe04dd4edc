// What a kernel file declares. The name in braces is read by meshlens, not by the compiler.

#define JOIN_SEAMS static_assert(true, "only meshlens reads this")

namespace meshlens {

template <class T>
using Param = T;

#ifdef __CUDACC__
// CUDA has no single read-only load for these shapes.
template <class V>
IfVector<V> load_components(const V* address) {
    V v = {__ldg(&address->x), __ldg(&address->y), __ldg(&address->z)};
    if constexpr (Vector<V>::SIZE > 3) v.w = __ldg(&address->w);
    return v;
}
inline float3 load_constant(const float3* address) { return load_components(address); }
inline int3 load_constant(const int3* address) { return load_components(address); }
inline uint3 load_constant(const uint3* address) { return load_components(address); }
inline double3 load_constant(const double3* address) { return load_components(address); }
inline double4 load_constant(const double4* address) { return load_components(address); }
#endif

template <class H, class T>
struct In {
    const T* data_;
    uint32_t count_, mesh_ = 0;
    IndexCheck check_;

    In(const char* = nullptr) {}
    // An array or a matrix is not copied, as often only one entry of it is wanted.
    using Value = typename Choose<HAS_ENTRIES<T>, const T&, T>::Type;
    ALWAYS_INLINE Value operator[](Located<H> index) const {
        const H handle = value_of(index);
        const bool is_there = check_.at(line_of(index)).admits(handle, count_, mesh_);
        if (is_there)
            check_.trace(Traced::ATTRIBUTE, handle.id, READS, data_ + handle.id, sizeof(T));
        if constexpr (HAS_ENTRIES<T>) {
            return *(is_there ? data_ + handle.id : check_.template sink<T>());
        } else {
            return is_there ? load_constant(data_ + handle.id) : T{};
        }
    }

#ifdef MESHLENS_CHECKS
    template <int USE>
    ALWAYS_INLINE Value operator[](Used<H, USE> used) const {
        return (*this)[Located<H>(H(used), used.line)];
    }
#endif
};

template <class H, class T>
struct OptionalIn : In<H, T> {
    using In<H, T>::In;
    bool exists() const { return this->data_ != nullptr; }
};

template <class H, class T>
struct InOut {
    static_assert(__is_trivially_copyable(T) && sizeof(T) <= LARGEST_VALUE && alignof(T) <= 16,
                  "a Temp holds a plain struct of up to 4096 bytes");
    T* data_;

    InOut(const char* = nullptr) {}
#ifdef MESHLENS_CHECKS
    uint32_t count_;
    IndexCheck check_;
    Marks marks_;

    template <int USE>
    ALWAYS_INLINE T& operator[](Used<H, USE> used) const {
        if (!check_.at(used.line).admits(used, count_, 0)) return *check_.template sink<T>();
        T* value = data_ + used.id;
        marks_.note<USE>(used.id, *check_.checker);
        check_.trace(Traced::ATTRIBUTE, used.id, USE, value, sizeof(T), value);
        return *value;
    }

    ALWAYS_INLINE T& operator[](Located<H> index) const {
        return (*this)[Used<H, READS | MAY_WRITE>{index.value, index.line}];
    }
#else
    ALWAYS_INLINE T& operator[](H handle) const { return data_[handle.id]; }
#endif
};

template <class H, class T>
using Out = InOut<H, T>;
template <class H, class T>
using Temp = InOut<H, T>;

// Calls `update` on each number of `target`, with the same one of `value`.
template <class T, class Value, class Update>
ALWAYS_INLINE auto update_each(T& target, Value value, Update update)
    -> decltype(void(target < value)) {
    update(&target, T(value));
}

template <class V, class Update>
ALWAYS_INLINE void update_each(V& target, IfVector<V> value, Update update) {
    update(&target.x, value.x), update(&target.y, value.y);
    if constexpr (Vector<V>::SIZE > 2) update(&target.z, value.z);
    if constexpr (Vector<V>::SIZE > 3) update(&target.w, value.w);
}

template <class A, class Update>
ALWAYS_INLINE void update_each(A& target, const IfEntries<A>& value, Update update) {
    for (int i = 0; i < Entries<A>::COUNT; ++i) update(&target.values[i], value.values[i]);
}

// The default type lets the value be written in braces.
template <class T, class Value = T>
ALWAYS_INLINE void atomic_add(T& target, Value amount) {
    update_each(target, amount, [](auto* at, auto own) { atomic_fetch_add(at, own); });
}

template <class T, class Value = T>
ALWAYS_INLINE void atomic_min(T& target, Value value) {
    update_each(target, value, [](auto* at, auto own) { atomic_keep_extreme<true>(at, own); });
}

template <class T, class Value = T>
ALWAYS_INLINE void atomic_max(T& target, Value value) {
    update_each(target, value, [](auto* at, auto own) { atomic_keep_extreme<false>(at, own); });
}

}  // namespace meshlens
