// Collapsing and flipping many edges at once. Neither ever changes the surface's topology.
//
// Edits go in rounds. Each candidate claims what it would change, by an atomic minimum of its key.
// Those that meet no lower key nearby are checked, and then made together.
namespace meshlens::arrays {

// Why an edge stays. `src/edit/edges.rs` has the words.
enum Verdict : uint32_t {
    ALLOWED,
    HAS_ONE_FACE,
    IS_NONMANIFOLD,
    TOUCHES_NONMANIFOLD,
    IS_FEATURE,
    IS_JOINED,
    IS_CROWDED,
    PINCHES,
    SHARES_NEIGHBOUR,
    FLATTENS,
    TURNS_FACE,
};

struct alignas(uint4) Candidate {
    uint32_t side, from, to, rank;
};

// Unique to the side. Ranks that differ only in their lowest bits are put in a random order, or
// else a slow rise across the mesh would let few edges go in each round.
inline uint64_t key_of(uint32_t rank, uint32_t side, uint32_t ignored_bits, uint32_t seed) {
    uint32_t hash = (side ^ seed * 0x9e3779b9u) * 0x85ebca6bu;
    hash = (hash ^ hash >> 15) * 0xc2b2ae35u;
    return uint64_t(rank) >> ignored_bits << 32 | hash;
}

struct Round {
    In<Candidate> candidates;
    Out<uint64_t> claims;
    uint64_t ignored_bits, seed;

    ALWAYS_INLINE uint64_t key(uint32_t i) const {
        return key_of(candidates[i].rank, candidates[i].side, ignored_bits, seed);
    }

    // Whether no earlier round has changed it.
    ALWAYS_INLINE bool is_current(const Editable& mesh, uint32_t i) const {
        const Candidate own = candidates[i];
        return mesh.ranks[own.side] == own.rank && mesh.vertex(own.side) == own.from &&
               mesh.end(own.side) == own.to;
    }

    ALWAYS_INLINE void claim(uint32_t place, uint64_t key) const {
        atomic_keep_extreme<true>(&claims[place], key);
    }

    // A collapse claims its two ends. Two can be made together unless an edge joins them.
    ALWAYS_INLINE bool wins_collapse(const Editable& mesh, uint32_t i) const {
        const Candidate own = candidates[i];
        const uint64_t key = this->key(i);
        if (claims[own.from] != key || claims[own.to] != key) return false;
        const auto yields = [&](uint32_t, uint32_t other) { return claims[other] >= key; };
        return mesh.all_edges(own.from, yields) && mesh.all_edges(own.to, yields);
    }

    // A flip claims its two faces and the edge that it makes, which has a place after the faces.
    ALWAYS_INLINE uint32_t place_of_new_edge(const Editable& mesh, uint32_t side) const {
        const uint32_t c = mesh.apex(side), d = mesh.apex(mesh.twin(side));
        const uint32_t faces = mesh.sides.size() / 3;
        return faces + slot_of(mixed(min(c, d), uint64_t(max(c, d)) << 32), faces);
    }

    ALWAYS_INLINE bool wins_flip(const Editable& mesh, uint32_t i) const {
        const uint32_t side = candidates[i].side, twin = mesh.twin(side);
        const uint64_t key = this->key(i);
        if (claims[side / 3] != key || claims[twin / 3] != key) return false;
        const auto yields = [&](uint32_t side) { return claims[mesh.twin(side) / 3] >= key; };
        return yields(next_corner(side)) && yields(previous_corner(side)) &&
               yields(next_corner(twin)) && yields(previous_corner(twin)) &&
               claims[place_of_new_edge(mesh, side)] == key;
    }
};

// A round visits places all over the mesh, which a CPU has to fetch from memory again and again. So
// there each thread first takes a block of consecutive faces that fits into its cache, and edits
// the edges that concern no other block one by one. Rounds then do what is left between the blocks.
struct Block {
    // As in `rounds.rs`.
    static constexpr uint32_t FACES = 16384;
    uint32_t first_side;

    ALWAYS_INLINE bool has(uint32_t side) const { return side - first_side < 3 * FACES; }

    // Whether this corner's vertex has at most so many faces, and all of them are here.
    ALWAYS_INLINE bool surrounds(const Editable& mesh, uint32_t corner, uint32_t most_faces) const {
        return mesh.face_count(mesh.vertex(corner)) <= most_faces &&
               mesh.all_around(corner, BORDER, [&](uint32_t other) { return has(other); });
    }

