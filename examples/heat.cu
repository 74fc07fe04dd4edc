// Lets heat flow along the edges from vertex 0, and counts the vertices that it has warmed.
In<Vertex, float3> position;
InOut<Vertex, float> heat;
Temp<Vertex, float> inflow;
Param<float> rate = 0.5f;  // [0, 1] The share of the difference that flows in one step.
Macro<uint32_t> warm;

FOR_EACH(VV, v, ring) {
    float sum = 0, weights = 0;
    for (Vertex other : ring) {
        float weight = 1 / max(distance(position[v], position[other]), 1e-9f);
        sum += weight * (heat[other] - heat[v]);
        weights += weight;
    }
    inflow[v] = weights > 0 ? sum / weights : 0;
}

FOR_EACH(V, v) {
    heat[v] = v.id == 0 ? 1 : heat[v] + rate * inflow[v];
    if (heat[v] > 0.01f) warm += 1;
}
