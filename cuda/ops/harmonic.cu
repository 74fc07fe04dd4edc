// Keeps an attribute's values at the selected vertices, and fills in the others as smoothly as can
// be.
//
// That is Laplace's equation, with cotangent weights. The operator `harmonic` runs this file for
// each component of any attribute, as doubles.
JOIN_SEAMS;
In<Vertex, int> selection;
InOut<Vertex, double> value;
Out<Vertex, float> reached;  // 1 in the parts that have a selected vertex, and 0 elsewhere.
Temp<Edge, double> weight;

FOR_EACH(E, e) { weight[e] = context.cotan_weight(e); }

// A part that nothing anchors gets the solution of mean zero.
FOR_EACH(V, v) { reached[v] = 1; }
SOLVE(reached, 0, weight, 0, selection);

// The matrix is the same, and so is not set up again.
SOLVE(value, 0, weight, 0, selection, 1e-9);
