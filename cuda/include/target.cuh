// All that differs between NVRTC and a host compiler. No header is included: NVRTC has none, and
// without them the host compiles a kernel in a fraction of the time.

#ifdef __CUDACC__
#define ALWAYS_INLINE __forceinline__
#define INLINE_LAMBDA
// CUDA 13 deprecates double4 for types that CUDA 12 lacks.
#pragma nv_diag_suppress 1444
#else
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define INLINE_LAMBDA __attribute__((always_inline))
#define __device__
#define __host__
#define __forceinline__ ALWAYS_INLINE
#ifdef _WIN32
#define CPU_ENTRY __attribute__((flatten, dllexport))
// The C library has these three only in its headers.
#define __builtin_hypotf(x, y) float(__builtin_hypot(x, y))
#define __builtin_ldexpf(x, power) float(__builtin_ldexp(x, power))
#define __builtin_frexpf(x, power) float(__builtin_frexp(x, power))
#else
#define CPU_ENTRY __attribute__((flatten))
#endif
#endif

namespace meshlens {

using int32_t = int;
using int64_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned int;
using uint64_t = unsigned long long;
using uint = unsigned int;

// One argument of a kernel.
using Slot = uint64_t;

template <class A, class B>
constexpr bool IS_SAME = false;
template <class A>
constexpr bool IS_SAME<A, A> = true;
template <class T, class... Types>
constexpr bool IS_ONE_OF = (IS_SAME<T, Types> || ...);

template <bool CONDITION, class Then, class Else>
struct Choose {
    using Type = Then;
};
template <class Then, class Else>
struct Choose<false, Then, Else> {
    using Type = Else;
};

#ifdef __CUDACC__

template <class To, class From>
To bit_cast(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// For arrays that nothing writes during the launch, which lets loads overtake stores.
template <class T>
T load_constant(const T* address) {
    return __ldg(address);
}

// For what is read once, and should not push out of the cache what is read again.
template <class T>
T load_once(const T* address) {
    return __ldcs(address);
}

template <class T>
void unpack(T*& pointer, Slot slot) {
    pointer = reinterpret_cast<T*>(slot);
    __builtin_assume(__isGlobal(pointer));
}

using ::abs, ::acos, ::asin, ::atan, ::atan2, ::cbrt, ::ceil, ::copysign, ::cos, ::cosh, ::exp;
using ::exp2, ::fabs, ::floor, ::fmax, ::fmin, ::fmod, ::hypot, ::isfinite, ::isinf, ::isnan, ::log;
using ::log10, ::log2, ::pow, ::round, ::rsqrt, ::sin, ::sinh, ::sqrt, ::tan, ::tanh, ::trunc;

#else

template <class To, class From>
To bit_cast(From from) {
    To to;
    __builtin_memcpy((void*)&to, &from, sizeof to);
    return to;
}

template <class T>
T load_constant(const T* address) {
    return *address;
}

template <class T>
T load_once(const T* address) {
    return *address;
}

template <class T>
void unpack(T*& pointer, Slot slot) {
    pointer = reinterpret_cast<T*>(slot);
}

extern "C" int fflush(void* stream);
extern "C" int vprintf(const char* format, __builtin_va_list values);

// Flushed at once, so that what was printed survives a crash.
__attribute__((format(printf, 1, 2))) inline int printf(const char* format, ...) {
    __builtin_va_list values;
    __builtin_va_start(values, format);
    const int length = vprintf(format, values);
    __builtin_va_end(values);
    fflush(nullptr);
    return length;
}

// clang-format off
#define VECTORS(name, T)                                                          \
    struct name##2 { T x, y; };                                                   \
    struct name##3 { T x, y, z; };                                                \
    struct name##4 { T x, y, z, w; };                                             \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
    inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTORS(float, float) VECTORS(double, double) VECTORS(int, int) VECTORS(uint, uint32_t)
#undef VECTORS

// As in <cmath>: float stays float, and any other number is taken as double.
#define UNARY(name)                                                               \
    inline float name##f(float x) { return __builtin_##name##f(x); }              \
    inline float name(float x) { return name##f(x); }                             \
    template <class T> double name(T x) { return __builtin_##name(x); }
#define BINARY(name)                                                              \
    inline float name##f(float x, float y) { return __builtin_##name##f(x, y); }  \
    inline float name(float x, float y) { return name##f(x, y); }                 \
    template <class A, class B> double name(A x, B y) { return __builtin_##name(x, y); }
UNARY(acos) UNARY(asin) UNARY(atan) UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh) UNARY(exp)
UNARY(exp2) UNARY(fabs) UNARY(floor) UNARY(log) UNARY(log10) UNARY(log2) UNARY(round) UNARY(sin)
UNARY(sinh) UNARY(sqrt) UNARY(tan) UNARY(tanh) UNARY(trunc) UNARY(acosh) UNARY(asinh) UNARY(atanh)
UNARY(erf) UNARY(erfc) UNARY(expm1) UNARY(lgamma) UNARY(log1p) UNARY(logb) UNARY(nearbyint)
UNARY(rint) UNARY(tgamma) BINARY(fdim) BINARY(nextafter) BINARY(remainder)
BINARY(atan2) BINARY(copysign) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot) BINARY(pow)
#undef UNARY
#undef BINARY

#define BY_TYPE(T, name, builtin)                                                 \
    inline T name(fma)(T x, T y, T z) { return builtin(fma)(x, y, z); }           \
    inline T name(ldexp)(T x, int power) { return builtin(ldexp)(x, power); }     \
    inline T name(frexp)(T x, int* power) { return builtin(frexp)(x, power); }    \
    inline T name(modf)(T x, T* whole) { return builtin(modf)(x, whole); }        \
    inline long name(lround)(T x) { return builtin(lround)(x); }                  \
    inline long name(lrint)(T x) { return builtin(lrint)(x); }
#define PLAIN(name) name
#define SINGLE(name) name##f
#define BUILT_IN(name) __builtin_##name
#define BUILT_IN_SINGLE(name) __builtin_##name##f
BY_TYPE(float, SINGLE, BUILT_IN_SINGLE) BY_TYPE(float, PLAIN, BUILT_IN_SINGLE) BY_TYPE(double, PLAIN, BUILT_IN)
#undef BY_TYPE
#undef PLAIN
#undef SINGLE
#undef BUILT_IN
#undef BUILT_IN_SINGLE

inline float rsqrtf(float x) { return 1 / sqrtf(x); }
template <class T> auto rsqrt(T x) { return 1 / sqrt(x); }
inline float abs(float x) { return fabs(x); }
inline double abs(double x) { return fabs(x); }
inline int abs(int x) { return __builtin_abs(x); }
template <class T> bool isnan(T x) { return __builtin_isnan(x); }
template <class T> bool signbit(T x) { return __builtin_signbit(x); }
template <class T> bool isinf(T x) { return __builtin_isinf(x); }
template <class T> bool isfinite(T x) { return __builtin_isfinite(x); }
// clang-format on

#endif

template <class T>
void unpack(T& value, Slot slot) {
    value = bit_cast<T>(slot);
}

}  // namespace meshlens
