// Unit normals of the faces, on the side from which their corners run anticlockwise. A face without
// area gets zero.
In<Vertex, float3> position;
Out<Face, float3> normal;

FOR_EACH(FV, f, v) {
    float3 a = position[v[0]];
    normal[f] = normalize(cross(position[v[1]] - a, position[v[2]] - a));
}
