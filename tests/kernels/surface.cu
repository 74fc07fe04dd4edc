// Every query of a surface, from each vertex.
Surface target;
In<Vertex, float3> position;
OptionalIn<Vertex, float3> direction;
In<Vertex, float3> theirs{"target.position"};
Out<Vertex, float> gap, near_gap, depth, turns;
Out<Vertex, float3> foot, sampled, landing;
Out<Vertex, int> is_blocked;
// How many, and the sum of their numbers.
Out<Vertex, uint2> in_box, within;

FOR_EACH(V, v) {
    const float3 p = position[v], along = direction.exists() ? direction[v] : float3{0, 0, 1};
    const Hit nearest = target.closest_point(p), hit = target.cast_ray(p, along);
    gap[v] = nearest.distance, foot[v] = nearest.point, sampled[v] = sample(theirs, nearest);
    near_gap[v] = target.closest_point(p, 0.25f).distance;
    depth[v] = hit.distance, landing[v] = sample(theirs, hit);
    is_blocked[v] = target.occluded(p, along, 0.5f);
    turns[v] = target.winding_number(p);
    uint2 faces = {0, 0}, vertices = {0, 0};
    target.for_each_face_in(p - 0.25f, p + 0.5f, [&](Face f) { faces += uint2{1, f.id}; });
    target.for_each_vertex_within(p, 0.5f, [&](Vertex u) { vertices += uint2{1, u.id}; });
    in_box[v] = faces, within[v] = vertices;
}
