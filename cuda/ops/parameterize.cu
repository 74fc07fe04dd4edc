// Lays each part of a mesh flat. Every part must be a disc. The operator `parameterize` cuts the
// mesh into such parts before it runs this file, and puts them side by side afterwards.
enum class Method { arap, conformal, harmonic };

Out<Vertex, float2> uv;
Param<Method> method = Method::arap;
Param<int> iterations = 50;  // [1, 10000] The most turns that arap takes.

Temp<Edge, double> weight;
Temp<Vertex, int> on_border, is_first;
Temp<Vertex, Vertex> next;  // Along the border, which has the surface on its left.
Temp<Vertex, double2> flat;

double3 side(Vertex from, Vertex to) {
    return context.precise_position(to) - context.precise_position(from);
}

double wedge(double2 a, double2 b) { return a.x * b.y - a.y * b.x; }

bool is_folded(Face f) {
    auto v = context.query<FV>(f);
    return wedge(flat[v[1]] - flat[v[0]], flat[v[2]] - flat[v[0]]) < 0 &&
           !context.face_cotangents(f).is_flat;
}

template <class Visit>
void walk_border(Vertex first, Visit visit) {
    Vertex v = first;
    do {
        visit(v, length(side(v, next[v])));
        v = next[v];
    } while (v != first);
}

FOR_EACH(E, e) { weight[e] = context.cotan_weight(e); }

FOR_EACH(FE, f, edges) {
    auto v = context.query<FV>(f);
    for (int i = 0; i < 3; ++i) {
        if (context.query<EF>(edges[i]).size() == 1)
            on_border[v[i]] = 1, next[v[i]] = v[(i + 1) % 3];
    }
}

// Each border elects the vertex with the highest lot. Most meet a higher one within a few steps.
FOR_EACH(V, v) {
    Vertex other = v;
    for (uint32_t step = 0; step < context.get_num<Vertex>() && on_border[other]; ++step) {
        other = next[other];
        if (other == v) is_first[v] = 1;
        if (random(0, other) > random(0, v) || (random(0, other) == random(0, v) && !(other < v)))
            return;
    }
}

// Harmonic: the border goes on a circle, and each other vertex to the weighted mean of its
// neighbours. Negative weights can fold the map, and positive ones cannot (Tutte, 1963).
TempMacro<uint32_t> folded;

FOR_EACH(V, v) {
    if (method != Method::harmonic) return;
    if (!is_first[v]) return;
    double around = 0, gone = 0;
    walk_border(v, [&](Vertex, double step) { around += step; });
    walk_border(v, [&](Vertex at, double step) {
        double angle = around > 0 ? 2 * acos(-1.0) * gone / around : 0;
        flat[at] = {cos(angle), sin(angle)};
        gone += step;
    });
}

if (method == Method::harmonic) REPEAT(2);
FOR_EACH(E, e) {
    if (context.iteration() > 0) weight[e] = max(weight[e], 0.01);
}
SOLVE(flat, 0, weight, 0, on_border, 1e-9);
ONCE { folded = 0; }
FOR_EACH(F, f) { folded += is_folded(f); }
UNTIL(folded == 0 || context.iteration() == 1);

// Conformal: boundary first flattening (Sawhney and Crane, 2017). We find the scale that takes all
// curvature out of the inside, and with it how the border must turn if it keeps its lengths.
Temp<Vertex, double> source, log_scale, turn, x, y;

FOR_EACH(VF, v, faces) {
    if (method == Method::harmonic) return;
    double angles = 0;
    for (Face f : faces) {
        auto at = context.query<FV>(f);
        for (int i = 0; i < 3; ++i) {
            if (at[i] == v)
                angles += angle_at(double3{}, side(v, at[(i + 1) % 3]), side(v, at[(i + 2) % 3]));
        }
    }
    source[v] = faces.size() == 0 ? 0 : angles - (on_border[v] ? 1 : 2) * acos(-1.0);
}

if (method != Method::harmonic) SOLVE(log_scale, 0, weight, source, on_border, 1e-8);

FOR_EACH(VE, v, edges) {
    if (method == Method::harmonic) return;
    auto ring = context.query<VV>(v);
    double sum = -source[v];
    for (int i = 0; i < ring.size(); ++i) sum -= weight[edges[i]] * log_scale[ring[i]];
    turn[v] = sum;
    source[v] = 0;
}

// Such a border does not quite close. Its sides change their lengths as little as will close it.
FOR_EACH(V, v) {
    if (method == Method::harmonic) return;
    if (!is_first[v]) return;
    double angle = 0;
    double2 gap = {0, 0}, place = {0, 0};
    double2x2 spread = {};
    walk_border(v, [&](Vertex at, double step) {
        angle += turn[at];
        double2 along = {cos(angle), sin(angle)};
        flat[at] = along, gap += step * along, spread += step * outer(along, along);
    });
    bool has_width = determinant(spread) > 1e-12 * trace(spread) * trace(spread);
    double2 excess = has_width ? inverse(spread) * gap : double2{0, 0};
    walk_border(v, [&](Vertex at, double step) {
        double2 stride = step * (1 - dot(flat[at], excess)) * flat[at];
        x[at] = place.x;
        place += stride;
    });
    // The flow of y through the border that makes it the conjugate of x.
    walk_border(v, [&](Vertex at, double) {
        source[at] -= x[next[at]] / 2, source[next[at]] += x[at] / 2;
    });
}

