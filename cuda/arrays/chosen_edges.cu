// Edits of the edges that the user has chosen.

// `sides` is FE of the mesh as it is stored, in which a seam is two edges. Either may be chosen.
// NaN has the last priority.
PASS void rank_chosen(uint32_t side, Editable mesh, In<uint32_t> sides, In<int> chosen,
                      MaybeColumn priorities) {
    const auto rank = [&](uint32_t side) {
        const uint32_t edge = sides[side] >> 1;
        if (!chosen[edge] || mesh.kind(side) == IMPROPER) return NONE;
        if (!priorities.words) return 0u;
        const double priority = priorities[edge];
        if (priority != priority) return NONE - 1;
        if (priorities.scalar >= 2 && priorities.components == 1) {
            return min(priorities.words[edge] ^ (priorities.scalar == 2 ? 1u << 31 : 0), NONE - 1);
        }
        const int bits = bit_cast<int>(float(priority) + 0.0f);
        return uint32_t(bits) ^ (uint32_t(bits >> 31) | 1u << 31);
    };
    mesh.ranks[side] = min(rank(side), rank(mesh.twin(side)));
}

PASS Sum count_without_face(uint32_t edge, In<int> chosen, EdgeFaces proper) {
    return chosen[edge] && proper.counts[edge] == 0;
}

// The longest side of each of the `flat` faces that still has no area, or its sides of no length.
PASS void rank_flat(uint32_t side, Editable mesh, Subset flat, bool is_longest) {
    const auto is_chosen = [&](uint32_t side) {
        if (!flat.has(side / 3) || mesh.kind(side) == IMPROPER) return false;
        const auto point = [&](uint32_t corner) {
            return cast<double3>(mesh.point(mesh.vertex(corner)));
        };
        const double3 a = point(side), b = point(next_corner(side));
        const double3 c = point(previous_corner(side));
        if (!is_longest) return a == b;
        return cross(b - a, c - a) == double3{0, 0, 0} && dot(a - c, b - c) < 0;
    };
    const bool is_ranked =
        mesh.vertex(side) != NONE && (is_chosen(side) || is_chosen(mesh.twin(side)));
    mesh.ranks[side] = is_ranked ? 0 : NONE;
}

// `tally` counts the edges that stay, by their verdict.
inline bool judge(const Editable& mesh, uint32_t side, Verdict verdict, Out<uint32_t> tally) {
    if (verdict == ALLOWED) return true;
    atomic_fetch_add(&tally[verdict], 1u);
    mesh.ranks[side] = NONE;
    return false;
}

PASS void screen_collapse(uint32_t side, Editable mesh, uint32_t most_faces, Out<uint32_t> tally) {
    if (mesh.ranks[side] == NONE || !mesh.is_leader(side)) return;
    const Collapse collapse = Collapse::of(mesh, side);
    const bool is_crowded =
        mesh.face_count(collapse.gone) + mesh.face_count(collapse.kept) > most_faces;
    judge(mesh, side, is_crowded ? IS_CROWDED : collapse.verdict, tally);
}

PASS void screen_flip(uint32_t side, Editable mesh, Out<uint32_t> tally) {
    if (mesh.ranks[side] == NONE || !mesh.is_leader(side) || mesh.kind(side) == INNER) return;
    judge(mesh, side, check_flip(mesh, side), tally);
}

PASS bool decide_collapse(uint32_t i, Editable mesh, Round round, bool keeps_upright,
                          Out<Decision> decisions, Out<uint32_t> tally) {
    if (!round.wins_collapse(mesh, i)) return false;
    const Collapse collapse = Collapse::of(mesh, round.candidates[i].side);
    decisions[i] = {collapse.point, collapse.gone};
    Verdict verdict = collapse.check_topology(mesh);
    if (verdict == ALLOWED && keeps_upright && !collapse.keeps_shape(mesh, 0, 1e-6f)) {
        verdict = TURNS_FACE;
    }
    if (verdict != ALLOWED) mesh.set_rank(collapse.side, NONE);
    return judge(mesh, collapse.side, verdict, tally);
}

PASS bool decide_flip(uint32_t i, Editable mesh, Round round, bool keeps_upright,
                      Out<uint32_t> tally) {
    if (!round.wins_flip(mesh, i)) return false;
    const uint32_t side = round.candidates[i].side;
    Verdict verdict = check_flip(mesh, side);
    if (verdict == ALLOWED && keeps_upright && !flip_keeps_shape(mesh, side, 0)) {
        verdict = TURNS_FACE;
    }
    return judge(mesh, side, verdict, tally);
}
