// Choosing the candidates for a round of edits, and making their claims. See `edge_edits.cuh`.

PASS bool is_ranked(uint32_t side, Editable mesh) {
    return mesh.ranks[side] != NONE && mesh.is_leader(side);
}

// An even sample of the ranks of some sides, or of all.
PASS uint32_t sample_rank(uint32_t i, Editable mesh, Maybe<uint32_t> among, uint32_t total) {
    const uint32_t size = among ? among.size() : mesh.ranks.size();
    const uint32_t place = size == total ? i : slot_of(i * 0x9e3779b97f4a7c15ull, size);
    return mesh.ranks[among ? among[place] : place];
}

inline uint32_t first_side(const Editable& mesh, uint32_t face, uint32_t ignored_bits,
                           uint32_t seed) {
    uint32_t first = NONE;
    uint64_t least = ~0ull;
    for (uint32_t side = 3 * face; side < 3 * face + 3; ++side) {
        const uint32_t rank = mesh.ranks[side];
        const uint64_t key = key_of(rank, min(side, mesh.twin(side)), ignored_bits, seed);
        if (rank != NONE && key < least) first = side, least = key;
    }
    return first;
}

// Two edges of one face cannot change together. So most can wait: only an edge that comes first in
// both of its faces is listed, by the face of its leader.
PASS bool has_candidate(uint32_t face, Editable mesh, uint32_t most, uint32_t ignored_bits,
                        uint32_t seed) {
    const uint32_t least = mesh.least_rank(3 * face);
    if (least == NONE || uint64_t(least) >> ignored_bits > uint64_t(most) >> ignored_bits) {
        return false;
    }
    const uint32_t side = first_side(mesh, face, ignored_bits, seed), twin = mesh.twin(side);
    return side <= twin && first_side(mesh, twin / 3, ignored_bits, seed) == twin;
}

inline Candidate candidate_at(const Editable& mesh, uint32_t side) {
    return {side, mesh.vertex(side), mesh.end(side), mesh.ranks[side]};
}

PASS Candidate of_face(uint32_t i, Editable mesh, In<uint32_t> faces, uint32_t ignored_bits,
                       uint32_t seed) {
    return candidate_at(mesh, first_side(mesh, faces[i], ignored_bits, seed));
}

PASS Candidate of_side(uint32_t i, Editable mesh, In<uint32_t> sides) {
    return candidate_at(mesh, sides[i]);
}

// A collapse takes time in proportion to the faces at its ends, and holds up all their edges. So
// one with more than `most_faces` is dropped. This pass and the next give the places claimed.
PASS uint2 claim_ends(uint32_t i, Editable mesh, Round round, uint32_t most_faces) {
    if (!round.is_current(mesh, i)) return {NONE, NONE};
    const Candidate own = round.candidates[i];
    if (mesh.face_count(own.from) + mesh.face_count(own.to) > most_faces) {
        mesh.set_rank(own.side, NONE);
        return {NONE, NONE};
    }
    round.claim(own.from, round.key(i)), round.claim(own.to, round.key(i));
    return {own.from, own.to};
}

PASS uint3 claim_faces(uint32_t i, Editable mesh, Round round) {
    if (!round.is_current(mesh, i)) return {NONE, NONE, NONE};
    const uint32_t side = round.candidates[i].side;
    const uint3 places = {side / 3, mesh.twin(side) / 3, round.place_of_new_edge(mesh, side)};
    for (uint32_t k = 0; k < 3; ++k) round.claim(at(places, k), round.key(i));
    return places;
}

PASS void release(uint32_t i, In<uint32_t> places, Out<uint64_t> claims) {
    if (places[i] != NONE) store_relaxed(claims[places[i]], ~0ull);
}

// The edges at the vertex that stays lose their ranks.
PASS void collapse_winners(uint32_t i, Editable mesh, Original old, Round round, Subset winners,
                           In<Decision> decisions, Out<uint32_t> on_border) {
    if (!winners.has(i)) return;
    const Collapse collapse = decisions[i].collapse(round.candidates[i]);
    collapse.apply(mesh, old, on_border);
    mesh.for_each_edge(collapse.kept, [&](uint32_t side, uint32_t) { mesh.set_rank(side, NONE); });
}

PASS void flip_winners(uint32_t i, Editable mesh, Round round, Subset winners) {
    if (winners.has(i)) flip(mesh, round.candidates[i].side);
}
