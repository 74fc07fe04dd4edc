// The greatest and the least curvature, k1 and k2, and their directions. They are positive where
// the surface is convex. A vertex without area gets zeros.
//
// They are the eigenvalues and eigenvectors of the rate at which the normal turns. That is constant
// on each face, and is averaged around each vertex (after Rusinkiewicz, 2004).
JOIN_SEAMS;
Out<Vertex, float> k1, k2;
Out<Vertex, float3> direction1, direction2;

// The gradient of the normal times an area, and that area.
struct Turning {
    float3x3 gradient;
    float area;
    bool is_inner;

    void add(const Turning& other) {
        gradient += other.gradient, area += other.area, is_inner |= other.is_inner;
    }
};

Temp<Vertex, float3> normal;
Temp<Vertex, int> on_border;
Temp<Face, Turning> on_face;
Temp<Vertex, Turning> around;

// These weights are exact for points on a sphere (Max, 1999).
FOR_EACH(VF, v, faces) {
    float3 sum = {0, 0, 0};
    for (Face f : faces) {
        auto at = context.query<FV>(f);
        Vertex next = at[0] == v ? at[1] : at[1] == v ? at[2] : at[0];
        Vertex previous = at[0] == v ? at[2] : at[1] == v ? at[0] : at[1];
        float3 a = context.span(v, next), b = context.span(v, previous);
        // A side that has all but collapsed must not take over.
        float least = 1e-6f * (dot(a, a) + dot(b, b));
        if (least > 0) sum += cross(a / max(dot(a, a), least), b / max(dot(b, b), least));
    }
    normal[v] = normalize(sum);
    on_border[v] = faces.size() != context.query<VE>(v).size();
}

FOR_EACH(FV, f, v) {
    float3 a = context.span(v[0], v[1]), b = context.span(v[0], v[2]);
    float3 up = normalize(cross(a, b));
    float3x3 gradient = outer(normal[v[1]] - normal[v[0]], cross(b, up)) +
                        outer(normal[v[2]] - normal[v[0]], cross(up, a));
    // A normal on the border leans inwards, so its faces count only where there are no others.
    bool is_inner = !on_border[v[0]] && !on_border[v[1]] && !on_border[v[2]];
    float weight = is_inner ? 1 : 1e-4f;
    on_face[f] = {weight * gradient, weight * length(cross(a, b)), is_inner};
}

FOR_EACH(VF, v, faces) {
    Turning sum = {};
    for (Face f : faces) sum.add(on_face[f]);
    around[v] = sum;
}

FOR_EACH(VV, v, ring) {
    Turning sum = around[v];
    if (!sum.is_inner) {
        for (Vertex other : ring) sum.add(around[other]);
    }
    float3 up = normal[v];
    float3 x = normalize(cross(up, fabs(up.x) < 0.7f ? float3{1, 0, 0} : float3{0, 1, 0})),
           y = cross(up, x);
    float3x3 rate = sum.area > 0 ? sum.gradient / sum.area : float3x3{};
    auto [values, vectors] = eigen_symmetric(
        float2x2{dot(x, rate * x), dot(x, rate * y), dot(y, rate * x), dot(y, rate * y)});
    float3 first = vectors(0, 0) * x + vectors(1, 0) * y;
    k1[v] = values.x, k2[v] = values.y;
    direction1[v] = first, direction2[v] = cross(up, first);
}
