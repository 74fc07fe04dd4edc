// Arrays of a fixed length, and small square matrices.

namespace meshlens {

// With checks, a bad index is made harmless, and is reported when the seed ends.
#if defined(MESHLENS_CHECKS) && defined(MESHLENS_ENTRIES)
ALWAYS_INLINE int checked_entry(int index, int limit, Line line);
#else
ALWAYS_INLINE int checked_entry(int index, int, Line) { return index; }
#endif

template <class T, int N>
struct Array {
    T values[N];

    ALWAYS_INLINE T& operator[](Located<int> i) {
        return values[checked_entry(value_of(i), N, line_of(i))];
    }
    ALWAYS_INLINE const T& operator[](Located<int> i) const {
        return values[checked_entry(value_of(i), N, line_of(i))];
    }
    static constexpr int size() { return N; }
    T* begin() { return values; }
    T* end() { return values + N; }
    const T* begin() const { return values; }
    const T* end() const { return values + N; }
};

template <class V>
ALWAYS_INLINE Array<ScalarOf<V>, Vector<V>::SIZE> components_of(V vector) {
    return bit_cast<Array<ScalarOf<V>, Vector<V>::SIZE>>(vector);
}

// Row by row, as NumPy has it.
template <class T, int N>
struct Matrix {
    using Row = typename VectorOf<T, N>::Type;
    T values[N * N];

    ALWAYS_INLINE T& operator()(int i, int j, Line line = CALLERS_LINE) {
        return values[checked_entry(i, N, line) * N + checked_entry(j, N, line)];
    }
    ALWAYS_INLINE const T& operator()(int i, int j, Line line = CALLERS_LINE) const {
        return values[checked_entry(i, N, line) * N + checked_entry(j, N, line)];
    }

    template <class Entry>
    static ALWAYS_INLINE Matrix from_entries(Entry entry) {
        Matrix m;
        for (int i = 0; i < N * N; ++i) m.values[i] = entry(i / N, i % N);
        return m;
    }

    static ALWAYS_INLINE Matrix identity() {
        return from_entries([](int i, int j) { return i == j; });
    }

    static ALWAYS_INLINE Matrix diagonal(Row entries) {
        const auto own = components_of(entries);
        return from_entries([&](int i, int j) { return i == j ? own.values[i] : 0; });
    }

    template <class... Rows>
    static ALWAYS_INLINE Matrix from_rows(Rows... rows) {
        static_assert(sizeof...(rows) == N, "a matrix has as many rows as columns");
        const Array<T, N> all[] = {components_of(cast<Row>(rows))...};
        return from_entries([&](int i, int j) { return all[i].values[j]; });
    }

    template <class... Columns>
    static ALWAYS_INLINE Matrix from_columns(Columns... columns) {
        return transpose(from_rows(columns...));
    }

    ALWAYS_INLINE Row row(int i, Line line = CALLERS_LINE) const {
        Array<T, N> own;
        for (int j = 0; j < N; ++j) own.values[j] = (*this)(i, j, line);
        return bit_cast<Row>(own);
    }

    ALWAYS_INLINE Row column(int j, Line line = CALLERS_LINE) const {
        return transpose(*this).row(j, line);
    }
};

using float2x2 = Matrix<float, 2>;
using float3x3 = Matrix<float, 3>;
using float4x4 = Matrix<float, 4>;
using double2x2 = Matrix<double, 2>;
using double3x3 = Matrix<double, 3>;
using double4x4 = Matrix<double, 4>;

// Describes arrays and matrices, as `Vector` does vectors.
template <class A>
struct Entries {};
template <class T, int N>
struct Entries<Array<T, N>> {
    using Type = Array<T, N>;
    using Scalar = T;
    static constexpr int COUNT = N;
};
template <class T, int N>
struct Entries<Matrix<T, N>> {
    using Type = Matrix<T, N>;
    using Scalar = T;
    static constexpr int COUNT = N * N;
};

template <class A>
using IfEntries = typename Entries<A>::Type;
template <class A>
using EntryOf = typename Entries<A>::Scalar;
template <class A, class = A>
constexpr bool HAS_ENTRIES = false;
template <class A>
constexpr bool HAS_ENTRIES<A, IfEntries<A>> = true;

template <class T, int N>
constexpr uint32_t TYPE_CODE<Array<T, N>, Array<T, N>> = TYPE_CODE<T> + 4 * (N - 1);
template <class T, int N>
constexpr uint32_t TYPE_CODE<Matrix<T, N>, Matrix<T, N>> = TYPE_CODE<Array<T, N * N>> + 256;

template <class F, class A, class... More>
ALWAYS_INLINE IfEntries<A> each(F f, A a, const More&... more) {
    for (int i = 0; i < Entries<A>::COUNT; ++i) a.values[i] = f(a.values[i], more.values[i]...);
    return a;
}

template <class To, class A>
ALWAYS_INLINE IfEntries<To> cast(const A& a) {
    static_assert(Entries<To>::COUNT == Entries<A>::COUNT, "a cast keeps the number of entries");
    return each([](auto, auto x) { return x; }, To{}, a);
}

// clang-format off
#define WITH_NUMBER(op)                                                                  \
    template <class A> ALWAYS_INLINE A operator op(const A& a, EntryOf<A> b) {           \
        return each([=](auto x) { return x op b; }, a);                                  \
    }                                                                                    \
    template <class A, class B> ALWAYS_INLINE IfEntries<A>& operator op##=(A& a, B b) {  \
        return a = a op b;                                                               \
    }
