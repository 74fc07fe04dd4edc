// How high each vertex lies above the nearest point of another mesh.
Surface target;  // The mesh to compare with.
In<Vertex, float3> position;
Out<Vertex, float> height;

FOR_EACH(V, v) {
    Hit hit = target.closest_point(position[v]);
    height[v] = position[v].y - hit.point.y;
}
