// Moves the selection, holds the fixed vertices, and bends the rest as rigidly as possible.
//
// After Sorkine and Alexa (2007), with the "spokes and rims" of Chao, Pinkall, Sanan and Schröder
// (2010), which negative cotangents do not upset. Two steps take turns: the positions that fit the
// vertices' rotations best, which is a linear system, and the rotations that fit those positions.
JOIN_SEAMS;
In<Vertex, float3> position;
In<Vertex, int> selection;
OptionalIn<Vertex, int> fixed;
Out<Vertex, float3> moved{"position"};
Out<Vertex, double3> shift;  // The same, as an offset with all its digits.
Param<float3> translate;     // How far the selection moves.
Param<float3> rotate;        // Degrees about x, then y, then z, through the centre of its box.
Param<int> iterations = 20;  // [1, 10000] The most turns to take.

TempMacro<float, 3> low = INFINITY, high = -INFINITY;
TempMacro<float> turning;  // The greatest change of a rotation in the last turn.
Temp<Face, Cotangents> shape;
Temp<Edge, double> weight;
Temp<Vertex, int> is_held;
Temp<Vertex, float> share;  // 1 at the selection, and 0 at the fixed vertices.
Temp<Vertex, float3x3> rotation;
Temp<Face, float3x3> on_face;
Temp<Face, int> has_moved;
Temp<Vertex, double3> pull;

double3 side(Vertex from, Vertex to) {
    return context.precise_position(to) - context.precise_position(from);
}

double3x3 turned(double part) {
    double3 angle = cast<double3>(rotate) * (part * acos(-1.0) / 180);
    double3 c = {cos(angle.x), cos(angle.y), cos(angle.z)},
            s = {sin(angle.x), sin(angle.y), sin(angle.z)};
    return double3x3{c.z, -s.z, 0, s.z, c.z, 0, 0, 0, 1} *
           double3x3{c.y, 0, s.y, 0, 1, 0, -s.y, 0, c.y} *
           double3x3{1, 0, 0, 0, c.x, -s.x, 0, s.x, c.x};
}

FOR_EACH(F, f) { shape[f] = context.face_cotangents(f); }
FOR_EACH(E, e) { weight[e] = context.cotan_weight(e); }

FOR_EACH(V, v) {
    is_held[v] = selection[v] || (fixed.exists() && fixed[v]);
    share[v] = selection[v] != 0;
    if (!selection[v]) return;
    float3 own = position[v];
    low[0].min(own.x), low[1].min(own.y), low[2].min(own.z);
    high[0].max(own.x), high[1].max(own.y), high[2].max(own.z);
}

// The turns spread a rotation only slowly. So each vertex starts with a share of it.
SOLVE(share, 0, weight, 0, is_held);

FOR_EACH(V, v) {
    double3x3 own = turned(share[v]);
    double3 centre = (double3{low[0], low[1], low[2]} + double3{high[0], high[1], high[2]}) / 2;
    rotation[v] = cast<float3x3>(own);
    shift[v] = (own - double3x3::identity()) * (context.precise_position(v) - centre) +
               double(share[v]) * cast<double3>(translate);
}

REPEAT(iterations);

FOR_EACH(FV, f, v) {
    float3x3 none = float3x3::identity();
    on_face[f] = ((rotation[v[0]] - none) + (rotation[v[1]] - none) + (rotation[v[2]] - none)) / 3;
}

FOR_EACH(VF, v, faces) {
    double3 sum = {0, 0, 0};
    for (Face f : faces) {
        auto at = context.query<FV>(f);
        for (int i = 0; i < 3; ++i) {
            if (at[i] != v) continue;
            const auto& weights = shape[f].weights;
            sum += on_face[f] * (weights[i] * side(at[(i + 1) % 3], v) +
                                 weights[(i + 2) % 3] * side(at[(i + 2) % 3], v));
        }
    }
    pull[v] = sum;
}

SOLVE(shift, 0, weight, pull, is_held, 1e-6);

// How the face's sides, as they are now, go with what they were.
FOR_EACH(FV, f, v) {
    double3x3 covariance = {};
    for (int i = 0; i < 3; ++i) {
        double3 old = side(v[i], v[(i + 1) % 3]);
        covariance += outer(old + (shift[v[(i + 1) % 3]] - shift[v[i]]), shape[f].weights[i] * old);
    }
    on_face[f] = cast<float3x3>(covariance);
    has_moved[f] = shift[v[0]] != shift[v[1]] || shift[v[0]] != shift[v[2]];
}

ONCE { turning = 0; }

FOR_EACH(VF, v, faces) {
    float3x3 covariance = {};
    bool is_bent = false;
    for (Face f : faces) covariance += on_face[f], is_bent |= has_moved[f];
    // Parts that nothing pulls at keep their very bits.
    float3x3 own = is_bent ? polar(covariance).rotation : float3x3::identity();
    turning.max(largest_magnitude(own - rotation[v]));
    rotation[v] = own;
}

UNTIL(turning < 1e-4f || context.iteration() + 1 == iterations);

FOR_EACH(V, v) { moved[v] = cast<float3>(position[v] + shift[v]); }
