// How far the surface bends at each edge, in radians: 0 where flat or at a boundary, positive where
// convex. Of more than two faces on an edge, those of its diamond count.
In<Vertex, float3> position;
Out<Edge, float> dihedral_angle;

// The diamond is the edge's ends, v[0] and v[2], with the far corner of a face on either side.
FOR_EACH(EVDiamond, e, v) {
    if (!v[1].is_valid() || !v[3].is_valid()) {
        dihedral_angle[e] = 0;
        return;
    }
    float3 start = position[v[0]], along = normalize(position[v[2]] - start);
    float3 left = normalize(cross(along, position[v[1]] - start));
    float3 right = normalize(cross(position[v[3]] - start, along));
    float sine = dot(cross(left, right), along), cosine = dot(left, right);
    // Both are zero where a face has no area, and so no direction.
    dihedral_angle[e] = sine == 0 && cosine == 0 ? 0 : atan2(sine, cosine);
}
