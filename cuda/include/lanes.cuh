// Working on four boxes or triangles at once. A CPU holds four numbers in one register. A GPU
// thread takes four boxes one after another, and only one triangle at a time.

namespace meshlens::bvh {

#ifdef __CUDACC__

using Quad = float4;
using Wide = float;
using Wide3 = float3;
constexpr uint32_t WIDTH = 1;

ALWAYS_INLINE Quad quad(const float4* address) { return __ldg(address); }
ALWAYS_INLINE Quad quad(float x) { return {x, x, x, x}; }
ALWAYS_INLINE Wide wide(float x) { return x; }
ALWAYS_INLINE float lane(Wide x, int) { return x; }
template <class V>
ALWAYS_INLINE ScalarOf<V> lane(V v, int i) {
    return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w;
}

ALWAYS_INLINE void set_lane(Quad& v, int i, float x) {
    v = {i == 0 ? x : v.x, i == 1 ? x : v.y, i == 2 ? x : v.z, i == 3 ? x : v.w};
}

// Both give `b` if `a` is NaN.
ALWAYS_INLINE Wide least(Wide a, Wide b) { return fminf(a, b); }
ALWAYS_INLINE Wide greatest(Wide a, Wide b) { return fmaxf(a, b); }
ALWAYS_INLINE Quad least(Quad a, Quad b) {
    return each([](float x, float y) { return fminf(x, y); }, a, b);
}
ALWAYS_INLINE Quad greatest(Quad a, Quad b) {
    return each([](float x, float y) { return fmaxf(x, y); }, a, b);
}
ALWAYS_INLINE Quad inverse_root(Quad x) {
    return each([](float own) { return rsqrtf(own); }, x);
}

// A bit for each lane.
ALWAYS_INLINE uint32_t bits_of(bool test) { return test; }
ALWAYS_INLINE uint32_t at_most(Quad a, Quad b) {
    return (a.x <= b.x) | (a.y <= b.y) << 1 | (a.z <= b.z) << 2 | (a.w <= b.w) << 3;
}

template <int LANES, class Visit>
ALWAYS_INLINE void for_each_lane(uint32_t bits, Visit visit) {
#pragma unroll
    for (int i = 0; i < LANES; ++i) {
        if (bits >> i & 1) visit(i);
    }
}

// The compiler may not choose which products to fuse, or a vertex could round differently in two of
// its faces.
ALWAYS_INLINE Wide exact_dot(Wide3 a, Wide3 b) {
    return __fmaf_rn(a.x, b.x, __fmaf_rn(a.y, b.y, __fmul_rn(a.z, b.z)));
}

// Of the points that are `stride` apart.
ALWAYS_INLINE Wide3 load_wide(const float4* first, uint32_t) {
    const float4 point = __ldg(first);
    return {point.x, point.y, point.z};
}

#else

typedef float Quad __attribute__((vector_size(16)));
typedef int Tests __attribute__((vector_size(16)));
using Wide = Quad;
constexpr uint32_t WIDTH = 4;

}  // namespace meshlens::bvh

namespace meshlens {

struct Wide3 {
    bvh::Wide x, y, z;
};
template <>
struct Vector<Wide3> {
    using Type = Wide3;
    using Scalar = bvh::Wide;
    static constexpr int SIZE = 3;
};

}  // namespace meshlens

namespace meshlens::bvh {

ALWAYS_INLINE Quad quad(const float4* address) { return bit_cast<Quad>(*address); }
ALWAYS_INLINE Quad quad(float x) { return Quad{x, x, x, x}; }
ALWAYS_INLINE Wide wide(float x) { return quad(x); }
ALWAYS_INLINE float lane(Quad x, int i) { return x[i]; }
ALWAYS_INLINE void set_lane(Quad& v, int i, float x) { v[i] = x; }
ALWAYS_INLINE uint32_t lane(const uint4& v, int i) {
    return reinterpret_cast<const uint32_t*>(&v)[i];
}

#ifdef __SSE__
ALWAYS_INLINE Quad least(Quad a, Quad b) { return __builtin_ia32_minps(a, b); }
ALWAYS_INLINE Quad greatest(Quad a, Quad b) { return __builtin_ia32_maxps(a, b); }
ALWAYS_INLINE Quad inverse_root(Quad x) { return 1.0f / __builtin_ia32_sqrtps(x); }
ALWAYS_INLINE uint32_t bits_of(Tests tests) { return __builtin_ia32_movmskps(Quad(tests)); }
#else
ALWAYS_INLINE Quad least(Quad a, Quad b) { return a < b ? a : b; }
ALWAYS_INLINE Quad greatest(Quad a, Quad b) { return a > b ? a : b; }
ALWAYS_INLINE Quad inverse_root(Quad x) {
    return 1.0f / Quad{sqrt(x[0]), sqrt(x[1]), sqrt(x[2]), sqrt(x[3])};
}
ALWAYS_INLINE uint32_t bits_of(Tests tests) {
    return (tests[0] & 1) | (tests[1] & 2) | (tests[2] & 4) | (tests[3] & 8);
}
#endif

ALWAYS_INLINE uint32_t at_most(Quad a, Quad b) { return bits_of(a <= b); }

template <int, class Visit>
ALWAYS_INLINE void for_each_lane(uint32_t bits, Visit visit) {
    for (; bits != 0; bits &= bits - 1) visit(__builtin_ctz(bits));
}

ALWAYS_INLINE Wide exact_dot(Wide3 a, Wide3 b) { return a.x * b.x + (a.y * b.y + a.z * b.z); }

ALWAYS_INLINE Wide3 load_wide(const float4* first, uint32_t stride) {
    const Quad a = quad(first), b = quad(first + stride);
    const Quad c = quad(first + 2 * stride), d = quad(first + 3 * stride);
    const Quad ab = {a[0], b[0], a[1], b[1]}, cd = {c[0], d[0], c[1], d[1]};
    const Quad ef = {a[2], b[2], a[3], b[3]}, gh = {c[2], d[2], c[3], d[3]};
    return {Quad{ab[0], ab[1], cd[0], cd[1]}, Quad{ab[2], ab[3], cd[2], cd[3]},
            Quad{ef[0], ef[1], gh[0], gh[1]}};
}

#endif

ALWAYS_INLINE Wide3 wide(float3 v) { return {wide(v.x), wide(v.y), wide(v.z)}; }

}  // namespace meshlens::bvh
