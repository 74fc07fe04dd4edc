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
    Watch watch_;

    In(const char* = nullptr) {}
    ALWAYS_INLINE T operator[](H handle) const {
        return watch_.admits(handle, count_, mesh_) ? load_constant(data_ + handle.id) : T{};
    }
};

template <class H, class T>
struct OptionalIn : In<H, T> {
    using In<H, T>::In;
    bool exists() const { return this->data_ != nullptr; }
};

template <class H, class T>
struct InOut {
    T* data_;

    InOut(const char* = nullptr) {}
#ifdef MESHLENS_CHECKS
    uint32_t count_;
    Watch watch_;
    Marks marks_;

    template <int USE>
    ALWAYS_INLINE T& operator[](Used<H, USE> handle) const {
        if (!watch_.admits(handle, count_, 0))
            return *reinterpret_cast<T*>(watch_.checker->report->sink);
        marks_.note<USE>(handle.id, watch_.checker->seed);
        return data_[handle.id];
    }

    ALWAYS_INLINE T& operator[](H handle) const {
        return (*this)[used_as<READS | MAY_WRITE>(handle)];
    }
#else
    ALWAYS_INLINE T& operator[](H handle) const { return data_[handle.id]; }
#endif
};

template <class H, class T>
using Out = InOut<H, T>;
template <class H, class T>
using Temp = InOut<H, T>;

template <class T, class Amount>
auto atomic_add(T& target, Amount amount) -> decltype(void(target < amount)) {
    atomic_fetch_add(&target, T(amount));
}

template <class V>
void atomic_add(V& target, IfVector<V> amount) {
    atomic_add(target.x, amount.x);
    atomic_add(target.y, amount.y);
    if constexpr (Vector<V>::SIZE > 2) atomic_add(target.z, amount.z);
    if constexpr (Vector<V>::SIZE > 3) atomic_add(target.w, amount.w);
}

}  // namespace meshlens
