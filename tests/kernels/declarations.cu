// Every kind of attribute and parameter.
enum class Sign { plus, minus };

In<Vertex, float3> position;
OptionalIn<Vertex, double> weight;
Temp<Face, float> third;
InOut<Vertex, float> gathered;
Out<Vertex, float3> shifted{"moved"};
Param<float3> shift = {1, 2, 3};
Param<Sign> sign = Sign::plus;
Param<bool> gathers = true;
Param<int> iterations = 1;  // [0, 9] Repeats.

FOR_EACH(F, f) { third[f] = 1 + f.id; }

FOR_EACH(FV, f, corners) {
    if (!gathers) return;
    for (Vertex v : corners) atomic_add(gathered[v], third[f] * (weight.exists() ? weight[v] : 1));
}

FOR_EACH(V, v) { shifted[v] = sign == Sign::plus ? position[v] + shift : position[v] - shift; }
