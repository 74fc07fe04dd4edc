// Mean and Gaussian curvature over mixed Voronoi areas, and the angle defect. Mean curvature is
// positive where the surface is convex. A vertex without area gets zero. At a border, Gaussian
// curvature is that of the nearest inner vertices, or NaN if none is within two edges.
//
// After Meyer, Desbrun, Schröder and Barr (2003). A defect is a small difference of large angles,
// so the sums need more digits than a float has.
JOIN_SEAMS;
In<Vertex, float3> position;
Out<Vertex, float> mean_curvature, gaussian_curvature, angle_defect;
Temp<Vertex, int> on_border;
Temp<Vertex, float2> inner;   // The defect and the area of an inner vertex.
Temp<Vertex, float2> nearby;  // The sum of those over the neighbours.

// Most cards are slow with doubles, and first try pairs of floats.
#ifdef __CUDACC__
static constexpr bool TRIES_PAIRS = true;
#else
static constexpr bool TRIES_PAIRS = false;
#endif

template <class V>
struct Sums {
    using Real = ScalarOf<V>;

    // Angles add up as turns of a point on the upper half of the unit circle, so that only their
    // sum needs an arc tangent.
    int half_turns = 0;
    Real x = 1, y = 0, area = 0;
    V normal = {}, twice_gradient = {};

    ALWAYS_INLINE void add_angle(Real cosine, Real sine) {
        const Real old_x = x;
        x = x * cosine - y * sine, y = y * cosine + old_x * sine;
        if (shortened(y) < 0) turn_back();
    }

    ALWAYS_INLINE void turn_back() { x = -x, y = -y, ++half_turns; }

    // Adds the triangle from the vertex to the points `a` and `b`, which are relative to it. Fails
    // if that is too thin, small or large for pairs.
    ALWAYS_INLINE bool add_corner(V a, V b) {
        const V across = cross(a, b);
        const Real aa = dot(a, a), bb = dot(b, b), ab = dot(a, b), squared = dot(across, across);
        if constexpr (IS_SAME<V, FloatPair3>) {
            const bool fits = min(aa.high, bb.high) > 1e-12f && max(aa.high, bb.high) < 1e12f;
            if (!(fits && squared.high > 1e-4f * aa.high * bb.high)) return false;
        } else if (squared == 0) {
            const double angle = angle_at(V{}, a, b);
            return add_angle(cos(angle), sin(angle)), true;
        }
        const Real inverse = rsqrt(squared), twice_area = squared * inverse, unit = rsqrt(aa * bb);
        const Real cot_a = dot(a, a - b) * inverse, cot_b = dot(b, b - a) * inverse;
        add_angle(ab * unit, twice_area * unit);
        normal += across;
        twice_gradient -= cot_b * a + cot_a * b;
        // The Voronoi cell leaves an obtuse triangle, so that is shared out as 1/2, 1/4 and 1/4.
        const bool is_other_obtuse = shortened(cot_a) < 0 || shortened(cot_b) < 0;
        area = area + 0.125f * (shortened(ab) < 0 ? twice_area + twice_area
                                : is_other_obtuse ? twice_area
                                                  : cot_b * aa + cot_a * bb);
        return true;
    }
};

struct Cell {
    // The last is how fast the area grows along the normal.
    double defect, area, growth;
};

template <class V, class Faces>
ALWAYS_INLINE bool measure(Vertex v, const Faces& faces, bool on_boundary, Cell& cell) {
    Sums<V> sums;
    auto offset = [&](Vertex to) { return cast<V>(position[to]) - cast<V>(position[v]); };
    for (Face f : faces) {
        auto at = context.query<FV>(f);
        // Each thread starts at its own corner, so that a warp does the costly part only once.
        for (int i = at[0] == v ? 0 : at[1] == v ? 1 : 2; i < 3; ++i) {
            if (at[i] != v) continue;
            if (!sums.add_corner(offset(at[(i + 1) % 3]), offset(at[(i + 2) % 3]))) return false;
        }
    }
    if (shortened(sums.x) < 0) sums.turn_back();
    // A flat surface fills two half turns around a vertex, and one at a straight boundary.
    const int missing = (faces.size() == 0 ? 0 : on_boundary ? 1 : 2) - sums.half_turns;
    cell.defect = missing * acos(-1.0) - atan2(shortened(sums.y), shortened(sums.x));
    cell.area = shortened(sums.area);
    // At a boundary the area also grows outwards, which is no curvature.
    const auto gradient = shortened(sums.twice_gradient) / 2;
    const auto rise = dot(gradient, normalize(shortened(sums.normal)));
    cell.growth = on_boundary ? rise : copysign(length(gradient), rise);
    return true;
}

FOR_EACH(VF, v, faces) {
    bool on_boundary = false;
    for (Edge e : context.query<VE>(v)) on_boundary |= context.query<EF>(e).size() == 1;
    Cell cell;
    if (!(TRIES_PAIRS && !on_boundary && measure<FloatPair3>(v, faces, false, cell))) {
        measure<double3>(v, faces, on_boundary, cell);
    }
    angle_defect[v] = cell.defect;
    gaussian_curvature[v] = cell.area == 0 ? 0 : cell.defect / cell.area;
    mean_curvature[v] = cell.area == 0 ? 0 : cell.growth / (2 * cell.area);
    on_border[v] = on_boundary && cell.area > 0;
    if (!on_boundary) inner[v] = {float(cell.defect), float(cell.area)};
}

// The defect at a border is the turn of the border itself, and says nothing of the surface.
template <class Field>
float2 sum_around(Vertex v, const Field& field) {
    float2 sum = {0, 0};
    for (Edge e : context.query<VE>(v)) {
        auto ends = context.query<EV>(e);
        sum += field[ends[ends[0] == v]];
    }
    return sum;
}

FOR_EACH(V, v) {
    if (on_border[v]) nearby[v] = sum_around(v, inner);
}

FOR_EACH(V, v) {
    if (!on_border[v]) return;
    float2 sum = nearby[v].y > 0 ? nearby[v] : sum_around(v, nearby);
    gaussian_curvature[v] = sum.y > 0 ? sum.x / sum.y : NAN;
}
