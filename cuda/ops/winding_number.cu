// How often a surface winds around each vertex: 1 inside a solid, and 0 outside. It changes only a
// little if the surface has holes or is not welded.
Surface of;  // The mesh to be inside of.
Out<Vertex, float> winding_number;

FOR_EACH(V, v) { winding_number[v] = of.winding_number(context.precise_position(v)); }
