// A digest of every query's answer, which depends on its order, and the raw entries of FE.
Out<Vertex, uint32_t> vv, ve, vf, orientedvv, orientedve, orientedvf;
Out<Edge, uint32_t> ev, ef, evdiamond;
Out<Face, uint32_t> fv, fe, ff;
Out<Corner, uint2> side;

// Zero unless indexing and iterating agree.
template <class Neighbours>
uint32_t digest(Neighbours neighbours) {
    uint32_t indexed = neighbours.size(), iterated = indexed;
    for (int i = 0; i < neighbours.size(); ++i) indexed = indexed * 1000003 + neighbours[i].id;
    for (auto neighbour : neighbours) iterated = iterated * 1000003 + neighbour.id;
    return indexed == iterated ? indexed : 0;
}

FOR_EACH(VV, v, found) { vv[v] = digest(found); }
FOR_EACH(VE, v, found) { ve[v] = digest(found); }
FOR_EACH(VF, v, found) { vf[v] = digest(found); }
FOR_EACH(EV, e, found) { ev[e] = digest(found); }
FOR_EACH(EF, e, found) { ef[e] = digest(found); }
FOR_EACH(EVDiamond, e, found) { evdiamond[e] = digest(found); }
FOR_EACH(FF, f, found) { ff[f] = digest(found); }
FOR_EACH_ORIENTED(VV, v, found) { orientedvv[v] = digest(found); }
FOR_EACH_ORIENTED(VE, v, found) { orientedve[v] = digest(found); }
FOR_EACH_ORIENTED(VF, v, found) { orientedvf[v] = digest(found); }

FOR_EACH(FE, f, edges) {
    fe[f] = digest(edges);
    fv[f] = digest(context.query<FV>(f));
    for (int i = 0; i < 3; ++i) {
        auto [edge, dir] = context.unpack_edge_dir(edges.packed(i));
        side[corner(f, i)] = {edge.id, dir};
    }
}
