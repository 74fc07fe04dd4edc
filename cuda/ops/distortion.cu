// How the texture coordinates distort each face, and whether they turn it over.
//
// The map from a face to its image is linear. Its two singular values say how much it stretches at
// most and at least: their product is the change of area, and their ratio the change of shape.
OptionalIn<Corner, float2> corner_uv{"uv"};
OptionalIn<Vertex, float2> vertex_uv{"uv"};
Out<Face, float> angle_distortion, area_distortion;
Out<Face, int> flipped;
Temp<Face, double> growth;
TempMacro<double> area, image_area;

double2 uv_at(Face f, Vertex v, int i) {
    return cast<double2>(corner_uv.exists() ? corner_uv[corner(f, i)] : vertex_uv[v]);
}

FOR_EACH(FV, f, v) {
    // A face without area has no shape to lose.
    if (context.face_cotangents(f).is_flat) {
        angle_distortion[f] = 1, flipped[f] = 0, growth[f] = -1;
        return;
    }
    double3 origin = context.precise_position(v[0]);
    double3 a = context.precise_position(v[1]) - origin,
            b = context.precise_position(v[2]) - origin;
    double2x2 sides = double2x2{dot(a, a), dot(a, b), 0, length(cross(a, b))} / length(a);
    double2 first = uv_at(f, v[0], 0);
    auto image = double2x2::from_columns(uv_at(f, v[1], 1) - first, uv_at(f, v[2], 2) - first);

    double2 stretch = svd(image * inverse(sides)).values;
    double own = determinant(sides), theirs = determinant(image);
    angle_distortion[f] = theirs == 0 ? INFINITY : stretch.x / stretch.y;
    flipped[f] = theirs < 0;
    growth[f] = fabs(theirs) / own;
    if (fabs(theirs) > 0) area += own, image_area += fabs(theirs);
}

// The scale of the whole map is no distortion.
FOR_EACH(F, f) {
    double own = growth[f];
    area_distortion[f] = own < 0 ? 1 : own == 0 ? 0 : own * area / image_area;
}