if (method != Method::harmonic) SOLVE(x, 0, weight, 0, on_border, 1e-8);
if (method != Method::harmonic) SOLVE(y, 0, weight, source, 0, 1e-8);

FOR_EACH(V, v) {
    if (method == Method::harmonic) return;
    flat[v] = {x[v], y[v]};
}

// As rigid as possible (Liu, Zhang, Xu, Gotsman and Gortler, 2008), starting from the conformal
// map. Each face is turned to fit its image, and the vertices are then placed to fit those faces.
struct Triangle {
    Array<double, 3> weights;
    Array<double2, 3> sides;  // In its own plane, and turned as it was last.
};

Temp<Face, Triangle> ideal;
Temp<Vertex, double2> pull;
TempMacro<double> area, energy;
TempMacro<double> distortion = INFINITY,
                  gain;  // The energy for each unit of area, and its last fall.

FOR_EACH(FV, f, v) {
    if (method != Method::arap) return;
    double3 a = side(v[0], v[1]), b = side(v[1], v[2]);
    double3 along = normalize(dot(a, a) > dot(b, b) ? a : b),
            across = normalize(cross(cross(a, b), along));
    double2 first = {dot(a, along), dot(a, across)}, second = {dot(b, along), dot(b, across)};
    Cotangents own = context.face_cotangents(f);
    ideal[f] = {own.weights, {first, second, -first - second}};
    area += own.area;
}

if (method == Method::arap) REPEAT(iterations);

FOR_EACH(FV, f, v) {
    Triangle own = ideal[f];
    Array<double2, 3> image = {flat[v[1]] - flat[v[0]], flat[v[2]] - flat[v[1]],
                               flat[v[0]] - flat[v[2]]};
    double2 fit = {0, 0};
    for (int i = 0; i < 3; ++i)
        fit += own.weights[i] * double2{dot(own.sides[i], image[i]), wedge(own.sides[i], image[i])};
    fit = length(fit) > 0 ? normalize(fit) : double2{1, 0};
    double sum = 0;
    for (int i = 0; i < 3; ++i) {
        own.sides[i] = double2x2{fit.x, -fit.y, fit.y, fit.x} * own.sides[i];
        sum += own.weights[i] * length_squared(image[i] - own.sides[i]);
    }
    ideal[f] = own;
    energy += sum;
}

FOR_EACH(VF, v, faces) {
    double2 sum = {0, 0};
    for (Face f : faces) {
        const Triangle& own = ideal[f];
        auto at = context.query<FV>(f);
        for (int i = 0; i < 3; ++i) {
            if (at[i] == v)
                sum += own.weights[(i + 2) % 3] * own.sides[(i + 2) % 3] -
                       own.weights[i] * own.sides[i];
        }
    }
    pull[v] = sum;
}

SOLVE(flat, 0, weight, pull, 0, 1e-7);

ONCE {
    double now = area > 0 ? energy / area : 0;
    gain = distortion - now, distortion = now, energy = 0;
}

UNTIL(gain < 1e-4 * distortion || distortion < 1e-12 || context.iteration() + 1 == iterations);

// Both maps may fold where the surface is pointed. There we let go of ever more rings of vertices,
// and put each at a mean of its neighbours with positive weights. The best attempt is kept.
Temp<Vertex, double2> best;
Temp<Vertex, int> rings, more_rings, stays;
TempMacro<uint32_t> fewest = ~0u;
TempMacro<int> radius = 1;

FOR_EACH(E, e) { weight[e] = max(weight[e], 0.01); }
FOR_EACH(V, v) { best[v] = flat[v]; }

if (method != Method::harmonic) REPEAT(10);
ONCE { folded = 0; }
FOR_EACH(FV, f, v) {
    if (!is_folded(f)) return;
    folded += 1;
    for (Vertex own : v) atomic_max(rings[own], radius);
}
FOR_EACH(V, v) {
    if (folded < fewest) best[v] = flat[v];
}

REPEAT(1000);
FOR_EACH(VV, v, ring) {
    int most = rings[v];
    for (Vertex other : ring) most = max(most, rings[other] - 1);
    more_rings[v] = most;
}
FOR_EACH(V, v) { rings[v] = more_rings[v]; }
UNTIL(context.iteration() + 1 == radius);

FOR_EACH(V, v) { stays[v] = on_border[v] || rings[v] == 0, rings[v] = 0; }
SOLVE(flat, 0, weight, 0, stays, 1e-9);
ONCE { fewest = min(fewest, folded), radius += (radius + 1) / 2; }
UNTIL(folded == 0 || context.iteration() == 9);

FOR_EACH(V, v) { uv[v] = cast<float2>(best[v]); }
