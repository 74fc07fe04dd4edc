// Numbers and small vectors, the same on both back ends.

#define INFINITY (::meshlens::bit_cast<float>(0x7f800000u))
#define NAN (::meshlens::bit_cast<float>(0x7fc00000u))

namespace meshlens {

[[maybe_unused]] constexpr float PI = 3.14159265358979323846f;

// Describes the vector types. Other types have no members here, which keeps the operators below
// away from them.
template <class V>
struct Vector {};
template <class T, int N>
struct VectorOf {};

#define VECTOR(V, T, N)                \
    template <>                        \
    struct Vector<V##N> {              \
        using Type = V##N;             \
        using Scalar = T;              \
        static constexpr int SIZE = N; \
    };                                 \
    template <>                        \
    struct VectorOf<T, N> {            \
        using Type = V##N;             \
    };
#define VECTORS(V, T) VECTOR(V, T, 2) VECTOR(V, T, 3) VECTOR(V, T, 4)
VECTORS(float, float)
VECTORS(double, double)
VECTORS(int, int)
VECTORS(uint, uint32_t)
#undef VECTORS
#undef VECTOR

template <class V>
using IfVector = typename Vector<V>::Type;
template <class V>
using ScalarOf = typename Vector<V>::Scalar;

// Tells the host a type: its scalar, numbered as Rust's `Scalar` is, plus 4 for each further
// component, plus 256 for a matrix. Other integers count as int.
template <class T, class = T>
constexpr uint32_t TYPE_CODE = IS_SAME<T, float>      ? 0
                               : IS_SAME<T, double>   ? 1
                               : IS_SAME<T, uint32_t> ? 3
                                                      : 2;
template <class V>
constexpr uint32_t TYPE_CODE<V, IfVector<V>> = TYPE_CODE<ScalarOf<V>> + 4 * (Vector<V>::SIZE - 1);

// Applies `f` to the first components of all arguments, then to the second, and so on.
template <class F, class V, class... More>
ALWAYS_INLINE IfVector<V> each(F f, V v, More... more) {
    v.x = f(v.x, more.x...);
    v.y = f(v.y, more.y...);
    if constexpr (Vector<V>::SIZE > 2) v.z = f(v.z, more.z...);
    if constexpr (Vector<V>::SIZE > 3) v.w = f(v.w, more.w...);
    return v;
}

// The vector with components of another type: cast<double3>(v).
template <class To, class V>
ALWAYS_INLINE IfVector<To> cast(V v) {
    static_assert(Vector<To>::SIZE == Vector<V>::SIZE, "a cast keeps the number of components");
    return each([](auto, auto x) { return x; }, To{}, v);
}

template <class F, class V>
ALWAYS_INLINE ScalarOf<V> fold(F f, V v) {
    ScalarOf<V> result = f(v.x, v.y);
    if constexpr (Vector<V>::SIZE > 2) result = f(result, v.z);
    if constexpr (Vector<V>::SIZE > 3) result = f(result, v.w);
    return result;
}

// clang-format off
#define ARITHMETIC(op)                                                                   \
    template <class V> IfVector<V> operator op(V a, V b) {                               \
        return each([](auto x, auto y) { return x op y; }, a, b);                        \
    }                                                                                    \
    template <class V> V operator op(V a, ScalarOf<V> b) {                               \
        return each([=](auto x) { return x op b; }, a);                                  \
    }                                                                                    \
    template <class V> V operator op(ScalarOf<V> a, V b) {                               \
        return each([=](auto y) { return a op y; }, b);                                  \
    }                                                                                    \
    template <class V, class B> IfVector<V>& operator op##=(V& a, B b) { return a = a op b; }
ARITHMETIC(+) ARITHMETIC(-) ARITHMETIC(*) ARITHMETIC(/)
#undef ARITHMETIC
    // clang-format on

    template <class V>
    IfVector<V> operator-(V v) {
    return each([](auto x) { return -x; }, v);
}

template <class V, class = IfVector<V>>
bool operator==(V a, V b) {
    const V equal = each([](auto x, auto y) { return x == y; }, a, b);
    return fold([](auto x, auto y) { return x * y; }, equal) != 0;
}

template <class V, class = IfVector<V>>
bool operator!=(V a, V b) {
    return !(a == b);
}

// As with fmin and fmax, a NaN gives way to the other number.
template <class A, class B>
auto min(A a, B b) -> decltype(void(a < b), a + b) {
    using T = decltype(a + b);
    return T(b) < T(a) || a != a ? b : a;
}

