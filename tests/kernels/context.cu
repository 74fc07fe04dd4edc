// What the context says of each element and patch.
Out<Vertex, uint4> vertex_place{"place"};
Out<Edge, uint4> edge_place{"place"};
Out<Face, uint4> face_place{"place"};
Out<Corner, uint4> corner_place{"place"};
Out<Vertex, uint2> ribbon_size_and_sum;
Out<Vertex, float3> extent;

template <class H>
uint4 place(H handle) {
    const H again = context.get_handle<H>(context.linear_id_fast(handle));
    return {context.patch_id(handle), context.local_id(handle), context.linear_id(again),
            context.prefix<H>()[context.get_num_patches()] + context.get_num<H>()};
}

FOR_EACH(E, e) { edge_place[e] = place(e); }
FOR_EACH(F, f) { face_place[f] = place(f); }
FOR_EACH(C, c) { corner_place[c] = place(c); }

FOR_EACH(V, v) {
    vertex_place[v] = place(v);
    extent[v] = context.bbox_max() - context.bbox_min();
    uint2 found = {};
    for (Face f : context.ribbon(context.patch_id(v))) found += uint2{1, f.id};
    ribbon_size_and_sum[v] = found;
}
