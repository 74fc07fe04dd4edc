// Eigenvalues, singular values and nearest rotations of small matrices, by Jacobi's rotations
// (Golub and Van Loan, Matrix Computations, 8.5 and 8.6).

namespace meshlens {

namespace jacobi {

// Convergence is quadratic, so this only bounds what rounding could keep going.
constexpr int MOST_SWEEPS = 16;
template <class T>
constexpr T EPSILON = sizeof(T) == 4 ? 1.2e-7 : 2.3e-16;

// The rotation of two columns that clears the entry between two diagonal ones.
template <class T>
struct Rotation {
    T cosine, sine;

    ALWAYS_INLINE Rotation(T first, T between, T second) {
        const T half = (second - first) / 2;
        const T tangent = between / (half + copysign(sqrt(half * half + between * between), half));
        cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
    }

    template <int N>
    ALWAYS_INLINE void turn(Array<T, N>& p, Array<T, N>& q) const {
        const auto old = p;
        p = cosine * old - sine * q, q = sine * old + cosine * q;
    }
};

template <class T, int N>
using Rows = Array<Array<T, N>, N>;

template <class T, int N>
ALWAYS_INLINE Rows<T, N> rows_of(const Matrix<T, N>& m) {
    return bit_cast<Rows<T, N>>(m);
}

template <class T, int N>
ALWAYS_INLINE Matrix<T, N> as_columns(const Rows<T, N>& rows) {
    return transpose(bit_cast<Matrix<T, N>>(rows));
}

// Calls `turn(p, q)` for each pair of indices, until it has been false for all of them.
template <int N, class Turn>
ALWAYS_INLINE void sweep(Turn turn) {
    bool has_turned = true;
    for (int count = 0; count < MOST_SWEEPS && has_turned; ++count) {
        has_turned = false;
        for (int p = 0; p < N; ++p) {
            for (int q = p + 1; q < N; ++q) has_turned |= turn(p, q);
        }
    }
}

template <class T>
ALWAYS_INLINE void exchange(T& a, T& b) {
    const T old = a;
    a = b, b = old;
}

template <class T, int N, class... Others>
ALWAYS_INLINE void sort_descending(Array<T, N>& values, Others&... others) {
    for (int p = 0; p < N; ++p) {
        for (int q = p + 1; q < N; ++q) {
            if (values[q] > values[p])
                exchange(values[p], values[q]), (exchange(others[p], others[q]), ...);
        }
    }
}

// What to divide by, so that no square overflows or underflows.
template <class T, int N>
ALWAYS_INLINE T scale_of(const Matrix<T, N>& m) {
    const T largest = largest_magnitude(m);
    return largest > 0 ? largest : 1;
}

// A unit vector at right angles to the first `count` rows.
template <class T, int N>
ALWAYS_INLINE Array<T, N> perpendicular(const Rows<T, N>& rows, int count) {
    Array<T, N> best = {};
    for (int axis = 0; axis < N; ++axis) {
        Array<T, N> rest = {};
        rest[axis] = 1;
        for (int i = 0; i < count; ++i) rest -= rows[i] * rows[i][axis];
        if (!(dot(rest, rest) <= dot(best, best))) best = rest;
    }
    return best / sqrt(dot(best, best));
}

}  // namespace jacobi

// The values descend, and column i of `vectors` is the unit vector of value i.
template <class T, int N>
struct EigenDecomposition {
    typename Matrix<T, N>::Row values;
    Matrix<T, N> vectors;
};

template <class T, int N>
EigenDecomposition<T, N> eigen_symmetric(const Matrix<T, N>& m) {
    const T scale = jacobi::scale_of(m);
    auto a = jacobi::rows_of((m / scale + transpose(m) / scale) / 2);
    auto vectors = jacobi::rows_of(Matrix<T, N>::identity());
    jacobi::sweep<N>([&](int p, int q) INLINE_LAMBDA {
        if (fabs(a[p][q]) <= jacobi::EPSILON<T> / 16) return false;
        const jacobi::Rotation<T> rotation(a[p][p], a[p][q], a[q][q]);
        rotation.turn(a[p], a[q]);
        a = jacobi::rows_of(jacobi::as_columns(a));
        rotation.turn(a[p], a[q]), rotation.turn(vectors[p], vectors[q]);
        a[p][q] = a[q][p] = 0;
        return true;
    });
    Array<T, N> values;
    for (int i = 0; i < N; ++i) values[i] = a[i][i] * scale;
    jacobi::sort_descending(values, vectors);
    return {bit_cast<typename Matrix<T, N>::Row>(values), jacobi::as_columns(vectors)};
}

// The matrix is u * diagonal(values) * transpose(v). The values descend, and none is negative.
template <class T, int N>
struct SingularDecomposition {
    Matrix<T, N> u;
    typename Matrix<T, N>::Row values;
    Matrix<T, N> v;
};

// The columns are turned until they are at right angles. Their lengths are then the values.
template <class T, int N>
SingularDecomposition<T, N> svd(const Matrix<T, N>& m) {
    constexpr T EPSILON = jacobi::EPSILON<T>;
    const T scale = jacobi::scale_of(m);
    auto u = jacobi::rows_of(transpose(m) / scale), v = jacobi::rows_of(Matrix<T, N>::identity());
    jacobi::sweep<N>([&](int p, int q) INLINE_LAMBDA {
        const T first = dot(u[p], u[p]), between = dot(u[p], u[q]), second = dot(u[q], u[q]);
        if (between * between <= 4 * EPSILON * EPSILON * first * second) return false;
        if (min(first, second) < EPSILON * EPSILON / 256) return false;
        const jacobi::Rotation<T> rotation(first, between, second);
        rotation.turn(u[p], u[q]), rotation.turn(v[p], v[q]);
        return true;
    });
    Array<T, N> values;
    for (int i = 0; i < N; ++i) values[i] = sqrt(dot(u[i], u[i]));
    jacobi::sort_descending(values, u, v);
    for (int i = 0; i < N; ++i) {
        // A column that is lost in rounding has no direction of its own.
        u[i] = values[i] < EPSILON / 8 ? jacobi::perpendicular(u, i) : u[i] / values[i];
    }
    return {jacobi::as_columns(u), bit_cast<typename Matrix<T, N>::Row>(values * scale),
            jacobi::as_columns(v)};
}

// The matrix is rotation * stretch. The rotation is the nearest to it, and is never a reflection.
template <class T, int N>
struct PolarDecomposition {
    Matrix<T, N> rotation, stretch;
};

template <class T, int N>
PolarDecomposition<T, N> polar(const Matrix<T, N>& m) {
    auto parts = svd(m);
    if (determinant(parts.u) * determinant(parts.v) < 0) {
        for (int i = 0; i < N; ++i) parts.u(i, N - 1) *= -1;
    }
    const auto rotation = parts.u * transpose(parts.v);
    return {rotation, transpose(rotation) * m};
}

}  // namespace meshlens
