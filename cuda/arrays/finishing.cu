// From a corner table without gaps back to a mesh, with all values looked up on the original
// surface.

PASS void update_origins(uint32_t face, Editable mesh, Original old) {
    mesh.for_each_own_vertex(face, [&](uint32_t vertex) {
        if ((mesh.state(vertex) & (MOVED | TANGLED)) == MOVED) update_origin(mesh, old, vertex);
    });
}

constexpr float ALIKE = 0.9f;

// The face, or one that touches it, whose normal is nearest to this. A corner on a sharp edge may
// have its origin on the far side, from where a walk could get lost.
inline uint32_t facing_like(const Original& old, uint32_t face, float3 normal) {
    constexpr uint32_t MOST_TRIES = 32;
    uint32_t best = face;
    float highest = -INFINITY;
    for (uint32_t start = 3 * face; start < 3 * face + 3 && highest <= ALIKE; ++start) {
        uint32_t tries = 0;
        old.all_around(start, CREASE, [&](uint32_t corner) {
            const float cosine = dot(normal, normalize(old.normal(corner / 3)));
            if (cosine > highest) best = corner / 3, highest = cosine;
            return highest <= ALIKE && ++tries < MOST_TRIES;
        });
    }
    return best;
}

// The original face under its centre.
PASS uint32_t source_face(uint32_t face, Editable mesh, Original old) {
    const uint32_t start = mesh.origins[3 * face] / 3;
    bool is_same = true;
    float3 centre = {0, 0, 0};
    for (uint32_t corner = 3 * face; corner < 3 * face + 3; ++corner) {
        const uint32_t vertex = mesh.vertex(corner);
        is_same &= mesh.origins[corner] / 3 == start && !(mesh.state(vertex) & MOVED);
        centre += (mesh.point(vertex) - mesh.point(mesh.vertex(3 * face))) / 3.0f;
    }
    if (is_same) return start;
    centre += mesh.point(mesh.vertex(3 * face));
    const float3 normal = normalize(mesh.normal(face));
    uint32_t best = start;
    float least = INFINITY;
    for (uint32_t corner = 3 * face; corner < 3 * face + 3; ++corner) {
        const Location found =
            locate(old, facing_like(old, mesh.origins[corner] / 3, normal), centre);
        const float squared = length_squared(found.point(old) - centre);
        if (squared < least) best = found.origin / 3, least = squared;
        if (dot(normal, normalize(old.normal(best))) > ALIKE) break;
    }
    return best;
}

// The original corners that a corner takes its values from. All corners of a moved vertex give the
// same weights to the same vertices, so no new seam can open.
inline Blend blend_of(const Editable& mesh, const Original& old, In<uint32_t> sources,
                      uint32_t corner) {
    const uint32_t vertex = mesh.vertex(corner), origin = mesh.origins[corner];
    if (!(mesh.state(vertex) & MOVED)) {
        const uint32_t first = 3 * sources[corner / 3];
        for (uint32_t own = first; own < first + 3 && origin / 3 != first / 3; ++own) {
            if (old.vertex(own) == vertex) return Blend::of(own);
        }
        return Blend::of(origin);
    }
    const auto offset = [&](uint32_t corner) {
        return cast<double3>(old.point(old.vertex(corner))) - cast<double3>(mesh.point(vertex));
    };
    uint32_t a = origin, b = next_corner(a), c = previous_corner(a);
    double3 weights;
    if (mesh.state(vertex) & ON_FEATURE) {
        if (old.vertex(b) < old.vertex(a)) a = b, b = origin;
        const double share = clamp(share_along(offset(a), offset(b)), 0.0, 1.0);
        weights = {1 - share, share, 0};
    } else {
        weights = nearest_in(offset(a), offset(b), offset(c)).weights;
    }
    // Rounding must not bring in the value, perhaps NaN, of a corner that has no part in it.
    weights = each([](double weight) { return weight < 1e-6 ? 0 : weight; }, weights);
    const float3 shares = cast<float3>(weights / (weights.x + weights.y + weights.z));
    return {{a, b, c}, {shares.x, shares.y, shares.z}};
}

PASS Blend corner_blend(uint32_t corner, Editable mesh, Original old, In<uint32_t> sources) {
    return blend_of(mesh, old, sources, corner);
}

// Splits the vertices at cuts again. One that has not moved takes its old copies. One that has
// keeps its number in one wedge, and has that number after all vertices in the other. `users` gets
// the lowest corner of each number.
PASS uint32_t copy_at(uint32_t corner, Editable mesh, Original old, In<uint32_t> sources,
                      Maybe<uint32_t> copies, Out<uint32_t> users) {
    uint32_t copy = mesh.vertex(corner);
    const uint32_t state = mesh.state(copy);
    if (copies && !(state & MOVED)) {
        copy = copies[blend_of(mesh, old, sources, corner).sources[0]];
    } else if (copies && state & ON_SEAM &&
               mesh.all_around(mesh.nodes[copy].corner, CUT,
                               [&](uint32_t other) { return other != corner; })) {
        copy += mesh.nodes.size();
    }
    atomic_keep_extreme<true>(&users[copy], corner);
    return copy;
}

// `marks` are those of `mark_used` for the old mesh. A vertex that no face used stays.
PASS bool keeps_copy(uint32_t copy, In<uint32_t> users, In<uint8_t> marks) {
    return users[copy] != NONE || (copy < marks.size() / 2 && !marks[2 * copy]);
}

PASS Blend vertex_blend(uint32_t i, Editable mesh, Original old, In<uint32_t> sources,
                        In<uint32_t> copies, In<uint32_t> kept, In<uint32_t> users) {
    const uint32_t corner = users[kept[i]];
    if (corner == NONE) return Blend::of(kept[i]);
    Blend blend = blend_of(mesh, old, sources, corner);
    for (uint32_t& source : blend.sources) source = copies[source];
    return blend;
}

PASS float3 position(uint32_t i, Editable mesh, In<float3> positions, double scale,
                     In<uint32_t> kept, In<uint32_t> users) {
    const uint32_t corner = users[kept[i]];
    if (corner == NONE || !(mesh.state(mesh.vertex(corner)) & MOVED)) return positions[kept[i]];
    return mesh.point(mesh.vertex(corner)) / float(scale);
}
