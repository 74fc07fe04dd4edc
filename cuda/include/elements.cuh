// Handles, their neighbours, and the context that connects them.

namespace meshlens {

// An element's index, typed so that a face cannot index vertex data.
template <int DOMAIN>
struct Handle {
    static constexpr int DOMAIN_INDEX = DOMAIN;
    static constexpr uint32_t INVALID = 0xffffffffu;
    uint32_t id = INVALID;

    bool is_valid() const { return id != INVALID; }
    bool operator==(Handle other) const { return id == other.id; }
    bool operator!=(Handle other) const { return id != other.id; }
    bool operator<(Handle other) const { return id < other.id; }
};

using Vertex = Handle<0>;
using Edge = Handle<1>;
using Face = Handle<2>;
using Corner = Handle<3>;

inline Corner corner(Face face, int i) { return {3 * face.id + i}; }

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

    ALWAYS_INLINE FixedNeighbours(Relation relation, uint32_t seed) {
        const uint32_t* first = relation.items + uint64_t(N) * seed;
        if constexpr (N == 2) {
            const uint2 pair = load_once(reinterpret_cast<const uint2*>(first));
            entries[0] = pair.x, entries[1] = pair.y;
        } else {
            for (int i = 0; i < N; ++i) entries[i] = load_constant(first + i);
        }
        for (int i = 0; i < N; ++i) handles[i] = {entries[i] >> SHIFT};
    }

    int size() const { return N; }
    H operator[](int i) const { return handles[i]; }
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

    ALWAYS_INLINE ListedNeighbours(Relation relation, uint32_t seed) {
        const uint32_t start = load_constant(relation.offsets + seed);
        items = relation.items + start;
        count = load_constant(relation.offsets + seed + 1) - start;
    }

    int size() const { return count; }
    H operator[](int i) const { return {load_constant(items + i)}; }
    Iterator begin() const { return {items, 0}; }
    Iterator end() const { return {items, count}; }
};

template <int NUMBER, class From, class To>
struct Query {
    static constexpr int INDEX = NUMBER;
    using Seed = From;
    using Neighbours = To;
};

using VF = Query<0, Vertex, ListedNeighbours<Face>>;
using EV = Query<1, Edge, FixedNeighbours<Vertex, 2>>;
using FV = Query<2, Face, FixedNeighbours<Vertex, 3>>;
using FE = Query<3, Face, FixedNeighbours<Edge, 3, 1>>;
constexpr int QUERIES = 4;

// What every pass can ask about the mesh. Members that end in _ are filled by generated code.
struct Context {
    uint32_t counts_[4];
    Relation relations_[QUERIES];
    float3 bounds_[2];

    template <class H>
    uint32_t get_num() const {
        return counts_[H::DOMAIN_INDEX];
    }

    template <class H>
    uint32_t linear_id(H handle) const {
        return handle.id;
    }

    template <class Q>
    ALWAYS_INLINE typename Q::Neighbours query(typename Q::Seed seed) const {
        return {relations_[Q::INDEX], seed.id};
    }

    float3 bbox_min() const { return bounds_[0]; }
    float3 bbox_max() const { return bounds_[1]; }
};

}  // namespace meshlens
