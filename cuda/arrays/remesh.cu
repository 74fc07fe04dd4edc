// Isotropic remeshing (after Botsch and Kobbelt, 2004): split long edges, collapse short ones, flip
// to the Delaunay triangulation, and relax each vertex along the original surface.
//
// `sizes` has the wanted length of the edges at each vertex.

constexpr float LONGEST = 4.0f / 3, SHORTEST = 0.8f;

PASS double face_area(uint32_t face, Editable mesh, Maybe<int> selected) {
    return mesh.is_selected(3 * face, selected) ? length(mesh.normal(face)) / 2 : 0;
}

// The angle at each edge but the creases, times its length. Over the area, that is the mean of the
// two principal curvatures' sum.
PASS double bending(uint32_t face, Editable mesh, Maybe<int> selected, double cosine) {
    if (!mesh.is_selected(3 * face, selected)) return 0;
    const float3 own = normalize(mesh.normal(face));
    float sum = 0;
    for (uint32_t side = 3 * face; side < 3 * face + 3; ++side) {
        if (mesh.kind(side) >= BORDER) continue;
        const float3 other = normalize(mesh.normal(mesh.twin(side) / 3));
        if (dot(own, other) > float(cosine)) sum += length(own - other) * length(mesh.along(side));
    }
    return sum / 2;
}

PASS float wanted_size(uint32_t vertex, MaybeColumn sizing, double scale) {
    return sizing.words ? scale * sizing[vertex] : scale;
}

// A thin strip needs a face for each piece of its features, whatever its area.
PASS double predicted_faces(uint32_t face, Editable mesh, In<float> sizes, Maybe<int> selected) {
    if (!mesh.is_selected(3 * face, selected)) return 1;
    double density = 0, pieces = 0;
    for (uint32_t side = 3 * face; side < 3 * face + 3; ++side) {
        const double size = (double(sizes[mesh.vertex(side)]) + sizes[mesh.end(side)]) / 2;
        density += 1 / (3 * 0.433 * size * size);
        if (mesh.kind(side) != INNER) pieces += length(mesh.along(side)) / size;
    }
    return max(density * length(mesh.normal(face)) / 2, pieces);
}

// The squared length of an edge over that of the wanted one.
inline float stretch(float3 along, float size, float other_size) {
    return 4 * length_squared(along) / ((size + other_size) * (size + other_size));
}

// Counts the edges whose halves will still be too long.
PASS Sum rank_long(uint32_t side, Editable mesh, In<float> sizes, Maybe<int> selected) {
    if (!mesh.is_leader(side)) return 0;
    const uint32_t a = mesh.vertex(side), b = mesh.end(side);
    const float3 along = mesh.along(side);
    const float own = stretch(along, sizes[a], sizes[b]);
    // An edge between neighbouring floats has no middle.
    const bool is_long =
        own > LONGEST * LONGEST && length_squared(along) > 1e-12f * length_squared(mesh.point(a));
    if (!is_long ||
        !(mesh.is_selected(side, selected) || mesh.is_selected(mesh.twin(side), selected))) {
        return 0;
    }
    mesh.ranks[side] = 0;
    if (mesh.kind(side) <= BORDER) mesh.ranks[mesh.twin(side)] = 0;
    return own > 4 * LONGEST * LONGEST;
}

inline float size_at(const Original& old, In<float> wanted, Location location) {
    const uint32_t corner = location.origin;
    return dot(location.weights, float3{wanted[old.vertex(corner)], wanted[old.end(corner)],
                                        wanted[old.apex(corner)]});
}