    // Lists the edges of some faces that come first in both of theirs, and gives their number. It
    // has no branches, which a CPU could not predict.
    ALWAYS_INLINE uint32_t list(const Editable& mesh, uint32_t begin, uint32_t end, uint32_t limit,
                                uint32_t* sides) const {
        uint32_t faces = 0, count = 0;
        for (uint32_t first = begin; first < end; first += 3) {
            sides[faces] = first, faces += mesh.least_rank(first) <= limit;
        }
        for (uint32_t i = 0; i < faces; ++i) {
            const uint32_t first = sides[i], rank = mesh.least_rank(first);
            const uint32_t side =
                first + (mesh.ranks[first] != rank) * (2 - (mesh.ranks[first + 1] == rank));
            const uint32_t twin = mesh.twin(side), other = has(twin) ? twin : side;
            sides[count] = side;
            count += (other == twin) & (side <= twin) & (rank <= mesh.least_rank(other / 3 * 3));
        }
        return count;
    }

    // For a pass over all faces. It offers edges of the block to `edit`, until `most` are edited or
    // few are left, and gives their number. `fetch` is told of vertices that will soon be needed.
    template <class Fetch, class Edit>
    static uint32_t sweep(uint32_t first_face, const Editable& mesh, uint32_t highest_rank,
                          uint32_t most, Fetch fetch, Edit edit) {
        constexpr uint32_t BATCH = 256;
        // A GPU never runs this, and is spared the time to compile it.
        if (IS_GPU || first_face % FACES != 0) return 0;
        const Block block = {3 * first_face};
        const uint32_t end = min(block.first_side + 3 * FACES, uint32_t(mesh.ranks.size()));
        const uint32_t limit = min(highest_rank, NONE - 1);
        uint32_t done = 0, before, sides[BATCH];
        do {
            before = done;
            for (uint32_t start = block.first_side; start < end; start += 3 * BATCH) {
                const uint32_t count =
                    block.list(mesh, start, min(start + 3 * BATCH, end), limit, sides);
                for (uint32_t i = 0; i < 3 * count; ++i) {
                    const uint32_t corner = sides[i / 3] / 3 * 3 + i % 3,
                                   vertex = mesh.vertex(corner);
                    prefetch(mesh.nodes[vertex]), prefetch(mesh.states[vertex]), fetch(vertex);
                    prefetch(mesh.origins[corner]);
                }
                for (uint32_t i = 0; i < count && done < most; ++i) {
                    // An edit nearby may have changed it since.
                    const uint32_t side = sides[i], rank = mesh.ranks[side];
                    done += rank <= limit && rank == mesh.least_rank(side / 3 * 3) &&
                            block.has(mesh.twin(side)) && edit(block, side);
                }
            }
        } while (done - before > done / 16);
        return done;
    }
};

// Which end of an edge goes, which stays, and where that is to be.
struct Collapse {
    Verdict verdict;
    uint32_t side, gone, kept;
    // Whether the end that stays may move.
    bool is_free;
    float3 point;

    // To the edge's middle, unless an end has to stay. Where both may go, the lower stays.
    static Collapse of(const Editable& mesh, uint32_t side) {
        const uint32_t a = mesh.vertex(side), b = mesh.end(side), low = min(a, b), high = max(a, b);
        const uint32_t holds = mesh.kind(side) == INNER ? PINNED | ON_FEATURE : PINNED;
        const uint32_t low_state = mesh.state(low), high_state = mesh.state(high);
        const bool is_low_held = low_state & holds, is_high_held = high_state & holds;
        const Verdict verdict = (low_state | high_state) & TANGLED ? TOUCHES_NONMANIFOLD
                                : is_low_held && is_high_held      ? PINCHES
                                                                   : ALLOWED;
        if (is_high_held) return {verdict, side, low, high, false, mesh.point(high)};
        if (is_low_held) return {verdict, side, high, low, false, mesh.point(low)};
        return {verdict, side, high, low, true, 0.5f * mesh.point(low) + 0.5f * mesh.point(high)};
    }

    // The link condition (Dey and others, 1999).
    ALWAYS_INLINE Verdict check_topology(const Editable& mesh) const {
        const uint32_t twin = mesh.twin(side), c = mesh.apex(side), d = mesh.apex(twin);
        // A Bloom filter of the neighbours spares nearly all of the walks.
        uint64_t first_bits = 0, second_bits = 0;
        mesh.for_each_edge(kept, [&](uint32_t, uint32_t other) {
            const uint32_t hash = other * 0x9e3779b9u;
            first_bits |= 1ull << (hash >> 26), second_bits |= 1ull << (hash >> 20 & 63);
        });
        const bool is_apart = mesh.all_edges(gone, [&](uint32_t, uint32_t other) {
            const uint32_t hash = other * 0x9e3779b9u;
            const bool may_be_shared = first_bits >> (hash >> 26) &
                                       second_bits >> (hash >> 20 & 63) & (other != c) &
                                       (other != d) & (other != kept);
            return !may_be_shared || !mesh.reaches(kept, other);
        });
        if (!is_apart) return SHARES_NEIGHBOUR;
        const auto joins_features = [&](uint32_t side) {
            return mesh.kind(next_corner(side)) != INNER &&
                   mesh.kind(previous_corner(side)) != INNER;
        };
        const auto has_base = [&](uint32_t end) {
            return !mesh.all_around(mesh.nodes[end].corner, BORDER, [&](uint32_t corner) {
                const uint32_t p = mesh.end(corner), q = mesh.apex(corner);
                return min(p, q) != min(c, d) || max(p, q) != max(c, d);
            });
        };
        const bool is_tetrahedron = mesh.face_count(gone) == 3 && mesh.face_count(kept) == 3 &&
                                    has_base(gone) && has_base(kept);
        return is_tetrahedron || joins_features(side) || joins_features(twin) ? FLATTENS : ALLOWED;
    }

