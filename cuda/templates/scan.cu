// The area of all faces up to each one, starting afresh in every patch.
In<Vertex, float3> position;
Out<Face, float> running_area;

float area(Face f) {
    auto v = context.query<FV>(f);
    return length(cross(position[v[1]] - position[v[0]], position[v[2]] - position[v[0]])) / 2;
}

SCAN(
    Inclusive, Plus, patches(F), [&](Face f) { return area(f); },
    [&](Face f, float sum) { running_area[f] = sum; });
