// What the array kernels for meshes share.
//
// A side is the part of a face from a corner to the next, and has that corner's number. Arrays
// called `corners` or `faces` are FV, `edges` is EV, and `sides` is FE: edge << 1 | dir.
namespace meshlens::arrays {

inline uint32_t next_corner(uint32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }
inline uint32_t previous_corner(uint32_t corner) {
    return corner % 3 == 0 ? corner + 2 : corner - 1;
}

template <class V>
ALWAYS_INLINE ScalarOf<V> at(V vector, uint32_t i) {
    return i == 0 ? vector.x : i == 1 ? vector.y : vector.z;
}

inline bool has_repeats(uint3 face) {
    return face.x == face.y || face.y == face.z || face.z == face.x;
}

template <class V>
ALWAYS_INLINE bool is_finite(V point) {
    return isfinite(point.x) && isfinite(point.y) && isfinite(point.z);
}

// The positions about the origin, with all their digits. Either part may be missing.
struct Points {
    Maybe<float3> rounded;
    Maybe<double3> residuals;

    ALWAYS_INLINE double3 operator[](uint32_t vertex) const {
        if (!rounded) return residuals[vertex];
        const double3 point = cast<double3>(rounded[vertex]);
        return residuals ? point + residuals[vertex] : point;
    }
};

// The vertices of the elements of any domain. A vertex is its own, and needs no array.
struct Elements {
    Maybe<uint32_t> vertices;
    uint64_t width;

    ALWAYS_INLINE uint32_t vertex(uint32_t element, uint32_t i) const {
        return vertices ? vertices[element * width + i] : element;
    }
};

// For each edge the number of its faces, and a side of up to two of them, in no particular order.
struct EdgeFaces {
    In<uint32_t> counts;
    In<uint2> pairs;
};

// A weighted mean of up to three old elements.
struct Blend {
    uint32_t sources[3];
    float weights[3];

    static Blend of(uint32_t source) { return {{source, source, source}, {1, 0, 0}}; }
    static Blend between(uint32_t a, uint32_t b) {
        return a == b ? of(a) : Blend{{a, b, b}, {0.5f, 0.5f, 0}};
    }

    bool is_copy() const { return (weights[0] > 0) + (weights[1] > 0) + (weights[2] > 0) == 1; }

    uint32_t nearest() const {
        uint32_t best = sources[0];
        float most = 0;
        for (int i = 0; i < 3; ++i) {
            if (weights[i] > most) best = sources[i], most = weights[i];
        }
        return best;
    }
};

// The first index of `edges` that is not below the pair.
inline uint32_t edge_from(In<uint2> edges, uint32_t lower, uint32_t higher) {
    return partition_point(0, edges.size(), [&](uint32_t edge) {
        const uint2 ends = edges[edge];
        return ends.x < lower || (ends.x == lower && ends.y < higher);
    });
}

// 1 up to 0, and falling smoothly to 0 at 1.
inline double fade(double share) {
    share = clamp(share, 0.0, 1.0);
    return 1 - share * share * (3 - 2 * share);
}

}  // namespace meshlens::arrays
