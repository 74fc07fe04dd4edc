// Normals that stay sharp at creases: each corner averages only those faces around its vertex that
// lie nearly as its own face does. Run vertex_normal first.
In<Vertex, float3> position, normal;
Out<Corner, float3> corner_normal{"normal"};
Param<float> crease = 40.0f;  // [0, 180] Faces more degrees apart than this are not averaged.

// Twice the face's area, along its normal.
float3 area_vector(Face f) {
    auto v = context.query<FV>(f);
    return cross(position[v[1]] - position[v[0]], position[v[2]] - position[v[0]]);
}

FOR_EACH(FV, f, v) {
    float3 own = normalize(area_vector(f));
    float least_cosine = cos(crease * PI / 180);
    for (int i = 0; i < 3; ++i) {
        auto faces = context.query<VF>(v[i]);
        float3 sum = {0, 0, 0};
        // Every corner of a vertex visits all its faces, which is too slow for a hub of thousands.
        if (faces.size() > 256) {
            sum = dot(normal[v[i]], own) >= least_cosine ? normal[v[i]] : own;
        } else {
            for (Face other : faces) {
                float3 area = area_vector(other);
                if (other == f || dot(area, own) >= least_cosine * length(area)) sum += area;
            }
        }
        corner_normal[corner(f, i)] = normalize(sum);
    }
}
