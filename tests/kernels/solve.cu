// SOLVE, on whatever it is given.
InOut<Vertex, double2> x;
In<Vertex, double> diagonal;
In<Edge, double> weight;
In<Vertex, double2> rhs;
OptionalIn<Vertex, int> fixed;
Out<Vertex, float> single;
Temp<Vertex, float> first;

FOR_EACH(V, v) { single[v] = x[v].x, first[v] = rhs[v].x; }
SOLVE(x, diagonal, weight, rhs, fixed);
SOLVE(single, diagonal, weight, first, fixed);
