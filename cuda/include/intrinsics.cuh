// CUDA's intrinsics, and the rest of its maths, for a host compiler. Those that trade accuracy for
// speed on the GPU are the exact functions here.

#ifndef __CUDACC__

namespace meshlens {

// clang-format off
#define FAST(name) inline float __##name##f(float x) { return name##f(x); }
inline float exp10f(float x) { return powf(10, x); }
FAST(cos) FAST(exp) FAST(exp10) FAST(log) FAST(log10) FAST(log2) FAST(sin) FAST(tan) FAST(tanh)
#undef FAST
inline float __powf(float x, float y) { return powf(x, y); }
inline float __fdividef(float x, float y) { return x / y; }
inline float fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return x > 0 ? x < 1 ? x : 1 : 0; }
inline float __frsqrt_rn(float x) { return 1 / sqrt(double(x)); }
inline float sinpif(float x) { return sin(3.14159265358979323846 * fmodf(x, 2)); }
inline float cospif(float x) { return cos(3.14159265358979323846 * fmodf(x, 2)); }
inline float norm3df(float x, float y, float z) { return hypot(hypot(double(x), y), z); }
inline float rnorm3df(float x, float y, float z) { return 1 / norm3df(x, y, z); }
inline float rcbrtf(float x) { return 1 / cbrt(double(x)); }
inline float rhypotf(float x, float y) { return 1 / hypot(double(x), double(y)); }
inline void sincosf(float x, float* sine, float* cosine) { *sine = sin(x), *cosine = cos(x); }
inline void sincos(double x, double* sine, double* cosine) { *sine = sin(x), *cosine = cos(x); }
inline void __sincosf(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }

#define TO_NEAREST(letter, T)                                                                     \
    inline T __##letter##add_rn(T x, T y) { return x + y; }                                       \
    inline T __##letter##sub_rn(T x, T y) { return x - y; }                                       \
    inline T __##letter##mul_rn(T x, T y) { return x * y; }                                       \
    inline T __##letter##div_rn(T x, T y) { return x / y; }                                       \
    inline T __##letter##rcp_rn(T x) { return 1 / x; }                                            \
    inline T __##letter##sqrt_rn(T x) { return sqrt(x); }
TO_NEAREST(f, float) TO_NEAREST(d, double)
#undef TO_NEAREST
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

inline int __float_as_int(float x) { return bit_cast<int>(x); }
inline uint32_t __float_as_uint(float x) { return bit_cast<uint32_t>(x); }
inline float __int_as_float(int x) { return bit_cast<float>(x); }
inline float __uint_as_float(uint32_t x) { return bit_cast<float>(x); }
inline int64_t __double_as_longlong(double x) { return bit_cast<int64_t>(x); }
inline double __longlong_as_double(int64_t x) { return bit_cast<double>(x); }
inline float __int2float_rn(int x) { return x; }
inline float __uint2float_rn(uint32_t x) { return x; }
inline float __double2float_rn(double x) { return x; }

// The GPU's conversions saturate, and make 0 of a float that is NaN.
#define TO_INTEGER(mode, rounded)                                                                 \
    inline int __float2int_##mode(float x) {                                                      \
        return x == x ? fmin(fmax(double(rounded(x)), -2147483648.0), 2147483647.0) : 0;          \
    }                                                                                             \
    inline uint32_t __float2uint_##mode(float x) {                                                \
        return fmin(fmax(double(rounded(x)), 0.0), 4294967295.0);                                 \
    }
TO_INTEGER(rn, rint) TO_INTEGER(rz, trunc) TO_INTEGER(ru, ceil) TO_INTEGER(rd, floor)
#undef TO_INTEGER

inline int __popc(uint32_t x) { return __builtin_popcount(x); }
inline int __popcll(uint64_t x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(int64_t x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(int64_t x) { return __builtin_ffsll(x); }
inline int __mulhi(int x, int y) { return int64_t(x) * y >> 32; }
inline uint32_t __umulhi(uint32_t x, uint32_t y) { return uint64_t(x) * y >> 32; }
inline uint32_t __sad(int x, int y, uint32_t z) { return (x < y ? uint32_t(y) - x : uint32_t(x) - y) + z; }
inline uint32_t __usad(uint32_t x, uint32_t y, uint32_t z) { return (x < y ? y - x : x - y) + z; }
inline uint32_t __umul24(uint32_t x, uint32_t y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int __mul24(int x, int y) { return int64_t(int(uint32_t(x) << 8) >> 8) * (int(uint32_t(y) << 8) >> 8); }
template <class T> T __ldg(const T* address) { return *address; }
// clang-format on

inline uint64_t __brevll(uint64_t x) {
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(x);
}

inline uint32_t __brev(uint32_t x) { return __brevll(x) >> 32; }

inline uint64_t __umul64hi(uint64_t x, uint64_t y) {
    const uint64_t a = x >> 32, b = uint32_t(x), c = y >> 32, d = uint32_t(y);
    const uint64_t middle = a * d + (b * d >> 32);
    return a * c + (middle >> 32) + ((b * c + uint32_t(middle)) >> 32);
}

}  // namespace meshlens

#endif
