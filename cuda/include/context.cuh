// What every pass can ask about the mesh.

namespace meshlens {

// Consecutive runs of elements, some perhaps empty: run `i` is offsets[i] up to offsets[i + 1].
struct Runs {
    const uint32_t* offsets;
    uint32_t count;

    uint32_t start(uint32_t run) const { return load_constant(offsets + run); }

    // Where `index` would be if all runs were equally long.
    uint32_t guess(uint32_t index) const {
        return min(uint32_t(float(index) * count / start(count)), count - 1);
    }

    // The run that holds `index`. Gallops from `near`, and so costs the logarithm of the distance.
    uint32_t holding(uint32_t index, uint32_t near) const {
        uint32_t low = near, high = near + 1;
        for (uint32_t step = 1; start(low) > index; step *= 2) high = low, low -= min(step, low);
        for (uint32_t step = 1; high < count && start(high) <= index; step *= 2) {
            low = high, high = min(high + step, count);
        }
        while (high - low > 1) {
            const uint32_t middle = (low + high) / 2;
            (start(middle) <= index ? low : high) = middle;
        }
        return low;
    }
};

struct DirectedEdge {
    Edge edge;
    // 0 if the face runs from the edge's lower vertex to its higher.
    uint32_t dir;
};

// A ray that leaves a vertex. It starts `lead` away, past any face that only touches the vertex.
struct NormalRay {
    double3 origin;
    float3 direction;
    float lead;
};

// Members that end in _ are filled by generated code.
struct Context {
    uint32_t counts_[4];
    Relation relations_[QUERIES];
    float3 bounds_[2];
    uint32_t patches_;
    const uint32_t* prefixes_[4];
    Relation ribbons_;
    const float* positions_;
    const double* residuals_;
    IndexCheck check_;
    uint32_t iteration_;

    // The turn of the innermost REPEAT, or else that of the `iterations` parameter, from 0.
    int iteration() const { return iteration_; }

    template <class H>
    uint32_t get_num() const {
        return counts_[H::DOMAIN_INDEX];
    }

    uint32_t get_num_patches() const { return patches_; }

    // Where each patch's elements start, followed by their total.
    template <class H>
    const uint32_t* prefix() const {
        return prefixes_[H::DOMAIN_INDEX];
    }

    template <class H>
    uint32_t linear_id(H handle) const {
        return handle.id;
    }

    // As safe as `linear_id`: a neighbour in a ribbon already names its owner.
    template <class H>
    uint32_t linear_id_fast(H handle) const {
        return handle.id;
    }

    template <class H>
    H get_handle(uint32_t index) const {
        return {index};
    }

    template <class H>
    ALWAYS_INLINE uint32_t patch_id(H handle) const {
        if (!check_.about(PATCH_OF + H::DOMAIN_INDEX).admits(handle, get_num<H>(), 0)) return 0;
        const Runs patches = {prefix<H>(), patches_};
        return patches.holding(handle.id, patches.guess(handle.id));
    }

    template <class H>
    ALWAYS_INLINE uint32_t local_id(H handle) const {
        return handle.id - prefix<H>()[patch_id(handle)];
    }

    // The faces that touch the patch's vertices but belong to another, ascending.
    ListedNeighbours<Face> ribbon(uint32_t patch) const {
        const IndexCheck check = check_.about(RIBBON_FACES);
        if (!check_.about(RIBBON_OF).admits(patch, patches_)) return {check};
        return {check, ribbons_, patch};
    }

    static DirectedEdge unpack_edge_dir(uint32_t packed) { return {{packed >> 1}, packed & 1}; }

    template <class E, class Dir>
    static void unpack_edge_dir(uint32_t packed, E& edge, Dir& dir) {
        edge = E{packed >> 1}, dir = packed & 1;
    }

    template <class Q>
    ALWAYS_INLINE typename Q::Neighbours query(typename Q::Seed seed,
                                               bool is_own_seed = false) const {
        const IndexCheck check = check_.about(NEIGHBOURS_OF + Q::INDEX);
        const uint32_t seeds = get_num<typename Q::Seed>();
        if (!is_own_seed && !check_.about(SEED_OF + Q::INDEX).admits(seed, seeds, 0))
            return {check};
        const typename Q::Neighbours found = {check, relations_[Q::INDEX], seed.id, is_own_seed};
        found.trace(seed.id);
        return found;
    }