    // Whether the normal of each face that remains keeps this cosine to what it was, and no face
    // that is thinner than `thin` loses more than half of its width. So that many small turns
    // cannot add up, no face may turn far from the normal of its vertex either.
    ALWAYS_INLINE bool keeps_shape(const Editable& mesh, float cosine, float thin) const {
        constexpr float SLIGHT_COSINE = 0.95f, UPRIGHT_COSINE = 0.2f;
        const auto holds_at = [&](uint32_t end, uint32_t other) {
            const float3 own = mesh.point(end);
            if (own == point) return true;
            float3 around = {0, 0, 0};
            return mesh.all_around(mesh.nodes[end].corner, BORDER, [&](uint32_t corner) {
                const uint32_t next = mesh.end(corner), last = mesh.apex(corner);
                if (next == other || last == other) return true;
                const float3 b = mesh.point(next), c = mesh.point(last);
                const float3 before = cross(b - own, c - b), after = cross(b - point, c - b);
                // Most faces hardly turn and are far from thin, which shows without a root.
                const float agreement = dot(before, after), squared_area = length_squared(after);
                const float bound = 2 * thin * (length_squared(b - point) + length_squared(c - b));
                const float slight = SLIGHT_COSINE * SLIGHT_COSINE * length_squared(before);
                if (agreement * abs(agreement) > slight * squared_area &&
                    squared_area > bound * bound) {
                    return true;
                }
                const auto size = [&](float3 a) {
                    return max(length_squared(c - b),
                               max(length_squared(b - a), length_squared(c - a)));
                };
                const float area = sqrt(squared_area), old_area = sqrt(length_squared(before));
                const float width = area / size(point), old_width = old_area / size(own);
                // The normal of a face without width is rounding noise.
                if (!(old_width > 1e-6f) && !(width > 1e-6f)) return true;
                if (around == float3{0, 0, 0}) around = normalize(mesh.vertex_normal(end));
                const float3 old_normal = old_width > 1e-6f ? before / old_area : around;
                const float upright = min(UPRIGHT_COSINE, dot(old_normal, around) - 1e-3f);
                return dot(old_normal, after) >= cosine * area &&
                       dot(around, after) >= upright * area && width >= min(thin, 0.5f * old_width);
            });
        };
        return holds_at(gone, kept) && holds_at(kept, gone);
    }

    // Counts the collapses of border edges, which remove one face and not two.
    ALWAYS_INLINE void apply(const Editable& mesh, const Original& old,
                             Out<uint32_t> on_border) const {
        const uint32_t twin = mesh.twin(side);
        const auto hand_over = [&](uint32_t side) {
            const bool is_first = mesh.vertex(side) == gone;
            const uint32_t origin = mesh.origins[is_first ? next_corner(side) : side];
            mesh.for_each_around(is_first ? side : next_corner(side), CREASE, [&](uint32_t corner) {
                mesh.sides[corner].vertex = kept, mesh.origins[corner] = origin;
            });
        };
        if (mesh.kind(side) == INNER) {
            hand_over(mesh.vertex(side) == gone ? side : twin);
        } else {
            hand_over(side);
            if (twin != side) hand_over(twin);
        }
        remove_face(mesh, side);
        if (twin != side) remove_face(mesh, twin);
        if (twin == side) atomic_fetch_add(&on_border[0], 1u);
        const uint32_t faces = mesh.face_count(gone) - (twin == side ? 2 : 4);
        const bool has_moved = point != mesh.point(kept);
        store_relaxed(mesh.states[kept], (mesh.state(kept) + faces * ONE_FACE) | has_moved * MOVED);
        mesh.nodes[gone].corner = NONE, mesh.nodes[kept].point = point;
        if (has_moved && mesh.state(kept) & ON_FEATURE) update_origin(mesh, old, kept);
    }

