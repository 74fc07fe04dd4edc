// Splitting edges at their middles. Any number can be split at once, as each face falls into pieces
// by itself. The table is written anew, without the faces that are gone.

PASS bool is_there(uint32_t face, Editable mesh) { return mesh.vertex(3 * face) != NONE; }

// The new vertex of each of `edges` follows the old ones, and `middles` names it for each side.
PASS void add_middle(uint32_t vertex, Editable mesh, In<Candidate> edges, Out<Node> nodes,
                     Out<uint32_t> states, Out<uint32_t> middles) {
    if (vertex < mesh.nodes.size()) {
        nodes[vertex] = mesh.nodes[vertex], states[vertex] = mesh.states[vertex];
        return;
    }
    const uint32_t leader = edges[vertex - mesh.nodes.size()].side;
    const uint32_t a = mesh.vertex(leader), b = mesh.end(leader);
    const Kind kind = mesh.kind(leader);
    uint32_t state = MOVED;
    if (kind != INNER) state |= ON_FEATURE;
    if (kind != INNER && mesh.state(a) & mesh.state(b) & FIXED) state |= FIXED | PINNED;
    if (kind == SEAM || kind == CUT) state |= ON_SEAM;
    if (kind > BORDER) state |= TANGLED;
    nodes[vertex] = {0.5f * mesh.point(a) + 0.5f * mesh.point(b), leader}, states[vertex] = state;
    for (uint32_t side = leader; middles[side] == NONE; side = mesh.twin(side)) {
        middles[side] = vertex;
    }
}

// Where an old side has gone: its half from its own start, and the other half or else the same.
using Halves = uint2;

// The first piece keeps the face's place. The others follow all faces, one for each split side.
PASS void cut_face(uint32_t face, Editable mesh, Subset faces, uint32_t face_count,
                   Maybe<uint32_t> middles, MaybeSubset split_sides, Out<Side> sides,
                   Out<uint32_t> origins, Out<Halves> halves) {
    if (!faces.has(face)) return;
    const uint32_t old = 3 * face, first = 3 * faces.rank(face);
    uint32_t mask = 0;
    for (uint32_t i = 0; middles && i < 3; ++i) mask |= split_sides.has(old + i) << i;
    if (mask == 0) {
        for (uint32_t i = 0; i < 3; ++i) {
            sides[first + i].vertex = mesh.vertex(old + i);
            origins[first + i] = mesh.origins[old + i], halves[old + i] = {first + i, first + i};
        }
        return;
    }
    const Pieces pieces = Pieces::of(mask, [&](uint32_t i, uint32_t j) {
        const uint32_t p = mesh.ranks[old + i], q = mesh.ranks[old + j];
        return p != q ? p < q
                      : length_squared(mesh.along(old + i)) >= length_squared(mesh.along(old + j));
    });
    const uint32_t others = 3 * (face_count + split_sides.rank(old));
    const auto place = [&](uint32_t k) { return k < 3 ? first + k : others + k - 3; };
    int gains[6] = {-1, -1, -1, 0, 0, 0};
    for (uint32_t k = 0; k < 3 * pieces.count; ++k) {
        const uint32_t from = pieces.corners[k], to = pieces.corners[next_corner(k)];
        const uint32_t side = old + from % 3, own = place(k);
        sides[own].vertex = from < 3 ? mesh.vertex(side) : middles[side];
        origins[own] = mesh.origins[side], ++gains[from];
        const bool starts_side = from < 3 && to == (mask >> from & 1 ? from + 3 : (from + 1) % 3);
        const bool ends_side = to == (from + 1) % 3 && (from >= 3 || starts_side);
        if (starts_side) halves[side].x = own;
        if (ends_side) halves[side].y = own;
        for (uint32_t j = 0; j < 3 * pieces.count; ++j) {
            if (pieces.corners[j] == to && pieces.corners[next_corner(j)] == from) {
                sides[own].link = link_to(place(j), INNER);
            }
        }
    }
    for (uint32_t i = 0; i < 6; ++i) {
        if (gains[i] != 0)
            mesh.add_faces(i < 3 ? mesh.vertex(old + i) : middles[old + i - 3], gains[i]);
    }
}

PASS void link_halves(uint32_t side, Editable mesh, In<Halves> halves, Out<Side> sides) {
    const Side old = mesh.sides[side];
    if (old.vertex == NONE) return;
    const Halves own = halves[side], other = halves[old.twin()];
    const bool runs_alike = mesh.vertex(old.twin()) == old.vertex;
    sides[own.x].link = link_to(runs_alike ? other.x : other.y, old.kind());
    sides[own.y].link = link_to(runs_alike ? other.y : other.x, old.kind());
}

PASS void renumber_corner(uint32_t vertex, Editable mesh, In<Halves> halves, uint32_t first_new) {
    uint32_t& corner = mesh.nodes[vertex].corner;
    if (corner != NONE) corner = vertex < first_new ? halves[corner].x : halves[corner].y;
}
