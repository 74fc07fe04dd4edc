// What one triangle adds to the cotangent Laplacian (Pinkall and Polthier, 1993).

namespace meshlens {

struct Cotangents {
    // For each side, half the cotangent of the angle opposite it. Side i starts at corner i.
    Array<double, 3> weights;
    double area;
    // Whether its height had to be raised.
    bool is_flat;
};

// A flat face would have infinite weights, and leaving it out would cut the surface open. So every
// face counts as at least this high, for each unit of its longest side.
constexpr double LEAST_HEIGHT = 1e-5;

template <class T>
using Triple = typename VectorOf<T, 3>::Type;

// T is always double. As templates these cost a kernel that does not call them no time to compile.
template <class T = double>
ALWAYS_INLINE Cotangents cotangents(Triple<T> a, Triple<T> b, Triple<T> c) {
    const auto ab = b - a, bc = c - b, ca = a - c;
    const T least = LEAST_HEIGHT * max(dot(ab, ab), max(dot(bc, bc), dot(ca, ca)));
    // Three corners in one place are taken as an equilateral triangle without area.
    if (least == 0) return {Array<T, 3>{} + 0.5 / sqrt(3.0), 0, true};
    const T own = length(cross(ab, bc));
    const bool is_flat = own < least;
    const T twice_area = is_flat ? least : own;
    const Array<T, 3> products = {dot(bc, ca), dot(ca, ab), dot(ab, bc)};
    return {products * (-0.5 / twice_area) + is_flat * LEAST_HEIGHT / 2, twice_area / 2, is_flat};
}

template <class T = double>
ALWAYS_INLINE Cotangents cotangents(float3 a, float3 b, float3 c) {
    return cotangents<T>(cast<Triple<T>>(a), cast<Triple<T>>(b), cast<Triple<T>>(c));
}

}  // namespace meshlens
