// The area of every face.
In<Vertex, float3> position;
Out<Face, float> area;

FOR_EACH(FV, f, v) {
    float3 a = position[v[0]];
    // Two sides span a parallelogram, which is twice the triangle.
    area[f] = length(cross(position[v[1]] - a, position[v[2]] - a)) / 2;
}
