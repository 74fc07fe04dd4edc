// Handles, and the queries that lead from one to others.

namespace meshlens {

// An element's index, typed so that a face cannot index vertex data.
template <int DOMAIN>
struct Handle {
    static constexpr int DOMAIN_INDEX = DOMAIN;
    static constexpr uint32_t INVALID = 0xffffffffu;
    uint32_t id = INVALID;
    // 0 for the mesh that the kernel runs on, and else the number of a Surface.
#if defined(MESHLENS_CHECKS) && defined(MESHLENS_SURFACES)
    uint32_t mesh_ = 0;
#else
    static constexpr uint32_t mesh_ = 0;
#endif

    bool is_valid() const { return id != INVALID; }
    bool operator==(Handle other) const { return id == other.id; }
    bool operator!=(Handle other) const { return id != other.id; }
    bool operator<(Handle other) const { return id < other.id; }
};

using Vertex = Handle<0>;
using Edge = Handle<1>;
using Face = Handle<2>;
using Corner = Handle<3>;

template <class H>
ALWAYS_INLINE H of_mesh(H handle, [[maybe_unused]] uint32_t number) {
#if defined(MESHLENS_CHECKS) && defined(MESHLENS_SURFACES)
    handle.mesh_ = number;
#endif
    return handle;
}

template <int DOMAIN>
float random(uint64_t seed, Handle<DOMAIN> element) {
    return random(seed, element.id);
}

inline Corner corner(Face face, int i) {
    if (CHECKS && (!face.is_valid() || uint32_t(i) > 2)) return {};
    return of_mesh(Corner{3 * face.id + i}, face.mesh_);
}

// The flat arrays behind one query. Only those of no fixed width have offsets.
struct Relation {
    const uint32_t* offsets;
    const uint32_t* items;
};

// N neighbours, held in registers. The low SHIFT bits of an entry are flags.
template <class H, int N, int SHIFT = 0>
struct FixedNeighbours {
    H handles[N];
    uint32_t entries[N];
    IndexCheck check;

    ALWAYS_INLINE FixedNeighbours(IndexCheck check) : entries{}, check(check) {}

    // A pass reads the entries of its own seeds only once, so they need not stay in the cache.
    ALWAYS_INLINE FixedNeighbours(IndexCheck check, Relation relation, uint32_t seed,
                                  bool is_own_seed)
        : check(check) {
        const uint32_t* first = relation.items + uint64_t(N) * seed;
        const auto load = [=](auto* at) { return is_own_seed ? load_once(at) : load_constant(at); };
        if constexpr (N == 2) {
            const uint2 all = load(reinterpret_cast<const uint2*>(first));
            entries[0] = all.x, entries[1] = all.y;
        } else if constexpr (N == 4) {
            const uint4 all = load(reinterpret_cast<const uint4*>(first));
            entries[0] = all.x, entries[1] = all.y, entries[2] = all.z, entries[3] = all.w;
        } else {
            for (int i = 0; i < N; ++i) entries[i] = load_constant(first + i);
        }
        for (int i = 0; i < N; ++i) handles[i] = {entries[i] >> SHIFT};
    }

    // Entry `i` as it is stored: for FE, edge << 1 | dir.
    ALWAYS_INLINE uint32_t packed(int i, Line line = CALLERS_LINE) const {
        return check.at(line).admits(i, N) ? entries[i] : H::INVALID;
    }

    ALWAYS_INLINE H operator[](Located<int> index) const {
        const int i = value_of(index);
        if (!check.at(line_of(index)).admits(i, N)) return {};
        if (line_of(index).number != 0) check.trace(Traced::NEIGHBOUR, i, handles[i].id);
        return handles[i];
    }

    ALWAYS_INLINE void trace(uint32_t seed) const {
        uint32_t ids[N];
        for (int i = 0; i < N; ++i) ids[i] = handles[i].id;
        check.trace(Traced::QUERY, seed, N, ids, sizeof ids);
    }

    int size() const { return N; }
    const H* begin() const { return handles; }
    const H* end() const { return handles + N; }
};

// Any number of neighbours, read as they are needed.
template <class H>
struct ListedNeighbours {
    struct Iterator {
        const uint32_t* items;
        int i;

        H operator*() const { return {load_constant(items + i)}; }
        void operator++() { ++i; }
        bool operator!=(Iterator end) const { return i < end.i; }
    };

    const uint32_t* items;
    int count;
    IndexCheck check;

    ALWAYS_INLINE ListedNeighbours(IndexCheck check) : items(nullptr), count(0), check(check) {}

    ALWAYS_INLINE ListedNeighbours(IndexCheck check, Relation relation, uint32_t seed, bool = false)
        : check(check) {
        const uint32_t start = load_constant(relation.offsets + seed);
        items = relation.items + start;
        count = load_constant(relation.offsets + seed + 1) - start;
    }

    ALWAYS_INLINE H operator[](Located<int> index) const {
        const int i = value_of(index);
        if (!check.at(line_of(index)).admits(i, count)) return {};
        const H neighbour = {load_constant(items + i)};
        check.trace(Traced::NEIGHBOUR, i, neighbour.id);
        return neighbour;
    }

    ALWAYS_INLINE void trace(uint32_t seed) const {
        check.trace(Traced::QUERY, seed, count, items, 4 * count);
    }

    int size() const { return count; }
    Iterator begin() const { return {items, 0}; }
    Iterator end() const { return {items, count}; }
};

template <int NUMBER, class From, class To>
struct Query {
    static constexpr int INDEX = NUMBER;
    using Seed = From;
    using Neighbours = To;
};

// Numbered as Rust's `Query` is.
using VV = Query<0, Vertex, ListedNeighbours<Vertex>>;
using VE = Query<1, Vertex, ListedNeighbours<Edge>>;
using VF = Query<2, Vertex, ListedNeighbours<Face>>;
using EV = Query<3, Edge, FixedNeighbours<Vertex, 2>>;
using EF = Query<4, Edge, ListedNeighbours<Face>>;
using EVDiamond = Query<5, Edge, FixedNeighbours<Vertex, 4>>;
using FV = Query<6, Face, FixedNeighbours<Vertex, 3>>;
using FE = Query<7, Face, FixedNeighbours<Edge, 3, 1>>;
using FF = Query<8, Face, ListedNeighbours<Face>>;
using OrientedVV = Query<9, Vertex, ListedNeighbours<Vertex>>;
using OrientedVE = Query<10, Vertex, ListedNeighbours<Edge>>;
using OrientedVF = Query<11, Vertex, ListedNeighbours<Face>>;
constexpr int QUERIES = 12;

}  // namespace meshlens