template <class A, class B>
auto max(A a, B b) -> decltype(void(a < b), a + b) {
    using T = decltype(a + b);
    return T(b) > T(a) || a != a ? b : a;
}

template <class V>
IfVector<V> min(V a, V b) {
    return each([](auto x, auto y) { return min(x, y); }, a, b);
}

template <class V>
IfVector<V> max(V a, V b) {
    return each([](auto x, auto y) { return max(x, y); }, a, b);
}

template <class V>
IfVector<V> abs(V v) {
    return each([](auto x) { return abs(x); }, v);
}

// A NaN stays NaN.
template <class T, class Low, class High>
T clamp(T x, Low low, High high) {
    return x < low ? low : x > high ? high : x;
}

template <class A, class B, class Share>
auto lerp(A a, B b, Share share) -> decltype(void(a < b), a + b) {
    return a + (b - a) * share;
}

template <class V, class Share>
IfVector<V> lerp(V a, V b, Share share) {
    return a + (b - a) * share;
}

template <class V>
ScalarOf<V> dot(V a, V b) {
    return fold([](auto x, auto y) { return x + y; }, a * b);
}

template <class V>
IfVector<V> cross(V a, V b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class V>
ScalarOf<V> length_squared(V v) {
    return dot(v, v);
}

template <class V>
ScalarOf<V> largest_magnitude(V v) {
    return fold([](auto x, auto y) { return max(x, y); }, abs(v));
}

// Whether a sum of squares has kept its digits. The cross product of two edges leaves this range
// on a mesh as ordinary as a cell measured in metres.
template <class T>
bool is_safe_square(T squared) {
    return squared > T(1e-30f) && squared < T(1e30f);
}

// GCC would call it, and stall on passing the vector through the stack.
template <class V>
ALWAYS_INLINE ScalarOf<V> length(V v) {
    const auto squared = dot(v, v);
    if (is_safe_square(squared)) return sqrt(squared);
    const auto scale = largest_magnitude(v);
    return scale == 0 || isinf(scale) ? sqrt(squared) : scale * sqrt(length_squared(v / scale));
}

template <class V>
ALWAYS_INLINE ScalarOf<V> distance(V a, V b) {
    return length(a - b);
}

// The zero vector stays zero.
template <class V>
ALWAYS_INLINE IfVector<V> normalize(V v) {
    const auto size = length(v);
    return size == 0 ? v : v / size;
}

// Two vectors of one size but of different types are first widened, as two numbers would be.
template <class A, class B>
using Widened =
    typename VectorOf<decltype(ScalarOf<A>() + ScalarOf<B>()),
                      !IS_SAME<A, B> && Vector<A>::SIZE == Vector<B>::SIZE ? Vector<A>::SIZE
                                                                           : 0>::Type;

#define MIXED(name)                                      \
    template <class A, class B, class W = Widened<A, B>> \
    auto name(A a, B b) {                                \
        return name(cast<W>(a), cast<W>(b));             \
    }
// clang-format off
MIXED(operator+) MIXED(operator-) MIXED(operator*) MIXED(operator/) MIXED(operator==) MIXED(operator!=)
MIXED(min) MIXED(max) MIXED(dot) MIXED(cross) MIXED(distance)
#undef MIXED

template <class A, class B, class Share, class W = Widened<A, B>>
W lerp(A a, B b, Share share) { return lerp(cast<W>(a), cast<W>(b), share); }
// clang-format on

// From 0 up to, but not including, 1. The same seed and index give the same number everywhere.
inline float random(uint64_t seed, uint64_t index) {
    const auto stirred = [](uint64_t word) {
        word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9ull;
        word = (word ^ word >> 27) * 0x94d049bb133111ebull;
        return word ^ word >> 31;
    };
    constexpr uint64_t STEP = 0x9e3779b97f4a7c15ull;
    return uint32_t(stirred(stirred(seed + STEP) + index * STEP) >> 40) * 0x1p-24f;
}

// The angle at `apex` of a triangle. Unlike acos, atan2 keeps its digits near 0 and pi. The three
// angles add up to pi even where corners coincide.
template <class V>
ALWAYS_INLINE ScalarOf<V> angle_at(V apex, V next, V previous) {
    using T = ScalarOf<V>;
    const int coinciding = (apex == next) + (apex == previous);
    if (coinciding > 0) return T(3.14159265358979323846) / (coinciding + 1);
    const V a = normalize(next - apex), b = normalize(previous - apex);
    return atan2(length(cross(a, b)), dot(a, b));
}

}  // namespace meshlens