#define ENTRY_BY_ENTRY(op)                                                               \
    template <class A> ALWAYS_INLINE IfEntries<A> operator op(const A& a, const A& b) {  \
        return each([](auto x, auto y) { return x op y; }, a, b);                        \
    }
WITH_NUMBER(+) WITH_NUMBER(-) WITH_NUMBER(*) WITH_NUMBER(/) ENTRY_BY_ENTRY(+) ENTRY_BY_ENTRY(-)
#undef WITH_NUMBER
#undef ENTRY_BY_ENTRY

template <class A> ALWAYS_INLINE A operator*(EntryOf<A> a, const A& b) { return b * a; }
// clang-format on

template <class A>
ALWAYS_INLINE IfEntries<A> operator-(const A& a) {
    return each([](auto x) { return -x; }, a);
}

template <class A, class = IfEntries<A>>
ALWAYS_INLINE bool operator==(const A& a, const A& b) {
    bool is_equal = true;
    for (int i = 0; i < Entries<A>::COUNT; ++i) is_equal &= a.values[i] == b.values[i];
    return is_equal;
}

template <class A, class = IfEntries<A>>
ALWAYS_INLINE bool operator!=(const A& a, const A& b) {
    return !(a == b);
}

template <class A>
ALWAYS_INLINE EntryOf<A> dot(const A& a, const A& b) {
    EntryOf<A> sum = 0;
    for (int i = 0; i < Entries<A>::COUNT; ++i) sum += a.values[i] * b.values[i];
    return sum;
}

template <class A>
ALWAYS_INLINE EntryOf<A> largest_magnitude(const A& a) {
    EntryOf<A> largest = 0;
    for (const auto x : a.values) largest = max(largest, max(x, -x));
    return largest;
}

// Of a matrix, this is the Frobenius norm.
template <class A>
ALWAYS_INLINE EntryOf<A> length(const A& a) {
    const auto scale = largest_magnitude(a);
    return scale == 0 || isinf(scale) ? sqrt(dot(a, a)) : scale * sqrt(dot(a / scale, a / scale));
}

template <class T, int N>
ALWAYS_INLINE Matrix<T, N> operator*(const Matrix<T, N>& a, const Matrix<T, N>& b) {
    return Matrix<T, N>::from_entries([&](int i, int j) {
        T sum = 0;
        for (int k = 0; k < N; ++k) sum += a(i, k) * b(k, j);
        return sum;
    });
}

// A vector of another type is widened, as it is beside a vector.
template <class T, int N, class V, class = IfVector<V>>
ALWAYS_INLINE auto operator*(const Matrix<T, N>& m, V v) {
    static_assert(Vector<V>::SIZE == N, "the vector must have as many components as a row");
    using Wide = decltype(T() * ScalarOf<V>());
    Array<Wide, N> product;
    for (int i = 0; i < N; ++i) product.values[i] = dot(m.row(i), v);
    return bit_cast<typename VectorOf<Wide, N>::Type>(product);
}

template <class V>
ALWAYS_INLINE Matrix<ScalarOf<V>, Vector<V>::SIZE> outer(V a, V b) {
    const auto left = components_of(a), right = components_of(b);
    return Matrix<ScalarOf<V>, Vector<V>::SIZE>::from_entries(
        [&](int i, int j) { return left.values[i] * right.values[j]; });
}

template <class T, int N>
ALWAYS_INLINE Matrix<T, N> transpose(const Matrix<T, N>& m) {
    return Matrix<T, N>::from_entries([&](int i, int j) { return m(j, i); });
}

template <class T, int N>
ALWAYS_INLINE T trace(const Matrix<T, N>& m) {
    T sum = 0;
    for (int i = 0; i < N; ++i) sum += m(i, i);
    return sum;
}

template <class T, int N>
ALWAYS_INLINE T cofactor(const Matrix<T, N>& m, int row, int column) {
    const auto rest = [&](int i, int j) { return m(i + (i >= row), j + (j >= column)); };
    const T sign = (row + column) % 2 ? -1 : 1;
    if constexpr (N == 2) {
        return sign * rest(0, 0);
    } else {
        return sign * determinant(Matrix<T, N - 1>::from_entries(rest));
    }
}

template <class T, int N>
ALWAYS_INLINE T determinant(const Matrix<T, N>& m) {
    T sum = 0;
    for (int j = 0; j < N; ++j) sum += m(0, j) * cofactor(m, 0, j);
    return sum;
}

// It is scaled first, so that the determinant of small entries does not underflow. The inverse of
// a singular matrix is not finite.
template <class T, int N>
ALWAYS_INLINE Matrix<T, N> inverse(const Matrix<T, N>& m) {
    const T scale = largest_magnitude(m);
    const auto unit = m / scale;
    const auto adjugate =
        Matrix<T, N>::from_entries([&](int i, int j) { return cofactor(unit, j, i); });
    return adjugate / determinant(unit) / scale;
}

}  // namespace meshlens
