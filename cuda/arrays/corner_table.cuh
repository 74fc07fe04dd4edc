// A mesh whose edges can be split, collapsed and flipped in parallel: a corner table (Rossignac,
// 2001), in which each side also names its twin on the same edge.
//
// A side on a border is its own twin, and those of a non-manifold edge form a cycle. An edge of any
// kind but INNER is a feature, and keeps its course. The features at a vertex part its corners into
// wedges.
namespace meshlens::arrays {

enum Kind : uint32_t {
    // Its two faces run it in opposite directions, as they do for the next three.
    INNER,
    // Sharp, between two materials, or around the selection.
    CREASE,
    // Its faces give its ends different uv.
    SEAM,
    // A seam at which the file has split its vertices.
    CUT,
    BORDER,
    // More than two faces, or two that are wound against each other or lie on each other.
    NONMANIFOLD,
    // The one side that stands for such an edge.
    NONMANIFOLD_LEADER,
    // Of a face that repeats a vertex. Such a face stays as it is.
    IMPROPER,
};

enum State : uint32_t {
    // It neither moves nor goes.
    PINNED = 1,
    // Pinned, and so is a new vertex on a feature between two of these.
    FIXED = 2,
    // Its faces are not one fan, so a walk around it would miss some.
    TANGLED = 4,
    ON_FEATURE = 8,
    ON_SEAM = 16,
    // It is new, or no longer where it was.
    MOVED = 32,
    // The higher bits count its faces.
    ONE_FACE = 256,
};

struct alignas(uint2) Side {
    // The one that it starts from, or NONE in a face that is gone.
    uint32_t vertex;
    uint32_t link;

    ALWAYS_INLINE uint32_t twin() const { return link & 0x1fffffff; }
    ALWAYS_INLINE Kind kind() const { return Kind(link >> 29); }
};

inline uint32_t link_to(uint32_t twin, Kind kind) { return twin | kind << 29; }

struct alignas(float4) Node {
    // Scaled by a power of two that brings edges near 1, so that floats can hold their products.
    float3 point;
    // Any of its corners, or NONE.
    uint32_t corner;
};

template <bool IS_WRITABLE>
struct CornerTable {
    template <class T>
    using Array = Span<typename Choose<IS_WRITABLE, T, const T>::Type>;

    Array<Side> sides;
    Array<Node> nodes;
    Array<uint32_t> states;

    ALWAYS_INLINE uint32_t vertex(uint32_t corner) const { return sides[corner].vertex; }
    ALWAYS_INLINE uint32_t end(uint32_t side) const { return vertex(next_corner(side)); }
    ALWAYS_INLINE uint32_t apex(uint32_t side) const { return vertex(previous_corner(side)); }
    ALWAYS_INLINE uint32_t twin(uint32_t side) const { return sides[side].twin(); }
    ALWAYS_INLINE Kind kind(uint32_t side) const { return sides[side].kind(); }
    ALWAYS_INLINE float3 point(uint32_t vertex) const { return nodes[vertex].point; }
    ALWAYS_INLINE uint32_t state(uint32_t vertex) const { return load_relaxed(states[vertex]); }
    ALWAYS_INLINE uint32_t face_count(uint32_t vertex) const { return state(vertex) / ONE_FACE; }

    // Whether it is the one side that stands for its edge.
    ALWAYS_INLINE bool is_leader(uint32_t side) const {
        const Side own = sides[side];
        if (own.vertex == NONE) return false;
        return own.kind() <= BORDER ? side <= own.twin() : own.kind() == NONMANIFOLD_LEADER;
    }

    ALWAYS_INLINE float3 along(uint32_t side) const {
        return point(end(side)) - point(vertex(side));
    }

    // Twice the area long.
    ALWAYS_INLINE float3 normal(uint32_t face) const {
        return cross(along(3 * face), along(3 * face + 1));
    }

    // Tests the corners of a vertex that can be reached from `start` without crossing an edge of
    // the kind `limit` or a later one, until one fails.
    template <class Test>
    ALWAYS_INLINE bool all_around(uint32_t start, Kind limit, Test test) const {
        bool is_backwards = false;
        for (uint32_t corner = start; test(corner);) {
            if (!is_backwards) {
                if (const Side side = sides[corner]; side.kind() < limit) {
                    corner = next_corner(side.twin());
                    if (corner == start) return true;
                    continue;
                }
                is_backwards = true, corner = start;
            }
            const Side side = sides[previous_corner(corner)];
            if (side.kind() >= limit) return true;
            corner = side.twin();
        }
        return false;
    }

    template <class Visit>
    ALWAYS_INLINE void for_each_around(uint32_t start, Kind limit, Visit visit) const {
        all_around(start, limit, [&](uint32_t corner) { return visit(corner), true; });
    }