    // Joins the faces beyond its two other sides. If one is a feature, the joined edge is that.
    ALWAYS_INLINE void remove_face(const Editable& mesh, uint32_t side) const {
        const uint32_t next = next_corner(side), last = previous_corner(side);
        const bool is_next_inner = mesh.kind(next) == INNER;
        const uint32_t replaced = is_next_inner ? last : next;
        const uint32_t heir = mesh.twin(is_next_inner ? next : last), across = mesh.twin(replaced);
        const Kind kind = mesh.kind(replaced);
        mesh.sides[heir].link = link_to(kind == BORDER ? heir : across, kind);
        if (kind != BORDER) mesh.sides[across].link = link_to(heir, kind);
        if (kind != INNER) mesh.origins[heir] = mesh.origins[replaced];

        const uint32_t apex = mesh.vertex(last);
        if (load_relaxed(mesh.nodes[apex].corner) == last) {
            store_relaxed(mesh.nodes[apex].corner, is_next_inner ? heir : next_corner(heir));
        }
        mesh.add_faces(apex, -1);
        mesh.nodes[kept].corner = is_next_inner ? next_corner(heir) : heir;
        for (uint32_t i = side / 3 * 3; i < side / 3 * 3 + 3; ++i) {
            mesh.sides[i].vertex = NONE, mesh.ranks[i] = NONE;
        }
    }
};

// What a round has decided for one collapse.
struct alignas(float4) Decision {
    float3 point;
    uint32_t gone;

    ALWAYS_INLINE Collapse collapse(Candidate edge) const {
        return {ALLOWED, edge.side, gone, edge.from ^ edge.to ^ gone, false, point};
    }
};

inline Verdict check_flip(const Editable& mesh, uint32_t side) {
    const Kind kind = mesh.kind(side);
    if (kind > BORDER) return IS_NONMANIFOLD;
    if (kind != INNER) return kind == BORDER ? HAS_ONE_FACE : IS_FEATURE;
    const uint32_t twin = mesh.twin(side), c = mesh.apex(side), d = mesh.apex(twin);
    const auto is_sound = [&](uint32_t side) {
        return mesh.kind(next_corner(side)) <= BORDER && mesh.kind(previous_corner(side)) <= BORDER;
    };
    if (!is_sound(side) || !is_sound(twin) || mesh.state(c) & mesh.state(d) & TANGLED) {
        return TOUCHES_NONMANIFOLD;
    }
    return c == d || mesh.has_edge(c, d) ? IS_JOINED : ALLOWED;
}

// Whether both faces that a flip makes have more than this cosine to the two that it replaces.
inline bool flip_keeps_shape(const Editable& mesh, uint32_t side, float cosine) {
    const float3 a = mesh.point(mesh.vertex(side)), b = mesh.point(mesh.end(side));
    const float3 c = mesh.point(mesh.apex(side)), d = mesh.point(mesh.apex(mesh.twin(side)));
    const float3 before = normalize(cross(b - a, c - d));
    return dot(before, normalize(cross(d - a, c - d))) > cosine &&
           dot(before, normalize(cross(c - b, d - c))) > cosine;
}

// The faces `a b c` and `b a d` become `a d c` and `b c d`. The side after `side` is the new edge.
// The edges of both faces lose their ranks.
inline void flip(const Editable& mesh, uint32_t side) {
    const uint32_t twin = mesh.twin(side), next = next_corner(side), twin_next = next_corner(twin);
    const uint32_t a = mesh.vertex(side), b = mesh.vertex(twin);
    const uint32_t c = mesh.apex(side), d = mesh.apex(twin);
    const auto move_side = [&](uint32_t from, uint32_t to) {
        const Side own = mesh.sides[from];
        mesh.sides[to].link = own.kind() == BORDER ? link_to(to, BORDER) : own.link;
        if (own.kind() != BORDER) mesh.sides[own.twin()].link = link_to(to, own.kind());
        mesh.origins[to] = mesh.origins[from];
        uint32_t& corner = mesh.nodes[own.vertex].corner;
        if (load_relaxed(corner) == from) store_relaxed(corner, to);
    };
    move_side(twin_next, side), move_side(next, twin);
    mesh.sides[next] = {d, link_to(twin_next, INNER)};
    mesh.sides[twin_next] = {c, link_to(next, INNER)};
    mesh.origins[next] = mesh.origins[previous_corner(twin)];
    mesh.origins[twin_next] = mesh.origins[previous_corner(side)];
    mesh.add_faces(a, -1), mesh.add_faces(b, -1), mesh.add_faces(c, 1), mesh.add_faces(d, 1);
    for (uint32_t k = 0; k < 3; ++k) {
        mesh.set_rank(side / 3 * 3 + k, NONE), mesh.set_rank(twin / 3 * 3 + k, NONE);
    }
}

}  // namespace meshlens::arrays
