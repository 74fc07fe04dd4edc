// Marks the edges that have only one face, and their vertices.
//
// A pass is complete before the next begins, so the second can read what the first wrote.
Out<Edge, int> on_edge{"boundary"};
Out<Vertex, int> on_vertex{"boundary"};

FOR_EACH(EF, e, faces) { on_edge[e] = faces.size() == 1; }

FOR_EACH(VE, v, edges) {
    int any = 0;
    for (Edge e : edges) any |= on_edge[e];
    on_vertex[v] = any;
}
