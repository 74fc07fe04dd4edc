// A ripple that runs over the surface from one vertex. Press Play.
InOut<Vertex, float> height, speed;
Param<int> source = 0;         // The vertex that is shaken.
Param<float> damping = 0.01f;  // [0, 0.2] The share of its speed that a vertex loses in a step.
Param<int> iterations = 4;     // [1, 50] Steps for each frame.

// Two passes, so that no vertex moves while its neighbours are reading it.
FOR_EACH(VV, v, ring) {
    float pull = v.id == source ? 1 - 4 * height[v] : 0;
    for (Vertex other : ring) pull += height[other] - height[v];
    speed[v] = (1 - damping) * speed[v] + 0.5f * pull / (ring.size() + 4);
}

FOR_EACH(V, v) { height[v] += speed[v]; }