    template <class Visit>
    ALWAYS_INLINE void for_each_corner(uint32_t vertex, Visit visit) const {
        for_each_around(nodes[vertex].corner, BORDER, visit);
    }

    // A pass over all faces visits each vertex that has a face once. Unlike the order of the
    // vertices, that of the faces nearly always keeps neighbours together in memory.
    template <class Visit>
    ALWAYS_INLINE void for_each_own_vertex(uint32_t face, Visit visit) const {
        for (uint32_t corner = 3 * face; corner < 3 * face + 3; ++corner) {
            const uint32_t own = vertex(corner);
            if (own != NONE && nodes[own].corner == corner) visit(own);
        }
    }

    // Tests a side of each edge at a vertex, with the vertex at its other end.
    template <class Test>
    ALWAYS_INLINE bool all_edges(uint32_t vertex, Test test) const {
        return all_around(nodes[vertex].corner, BORDER, [&](uint32_t corner) {
            const uint32_t before = previous_corner(corner);
            return test(corner, end(corner)) &&
                   (kind(before) < BORDER || test(before, this->vertex(before)));
        });
    }

    template <class Visit>
    ALWAYS_INLINE void for_each_edge(uint32_t vertex, Visit visit) const {
        all_edges(vertex, [&](uint32_t side, uint32_t other) { return visit(side, other), true; });
    }

    // It looks only at the faces of `near`.
    ALWAYS_INLINE bool reaches(uint32_t near, uint32_t far) const {
        return !all_edges(near, [&](uint32_t, uint32_t other) { return other != far; });
    }

    // Also true if both are tangled, when there is no telling.
    ALWAYS_INLINE bool has_edge(uint32_t a, uint32_t b) const {
        const auto cost = [&](uint32_t vertex) {
            return state(vertex) & TANGLED ? NONE : face_count(vertex);
        };
        const uint32_t near = cost(a) <= cost(b) ? a : b, far = a ^ b ^ near;
        return cost(near) == NONE || reaches(near, far);
    }

    // The sum of its faces' normals.
    ALWAYS_INLINE float3 vertex_normal(uint32_t vertex) const {
        float3 sum = {0, 0, 0};
        for_each_corner(vertex, [&](uint32_t corner) { sum += normal(corner / 3); });
        return sum;
    }
};

// The surface as it was before the edit.
using Original = CornerTable<false>;

struct Editable : CornerTable<true> {
    // For each corner an original one, in whose face its vertex lies, and in the same wedge. For a
    // vertex that has not moved, it is a corner of that vertex. For a side on a feature, it is the
    // original side of that feature which runs the same way.
    Out<uint32_t> origins;
    // For each side the priority of its edge, lowest first, or NONE for an edge that is to stay.
    Out<uint32_t> ranks;

    // Of the face whose first side this is.
    ALWAYS_INLINE uint32_t least_rank(uint32_t first) const {
        return min(ranks[first], min(ranks[first + 1], ranks[first + 2]));
    }

    ALWAYS_INLINE void set_rank(uint32_t side, uint32_t rank) const {
        ranks[side] = ranks[twin(side)] = rank;
    }

    ALWAYS_INLINE void add_faces(uint32_t vertex, int count) const {
        atomic_fetch_add(&states[vertex], uint32_t(count) * ONE_FACE);
    }

    // `selected` has a flag for each original face.
    ALWAYS_INLINE bool is_selected(uint32_t corner, Maybe<int> selected) const {
        return !selected || selected[origins[corner] / 3];
    }
};

// How a face falls into pieces when some of its sides are split. Its corners are 0 to 2, and the
// middle of side `i` is 3 + i.
struct Pieces {
    uint32_t count;
    uint32_t corners[12];

    // `mask` has a bit for each side that is split. Where there are two, `is_first(i, j)` tells
    // whether side `i` is split before `j`, and so has its middle joined to the opposite corner.
    template <class IsFirst>
    static Pieces of(uint32_t mask, IsFirst is_first) {
        const uint32_t a = mask == 2 || mask == 6 ? 1 : mask == 4 || mask == 5 ? 2 : 0;
        const uint32_t b = (a + 1) % 3, c = (a + 2) % 3, ab = 3 + a, bc = 3 + b, ca = 3 + c;
        if (mask == 0) return {1, {a, b, c}};
        if (mask == 7) return {4, {a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca}};
        if (mask == 1u << a) return {2, {a, ab, c, ab, b, c}};
        if (is_first(a, b)) return {3, {a, ab, c, ab, b, bc, ab, bc, c}};
        return {3, {a, bc, c, a, ab, bc, ab, b, bc}};
    }
};

}  // namespace meshlens::arrays
