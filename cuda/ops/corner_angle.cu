// The angle at every corner, in radians.
In<Vertex, float3> position;
Out<Corner, float> angle;

// One thread for each face loads each position once, where one for each corner would load it
// thrice.
FOR_EACH(FV, f, v) {
    float3 a = position[v[0]], b = position[v[1]], c = position[v[2]];
    angle[corner(f, 0)] = angle_at(a, b, c);
    angle[corner(f, 1)] = angle_at(b, c, a);
    angle[corner(f, 2)] = angle_at(c, a, b);
}
