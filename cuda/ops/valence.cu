// The number of edges at each vertex.
Out<Vertex, int> valence;

FOR_EACH(VE, v, edges) { valence[v] = edges.size(); }
