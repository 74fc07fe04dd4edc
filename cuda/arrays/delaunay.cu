// Flipping edges until no two opposite angles sum to more than pi (Dyer, Zhang and Möller, 2007).

// By how much the two angles exceed pi, in a measure that is near radians while it is small. It is
// zero within rounding, so that four points on a circle are not flipped back and forth.
inline float excess(const Editable& mesh, uint32_t side) {
    const auto cosine_and_sine = [&](uint32_t side) {
        const float3 apex = mesh.point(mesh.apex(side));
        const float3 a = mesh.point(mesh.vertex(side)) - apex,
                     b = mesh.point(mesh.end(side)) - apex;
        return normalize(float2{dot(a, b), length(cross(a, b))});
    };
    const float2 p = cosine_and_sine(side), q = cosine_and_sine(mesh.twin(side));
    if (p.x >= 0 && q.x >= 0) return 0;
    const float sine = p.x * q.y + p.y * q.x, cosine = p.x * q.x - p.y * q.y;
    if (p.x < 0 && q.x < 0 && cosine > 0) return 2 + sine;
    return sine < -2e-6f ? -sine : 0;
}

// The worst go first. Above -1, `cosine` spares edges whose flip would change the shape.
inline void rank(const Editable& mesh, uint32_t side, Maybe<int> selected, float cosine) {
    if (mesh.kind(side) != INNER || !mesh.is_selected(side, selected)) return;
    const float size = excess(mesh, side);
    if (size > 0 && (cosine <= -1 || flip_keeps_shape(mesh, side, cosine))) {
        mesh.set_rank(side, ~bit_cast<uint32_t>(size));
    }
}

// Starts from ranks that are all NONE.
PASS void rank_edge(uint32_t side, Editable mesh, Maybe<int> selected, double cosine) {
    if (mesh.is_leader(side)) rank(mesh, side, selected, cosine);
}

// An edge that must stay loses its rank, and sets the flag in `has_refused`.
inline bool decide_on(const Editable& mesh, uint32_t side, Out<uint32_t> has_refused) {
    if (check_flip(mesh, side) == ALLOWED) return true;
    mesh.set_rank(side, NONE), store_relaxed(has_refused[0], 1);
    return false;
}

// The edges around the two faces may have to go next.
inline void make(const Editable& mesh, uint32_t side, Maybe<int> selected, float cosine) {
    const uint32_t twin = mesh.twin(side);
    flip(mesh, side);
    const uint32_t outer[] = {side, previous_corner(side), twin, previous_corner(twin)};
    for (uint32_t own : outer) rank(mesh, own, selected, cosine);
}

PASS bool decide(uint32_t i, Editable mesh, Round round, Out<uint32_t> has_refused) {
    return round.wins_flip(mesh, i) && decide_on(mesh, round.candidates[i].side, has_refused);
}

PASS void flip_winners(uint32_t i, Editable mesh, Round round, Subset winners, Maybe<int> selected,
                       double cosine) {
    if (winners.has(i)) make(mesh, round.candidates[i].side, selected, cosine);
}

// Makes up to `most` flips in each block, and counts them.
PASS Sum flip_in_blocks(uint32_t face, Editable mesh, Maybe<int> selected, double cosine,
                        uint32_t most, Out<uint32_t> has_refused) {
    constexpr uint32_t MOST_FACES = 32;
    return Block::sweep(
        face, mesh, NONE, most, [](uint32_t) {},
        [&](Block block, uint32_t side) {
            const bool is_allowed =
                block.surrounds(mesh, previous_corner(side), MOST_FACES) &&
                block.surrounds(mesh, previous_corner(mesh.twin(side)), MOST_FACES) &&
                decide_on(mesh, side, has_refused);
            if (is_allowed) make(mesh, side, selected, cosine);
            return is_allowed;
        });
}

// Unless some flips were refused, only features can be illegal.
PASS Sum count_illegal(uint32_t side, Editable mesh, Maybe<int> selected, bool has_refused) {
    return (has_refused || mesh.kind(side) != INNER) && mesh.is_leader(side) &&
           mesh.kind(side) < BORDER && mesh.is_selected(side, selected) &&
           mesh.is_selected(mesh.twin(side), selected) && excess(mesh, side) > 0;
}
