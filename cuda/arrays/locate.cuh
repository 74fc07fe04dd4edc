// Finding the nearest point of the surface as it was before an edit. The search walks from face to
// face and never crosses a feature, so it stays on the right sheet and the right side of a seam.
namespace meshlens::arrays {

// A point of the original surface: a corner, and the weights of its face's corners from that one
// on.
struct Location {
    uint32_t origin;
    float3 weights;

    ALWAYS_INLINE float3 point(const Original& old) const {
        return old.point(old.vertex(origin)) + weights.y * old.along(origin) -
               weights.z * old.along(previous_corner(origin));
    }
};

// A visibility walk, which leaves each face by the side that the point lies furthest beyond.
inline Location locate(const Original& old, uint32_t face, float3 point) {
    // Faces that may turn out further away before the search gives up.
    constexpr uint32_t PATIENCE = 10;
    Location best = {3 * face, {1, 0, 0}};
    float least = INFINITY;
    // Brent's method notices when the walk goes in a circle.
    uint32_t entrance = NONE, landmark = face, misses = 0;
    for (uint32_t steps = 1; misses < PATIENCE; ++steps) {
        const auto offset = [&](uint32_t i) { return old.point(old.vertex(3 * face + i)) - point; };
        const float3 a = offset(0), b = offset(1), c = offset(2);
        const Nearest<float3> found = nearest_in(a, b, c);
        if (found.squared_distance < least) {
            best = {3 * face, found.weights}, least = found.squared_distance, misses = 0;
        } else if (!(found.squared_distance <= 1.001f * least)) {
            ++misses;
        }
        if (least == 0) break;
        const float squared_area = found.areas.x + found.areas.y + found.areas.z;
        const bool is_over = min(found.areas.x, min(found.areas.y, found.areas.z)) >= 0;
        // High above a face, the point may yet lie on one beyond a sharp edge.
        if (is_over && least * least < 1e-4f * squared_area) break;
        uint32_t exit = NONE;
        float lowest = is_over ? INFINITY : 0;
        for (uint32_t side = 3 * face; side < 3 * face + 3; ++side) {
            const float area = at(found.areas, side - 3 * face);
            if (area < lowest && side != entrance && old.kind(side) == INNER) {
                exit = side, lowest = area;
            }
        }
        if (exit == NONE) break;
        entrance = old.twin(exit), face = entrance / 3;
        if (face == landmark) break;
        if ((steps & (steps - 1)) == 0) landmark = face;
    }
    return best;
}

// The same along a feature, from one of its sides. It passes no pinned vertex.
inline Location locate_on_feature(const Original& old, uint32_t side, float3 point) {
    const uint32_t start = side;
    for (int direction = 0;;) {
        const uint32_t from = old.vertex(side), to = old.end(side);
        const float3 a = old.point(from) - point, b = old.point(to) - point;
        const float share = a == b ? 0.5f + direction : share_along(a, b);
        uint32_t next = start;
        if (share > 1 && direction >= 0 && !(old.state(to) & PINNED)) {
            for (next = next_corner(side); old.kind(next) == INNER;) {
                next = next_corner(old.twin(next));
            }
            direction = 1;
        } else if (share < 0 && direction <= 0 && !(old.state(from) & PINNED)) {
            for (next = previous_corner(side); old.kind(next) == INNER;) {
                next = previous_corner(old.twin(next));
            }
            direction = -1;
        }
        const float within = clamp(share, 0.0f, 1.0f);
        if (next == start) return {side, {1 - within, within, 0}};
        side = next;
    }
}

// For a vertex on a feature, a corner whose side runs along that. Otherwise any corner.
inline uint32_t leading_corner(const Editable& mesh, uint32_t vertex) {
    uint32_t corner = mesh.nodes[vertex].corner;
    if (!(mesh.state(vertex) & ON_FEATURE)) return corner;
    while (mesh.kind(corner) == INNER) corner = next_corner(mesh.twin(corner));
    return corner;
}

// Where a vertex would lie on the original surface, were it at `point`. It may not be tangled, and
// must be on two features or none.
inline Location locate_vertex(const Editable& mesh, const Original& old, uint32_t vertex,
                              float3 point) {
    const uint32_t origin = mesh.origins[leading_corner(mesh, vertex)];
    return mesh.state(vertex) & ON_FEATURE ? locate_on_feature(old, origin, point)
                                           : locate(old, origin / 3, point);
}

// Takes the origin that `locate_vertex` found.
inline void set_origin(const Editable& mesh, const Original& old, uint32_t vertex,
                       uint32_t origin) {
    const uint32_t first = leading_corner(mesh, vertex);
    mesh.for_each_around(first, CREASE, [&](uint32_t corner) { mesh.origins[corner] = origin; });
    if (mesh.kind(first) == INNER || mesh.kind(first) == BORDER) return;
    mesh.for_each_around(next_corner(mesh.twin(first)), CREASE,
                         [&](uint32_t corner) { mesh.origins[corner] = old.twin(origin); });
}

inline void update_origin(const Editable& mesh, const Original& old, uint32_t vertex) {
    set_origin(mesh, old, vertex, locate_vertex(mesh, old, vertex, mesh.point(vertex)).origin);
}

}  // namespace meshlens::arrays
