// The number of edges on the way from vertex 0, by a loop that ends when nothing changes any more.
Out<Vertex, float> hops;
Temp<Vertex, float> next;
Macro<uint32_t> changed;

FOR_EACH(V, v) { hops[v] = v.id == 0 ? 0 : INFINITY; }

REPEAT(100000);
ONCE { changed = 0; }
FOR_EACH(VV, v, ring) {
    float least = hops[v];
    for (Vertex other : ring) least = min(least, hops[other] + 1);
    changed += least < hops[v];
    next[v] = least;
}
FOR_EACH(V, v) { hops[v] = next[v]; }
UNTIL(changed == 0);