    // With the digits that a float cannot hold, where the mesh has them.
    ALWAYS_INLINE double3 precise_position(Vertex v) const {
        if (!check_.about(POSITION_OF).admits(v, get_num<Vertex>(), 0)) return {};
        const auto at = [&](int axis) {
            const uint64_t place = 3ull * v.id + axis;
            const double rounded = load_constant(positions_ + place);
            return residuals_ ? rounded + load_constant(residuals_ + place) : rounded;
        };
        const double3 point = {at(0), at(1), at(2)};
        check_.trace(Traced::POSITION, v.id, 0, &point, sizeof point);
        return point;
    }

    ALWAYS_INLINE float3 span(Vertex from, Vertex to) const {
        if (residuals_) return cast<float3>(precise_position(to) - precise_position(from));
        // The same bits, with no work in doubles.
        return cast<float3>(precise_position(to)) - cast<float3>(precise_position(from));
    }

    // These three take an attribute of positions, and without one use `precise_position`.
    template <class... Positions>
    ALWAYS_INLINE Cotangents face_cotangents(Face f, const Positions&... positions) const {
        const auto at = query<FV>(f);
        if constexpr (sizeof...(positions) > 0) {
            return cotangents(positions[at[0]]..., positions[at[1]]..., positions[at[2]]...);
        } else {
            return cotangents(precise_position(at[0]), precise_position(at[1]),
                              precise_position(at[2]));
        }
    }

    template <class... Positions>
    ALWAYS_INLINE double cotan_weight(Edge e, const Positions&... positions) const {
        double sum = 0;
        for (Face f : query<EF>(e)) {
            const auto sides = query<FE>(f);
            const auto weights = face_cotangents(f, positions...).weights;
            for (int i = 0; i < 3; ++i) sum += sides[i] == e ? weights[i] : 0;
        }
        return sum;
    }

    // A third of the area of the faces around it.
    template <class... Positions>
    ALWAYS_INLINE double vertex_area(Vertex v, const Positions&... positions) const {
        double sum = 0;
        for (Face f : query<VF>(v)) sum += face_cotangents(f, positions...).area;
        return sum / 3;
    }

    // Along the normal, or against it if `side` is -1. The faces are weighted by their areas,
    // unless that gives a direction which passes through one of them. Then their angles count.
    template <class Faces>
    ALWAYS_INLINE NormalRay normal_ray(Vertex v, Faces faces, float side = 1) const {
        const auto for_each_wedge = [&](auto visit) {
            for (Face f : faces) {
                const auto at = query<FV>(f);
                const Vertex next = at[0] == v ? at[1] : at[1] == v ? at[2] : at[0];
                const Vertex previous = {at[0].id + at[1].id + at[2].id - v.id - next.id};
                visit(span(v, next), span(v, previous));
            }
        };
        float3 normal = {0, 0, 0};
        float size = 0;
        for_each_wedge([&](float3 a, float3 b) {
            normal += cross(a, b);
            size = max(size, largest_magnitude(abs(a) + abs(b)));
        });
        normal = normalize(normal);
        bool is_clear = true;
        for_each_wedge([&](float3 a, float3 b) { is_clear &= dot(cross(a, b), normal) >= 0; });
        if (!is_clear) {
            normal = {0, 0, 0};
            for_each_wedge([&](float3 a, float3 b) {
                normal += normalize(cross(a, b)) * angle_at(float3{0, 0, 0}, a, b);
            });
            normal = normalize(normal);
        }
        const float lead = 1e-5f * size;
        return {precise_position(v) + side * lead * normal, side * normal, lead};
    }

    float3 bbox_min() const { return bounds_[0]; }
    float3 bbox_max() const { return bounds_[1]; }
};

// What `context.` becomes in a checked kernel, unless a local has that name.
template <class T>
ALWAYS_INLINE T& on_line(T& context, int line) {
    if constexpr (IS_ONE_OF<T, Context, const Context>) context.check_.at(Line(line));
    return context;
}

}  // namespace meshlens
