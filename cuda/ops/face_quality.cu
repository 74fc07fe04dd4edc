// How well shaped each face is: 1 if equilateral, 0 if flat.
//
// This is the area over the sum of the squared sides. It needs no angles, and it falls for needles
// and for caps alike.
In<Vertex, float3> position;
Out<Face, float> quality;

FOR_EACH(FV, f, v) {
    float3 a = position[v[1]] - position[v[0]], b = position[v[2]] - position[v[0]];
    float size = max(largest_magnitude(a), largest_magnitude(b));
    if (size == 0) {
        quality[f] = 0;
        return;
    }
    // The ratio does not depend on scale, but squares could overflow or vanish.
    a /= size, b /= size;
    float squares = length_squared(a) + length_squared(b) + length_squared(a - b);
    quality[f] = clamp(2 * sqrt(3.0f) * length(cross(a, b)) / squares, 0, 1);
}
