// Cutting each face into four, at the midpoints or by Loop's rules (1987). An edge that does not
// have two faces is a crease, and follows a cubic spline. The vertex on edge `e` comes `e` after
// the old ones.

// Child `i` of a face has its corner `i`, and the fourth lies in the middle.
PASS uint3 child(uint32_t face, In<uint3> faces, In<uint3> sides, uint32_t first_new) {
    const uint32_t i = face % 4;
    const uint3 own = sides[face / 4];
    const auto middle = [&](uint32_t side) { return first_new + (at(own, side) >> 1); };
    if (i == 3) return {middle(0), middle(1), middle(2)};
    return {at(faces[face / 4], i), middle(i), middle((i + 2) % 3)};
}

PASS uint32_t parent(uint32_t face, uint32_t levels) { return face >> 2 * levels; }

PASS Blend vertex_source(uint32_t vertex, In<uint2> edges, uint32_t first_new) {
    if (vertex < first_new) return Blend::of(vertex);
    return Blend::between(edges[vertex - first_new].x, edges[vertex - first_new].y);
}

PASS Blend corner_source(uint32_t corner) {
    const uint32_t first = corner / 12 * 3, child = corner / 3 % 4, i = corner % 3;
    if (child < 3 && i == 0) return Blend::of(first + child);
    const uint32_t side = first + (child == 3 ? i : i == 1 ? child : (child + 2) % 3);
    return Blend::between(side, next_corner(side));
}

inline double3 midpoint(In<float3> positions, uint32_t a, uint32_t b) {
    return (cast<double3>(positions[a]) + cast<double3>(positions[b])) * 0.5;
}

PASS float3 by_midpoints(uint32_t vertex, In<float3> positions, In<uint2> edges) {
    if (vertex < positions.size()) return positions[vertex];
    const uint2 ends = edges[vertex - positions.size()];
    return cast<float3>(midpoint(positions, ends.x, ends.y));
}

PASS float3 by_loop(uint32_t vertex, In<float3> positions, In<uint32_t> corners, In<uint2> edges,
                    Lists edges_at, EdgeFaces faces_on) {
    if (vertex >= positions.size()) {
        const uint32_t edge = vertex - positions.size();
        const double3 middle = midpoint(positions, edges[edge].x, edges[edge].y);
        if (faces_on.counts[edge] != 2) return cast<float3>(middle);
        const auto apex = [&](uint32_t side) { return corners[previous_corner(side)]; };
        const uint2 pair = faces_on.pairs[edge];
        return cast<float3>(0.75 * middle + 0.25 * midpoint(positions, apex(pair.x), apex(pair.y)));
    }
    const float3 own = positions[vertex];
    float3 inner = {0, 0, 0}, along_creases = {0, 0, 0};
    uint32_t inner_count = 0, creases = 0;
    for (uint32_t place = edges_at.begin(vertex); place < edges_at.end(vertex); ++place) {
        const uint32_t edge = edges_at.items[place], other = edges[edge].x ^ edges[edge].y ^ vertex;
        if (other == vertex) continue;
        if (faces_on.counts[edge] == 2) {
            inner += positions[other] - own, ++inner_count;
        } else {
            along_creases += positions[other] - own, ++creases;
        }
    }
    if (creases == 2) return own + along_creases / 8.0f;
    if (creases > 0 || inner_count == 0) return own;
    const float kept = 0.375f + 0.25f * cos(2 * PI / inner_count);
    return own + (0.625f - kept * kept) / inner_count * inner;
}

// The vertex of the joined surface that one of the split mesh takes its point from.
PASS uint32_t joined_vertex(uint32_t vertex, In<uint32_t> first_copies, In<uint32_t> joined_edges) {
    const uint32_t first_new = first_copies.size();
    return vertex < first_new ? first_copies[vertex] : first_new + joined_edges[vertex - first_new];
}

// The rest is for a selection. Its faces are cut into four, and those beside it into two or three,
// so that no crack opens.

enum Touch : uint32_t { BY_SELECTED = 1, BY_OTHER = 2 };

// For the edges and the vertices of the joined surface.
PASS void mark_touched(uint32_t side, In<int> selected, In<uint32_t> corners, In<uint32_t> sides,
                       Out<uint32_t> edges, Out<uint32_t> vertices) {
    const uint32_t touch = selected[side / 3] ? BY_SELECTED : BY_OTHER;
    atomic_fetch_or(&edges[sides[side] >> 1], touch);
    atomic_fetch_or(&vertices[corners[side]], touch);
}

PASS bool is_split(uint32_t i, In<uint32_t> touches, Maybe<uint32_t> sides) {
    return touches[sides ? sides[i] >> 1 : i] & BY_SELECTED;
}

PASS void cut_selected(uint32_t face, In<uint32_t> corners, In<uint32_t> sides,
                       In<float3> positions, Subset split_edges, Subset split_sides,
                       Out<uint32_t> new_corners, Out<Blend> blends, Out<uint32_t> parents) {
    const uint32_t old = 3 * face, first = face + split_sides.rank(old);
    uint32_t mask = 0;
    for (uint32_t i = 0; i < 3; ++i) mask |= split_sides.has(old + i) << i;
    const auto size = [&](uint32_t side) {
        return distance(positions[corners[side]], positions[corners[next_corner(side)]]);
    };
    const Pieces pieces =
        Pieces::of(mask, [&](uint32_t i, uint32_t j) { return size(old + i) >= size(old + j); });
    for (uint32_t k = 0; k < 3 * pieces.count; ++k) {
        const uint32_t side = old + pieces.corners[k] % 3, place = 3 * first + k;
        const bool is_new = pieces.corners[k] >= 3;
        new_corners[place] =
            is_new ? positions.size() + split_edges.rank(sides[side] >> 1) : corners[side];
        blends[place] = Blend::between(side, is_new ? next_corner(side) : side);
        parents[place / 3] = face;
    }
}

// A vertex that another face touches lies as it does in `flat`.
PASS float3 within_selection(uint32_t vertex, In<float3> flat, In<float3> smooth,
                             In<uint32_t> vertex_touches, In<uint32_t> edge_touches,
                             In<uint32_t> split_edges) {
    const uint32_t first_new = vertex_touches.size();
    const uint32_t edge = vertex < first_new ? NONE : split_edges[vertex - first_new];
    const uint32_t touch = edge == NONE ? vertex_touches[vertex] : edge_touches[edge];
    return touch == BY_SELECTED ? smooth[edge == NONE ? vertex : first_new + edge] : flat[vertex];
}
