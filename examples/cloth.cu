// A cloth that falls onto another mesh. Give it that mesh as `obstacle`, and press Play.
//
// Each run is one frame of position-based dynamics (Müller, Heidelberger, Hennix and Ratcliff,
// 2007), in small steps. The velocities and the edges' own lengths stay on the mesh between runs.
JOIN_SEAMS;
Surface obstacle;
InOut<Vertex, float3> position, velocity;
InOut<Edge, float> rest_length;
Param<float> gravity = 2;  // [0, 20] In sizes of the cloth, for each second squared. Down is -y.
Param<float> friction = 0.5f;  // [0, 1]
Param<int> steps = 40;         // [1, 1000] In a frame. More make the cloth stretch less.
Temp<Vertex, float3> predicted, corrected;
TempMacro<float> lengths;

float step_time() { return 1 / (60.0f * steps); }
float spacing() { return lengths / context.get_num<Edge>(); }

FOR_EACH(EV, e, v) {
    if (rest_length[e] == 0) rest_length[e] = distance(position[v[0]], position[v[1]]);
    lengths += rest_length[e];
}

REPEAT(steps);

FOR_EACH(V, v) {
    float size = spacing() * sqrt(float(context.get_num<Vertex>()));
    velocity[v].y -= gravity * size * step_time();
    predicted[v] = position[v] + velocity[v] * step_time();
}

// Each edge pulls its ends towards its own length. Pushing them apart is weaker, so that folds
// form.
FOR_EACH(VE, v, edges) {
    auto ring = context.query<VV>(v);
    float3 pull = {0, 0, 0};
    for (int i = 0; i < ring.size(); ++i) {
        float3 side = predicted[ring[i]] - predicted[v];
        float excess = length(side) - rest_length[edges[i]];
        pull += normalize(side) * excess * (excess > 0 ? 1 : 0.05f);
    }
    corrected[v] = predicted[v] + pull / max(ring.size(), 1);
}

// The cloth keeps a little away from the obstacle, so that none of that shows between its vertices.
FOR_EACH(V, v) {
    float3 place = corrected[v];
    float gap = 0.6f * spacing();
    Hit hit = obstacle.closest_point(place, gap);
    if (hit.is_valid()) {
        float3 outwards = normalize(position[v] - hit.point), stride = place - position[v];
        float depth = gap - dot(place - hit.point, outwards);
        float3 slip = stride - dot(stride, outwards) * outwards;
        place += depth * outwards - normalize(slip) * min(length(slip), friction * depth);
    }
    velocity[v] = (place - position[v]) / step_time() * (1 - 2 * step_time());
    position[v] = place;
}

UNTIL(false);