// Projects the vertices from `first_new` on. Each gives its size.
PASS float project_new(uint32_t vertex, Editable mesh, Original old, In<float> wanted,
                       In<float> sizes, In<Candidate> split) {
    if (vertex < sizes.size()) return sizes[vertex];
    const Candidate edge = split[vertex - sizes.size()];
    if (mesh.state(vertex) & TANGLED) return (sizes[edge.from] + sizes[edge.to]) / 2;
    const float3 middle = mesh.point(vertex);
    const Location location = locate_vertex(mesh, old, vertex, middle);
    set_origin(mesh, old, vertex, location.origin);
    // A far point could leave one half as long as the edge was, again and again.
    const float3 point = location.point(old);
    if (!(mesh.state(vertex) & FIXED) &&
        4 * length_squared(point - middle) < length_squared(mesh.point(edge.from) - middle)) {
        mesh.nodes[vertex].point = point;
    }
    return size_at(old, wanted, location);
}

// Whether a feature turns so much over this edge and its two neighbours that the edge has to stay.
// Otherwise a hole or a pin that is smaller than the wanted length would shrink to a triangle.
inline bool holds_a_bend(const Editable& mesh, uint32_t side) {
    constexpr float LEAST_COSINE = 0.5f;
    if (mesh.kind(side) == INNER) return false;
    const auto onwards = [&](uint32_t end, uint32_t from) {
        float3 along = mesh.point(end) - mesh.point(from);
        if (mesh.state(end) & PINNED) return along;
        mesh.for_each_edge(end, [&](uint32_t own, uint32_t other) {
            if (mesh.kind(own) != INNER && other != from)
                along = mesh.point(other) - mesh.point(end);
        });
        return along;
    };
    const uint32_t a = mesh.vertex(side), b = mesh.end(side);
    const float3 back = onwards(a, b), ahead = onwards(b, a);
    // An edge that is much shorter than both of the others adds nothing to the shape.
    return dot(normalize(back), normalize(ahead)) > -LEAST_COSINE &&
           16 * length_squared(mesh.along(side)) > min(length_squared(back), length_squared(ahead));
}

// Gives the collapse its point, and tells whether it is worth making.
inline bool plan(const Editable& mesh, In<float> sizes, Collapse& collapse, float own_stretch) {
    if (collapse.verdict != ALLOWED || holds_a_bend(mesh, collapse.side)) return false;
    const float size = sizes[collapse.kept];
    // A very short edge is worse than the longer ones that its collapse leaves.
    const bool is_very_short = own_stretch < 0.2f;
    const auto stays_short = [&](uint32_t end) {
        return mesh.all_edges(end, [&](uint32_t, uint32_t other) {
            const auto is_long = [&](float3 from) {
                return stretch(mesh.point(other) - from, size, sizes[other]) > LONGEST * LONGEST;
            };
            return !is_long(collapse.point) || is_long(mesh.point(end));
        });
    };
    return (is_very_short || (stays_short(collapse.gone) && stays_short(collapse.kept))) &&
           collapse.keeps_shape(mesh, is_very_short ? 0.1f : 0.5f, 0.02f);
}

inline float stretch_of(const Editable& mesh, In<float> sizes, uint32_t side) {
    return stretch(mesh.along(side), sizes[mesh.vertex(side)], sizes[mesh.end(side)]);
}

inline void rank(const Editable& mesh, In<float> sizes, uint32_t side, uint32_t most_faces) {
    const float own = stretch_of(mesh, sizes, side);
    if (!(own < SHORTEST * SHORTEST)) return;
    Collapse collapse = Collapse::of(mesh, side);
    if (mesh.face_count(collapse.gone) + mesh.face_count(collapse.kept) <= most_faces &&
        plan(mesh, sizes, collapse, own)) {
        mesh.set_rank(side, bit_cast<uint32_t>(own));
    }
}

// Starts from ranks that are all NONE.
PASS void rank_short(uint32_t side, Editable mesh, In<float> sizes, uint32_t most_faces) {
    if (mesh.is_leader(side)) rank(mesh, sizes, side, most_faces);
}

PASS bool decide(uint32_t i, Editable mesh, Round round, In<float> sizes, Out<Decision> decisions) {
    if (!round.wins_collapse(mesh, i)) return false;
    const uint32_t side = round.candidates[i].side;
    Collapse collapse = Collapse::of(mesh, side);
    const bool is_allowed = plan(mesh, sizes, collapse, stretch_of(mesh, sizes, side)) &&
                            collapse.check_topology(mesh) == ALLOWED;
    decisions[i] = {collapse.point, collapse.gone};
    if (!is_allowed) mesh.set_rank(side, NONE);
    return is_allowed;
}

