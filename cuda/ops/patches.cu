// The patch that owns each element, and how many ribbons hold each face. Changes no order: to make
// the patches compact, run partition.
Out<Face, int> of_face{"patch"}, ribbons{"ribbon"};
Out<Vertex, int> of_vertex{"patch"};
Out<Edge, int> of_edge{"patch"};

FOR_EACH(V, v) { of_vertex[v] = context.patch_id(v); }

FOR_EACH(E, e) { of_edge[e] = context.patch_id(e); }

// A face is in the ribbon of every other patch that owns one of its vertices.
FOR_EACH(FV, f, v) {
    int own = context.patch_id(f), a = of_vertex[v[0]], b = of_vertex[v[1]], c = of_vertex[v[2]];
    of_face[f] = own;
    ribbons[f] = (a != own) + (b != own && b != a) + (c != own && c != a && c != b);
}
