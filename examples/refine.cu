// Chooses the edges that are too long for how much the surface bends there. Run `curvature` before
// it, and `split_edges where=too_long` after it.
In<Vertex, float3> position;
In<Vertex, float> mean_curvature, gaussian_curvature;
Out<Edge, int> too_long;
Param<float> degrees = 15;  // [1, 90] How far the surface may turn along one edge.

FOR_EACH(EV, e, ends) {
    float bending = 0;
    for (Vertex v : ends) {
        // The larger of the two principal curvatures.
        float mean = fabs(mean_curvature[v]);
        bending += (mean + sqrt(fmax(mean * mean - gaussian_curvature[v], 0.0f))) / 2;
    }
    too_long[e] = bending * distance(position[ends[0]], position[ends[1]]) > degrees * PI / 180;
}