PASS void rank_around(uint32_t i, Editable mesh, Round round, Subset winners,
                      In<Decision> decisions, In<float> sizes, uint32_t most_faces) {
    if (!winners.has(i)) return;
    mesh.for_each_edge(decisions[i].collapse(round.candidates[i]).kept,
                       [&](uint32_t side, uint32_t) { rank(mesh, sizes, side, most_faces); });
}

// Where a vertex is to go, and its origin there. That is NONE for a vertex that stays.
struct alignas(float4) Move {
    float3 point;
    uint32_t origin;
};

// Towards the centre of its faces, or on a feature of its two edges there.
PASS void propose(uint32_t face, Editable mesh, Original old, In<float> wanted, In<float> sizes,
                  Out<Move> moves, Out<float> new_sizes) {
    mesh.for_each_own_vertex(face, [&](uint32_t vertex) {
        const float3 own = mesh.point(vertex);
        moves[vertex] = {own, NONE}, new_sizes[vertex] = sizes[vertex];
        if (mesh.state(vertex) & PINNED) return;
        float3 pull = {0, 0, 0}, normal = {0, 0, 0};
        float total = 0;
        if (mesh.state(vertex) & ON_FEATURE) {
            mesh.for_each_edge(vertex, [&](uint32_t side, uint32_t other) {
                if (mesh.kind(side) == INNER) return;
                const float weight = 1 / (sizes[vertex] + sizes[other]);
                pull += weight * (mesh.point(other) - own) / 2.0f, total += weight;
            });
        } else {
            mesh.for_each_corner(vertex, [&](uint32_t corner) {
                const uint32_t next = mesh.end(corner), last = mesh.apex(corner);
                const float3 b = mesh.point(next) - own, c = mesh.point(last) - own,
                             area = cross(b, c);
                const float size = sizes[vertex] + sizes[next] + sizes[last];
                const float weight = sqrt(length_squared(area)) / (size * size);
                pull += weight * (b + c) / 3.0f, total += weight, normal += area;
            });
            normal = normalize(normal), pull -= dot(pull, normal) * normal;
        }
        if (!(total > 0) || !is_finite(pull)) return;
        const Location location = locate_vertex(mesh, old, vertex, own + pull / total);
        moves[vertex] = {location.point(old), location.origin};
        new_sizes[vertex] = size_at(old, wanted, location);
    });
}

// Whether the moves would turn it over. If so, `vetoes` marks its vertices.
PASS Sum veto(uint32_t face, Editable mesh, In<Move> moves, In<uint32_t> earlier,
              Out<uint32_t> vetoes) {
    if (mesh.vertex(3 * face) == NONE || mesh.kind(3 * face) == IMPROPER) return 0;
    const uint3 own = {mesh.vertex(3 * face), mesh.vertex(3 * face + 1), mesh.vertex(3 * face + 2)};
    const auto point = [&](uint32_t vertex) {
        return earlier[vertex] ? mesh.point(vertex) : moves[vertex].point;
    };
    const float3 a = point(own.x), b = point(own.y), c = point(own.z);
    const float3 before = mesh.normal(face), after = cross(b - a, c - b);
    if (!(dot(before, after) < 0)) return 0;
    for (uint32_t i = 0; i < 3; ++i) store_relaxed(vetoes[at(own, i)], 1);
    return 1;
}

PASS void move_vertex(uint32_t face, Editable mesh, Original old, In<Move> moves,
                      In<uint32_t> vetoes) {
    mesh.for_each_own_vertex(face, [&](uint32_t vertex) {
        const Move move = moves[vertex];
        if (move.origin == NONE || vetoes[vertex]) return;
        mesh.nodes[vertex].point = move.point, mesh.states[vertex] |= MOVED;
        set_origin(mesh, old, vertex, move.origin);
    });
}
