// Mean and Gaussian curvature over mixed Voronoi areas, and the angle defect. Mean curvature is
// positive where the surface is convex. A vertex without area gets zero. At a border, Gaussian
// curvature is that of the nearest inner vertices, or NaN if none is within two edges.
//
// After Meyer, Desbrun, Schröder and Barr (2003). A defect is a small difference of large angles,
// so the sums are in double.
JOIN_SEAMS;
In<Vertex, float3> position;
Out<Vertex, float> mean_curvature, gaussian_curvature, angle_defect;
Temp<Vertex, int> on_border;
Temp<Vertex, float2> inner;   // The defect and the area of an inner vertex.
Temp<Vertex, float2> nearby;  // The sum of those over the neighbours.

struct Sums {
    double angle = 0, area = 0;
    double3 normal = {}, area_gradient = {};
};

// Adds the triangle from the vertex to the points `a` and `b`, which are relative to it.
void add_corner(Sums& sums, double3 a, double3 b) {
    double twice_area = length(cross(a, b));
    sums.angle += twice_area == 0 ? angle_at(double3{}, a, b) : atan2(twice_area, dot(a, b));
    if (twice_area == 0) return;
    double cot_a = dot(a, a - b) / twice_area, cot_b = dot(b, b - a) / twice_area;
    sums.normal += cross(a, b);
    sums.area_gradient -= (cot_b * a + cot_a * b) / 2;
    // The Voronoi cell leaves an obtuse triangle, so that is shared out as 1/2, 1/4 and 1/4.
    sums.area += dot(a, b) < 0            ? twice_area / 4
                 : cot_a < 0 || cot_b < 0 ? twice_area / 8
                                          : (cot_b * dot(a, a) + cot_a * dot(b, b)) / 8;
}

FOR_EACH(VF, v, faces) {
    Sums sums;
    auto offset = [&](Vertex to) {
        return cast<double3>(position[to]) - cast<double3>(position[v]);
    };
    for (Face f : faces) {
        auto at = context.query<FV>(f);
        // Each thread starts at its own corner, so that a warp does the costly part only once.
        for (int i = at[0] == v ? 0 : at[1] == v ? 1 : 2; i < 3; ++i) {
            if (at[i] == v) add_corner(sums, offset(at[(i + 1) % 3]), offset(at[(i + 2) % 3]));
        }
    }
    bool on_boundary = false;
    for (Edge e : context.query<VE>(v)) on_boundary |= context.query<EF>(e).size() == 1;

    // A flat surface fills two half turns around a vertex, and one at a straight boundary.
    int half_turns = faces.size() == 0 ? 0 : on_boundary ? 1 : 2;
    double defect = half_turns * acos(-1.0) - sums.angle;
    // At a boundary the area also grows outwards, which is no curvature.
    double rise = dot(sums.area_gradient, normalize(sums.normal));
    double growth = on_boundary ? rise : copysign(length(sums.area_gradient), rise);
    angle_defect[v] = defect;
    gaussian_curvature[v] = sums.area == 0 ? 0 : defect / sums.area;
    mean_curvature[v] = sums.area == 0 ? 0 : growth / (2 * sums.area);
    on_border[v] = on_boundary && sums.area > 0;
    if (!on_boundary) inner[v] = {float(defect), float(sums.area)};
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
