// A mesh that a kernel can ask for nearest points and rays. Only a file that declares a Surface
// gets this and the headers that it builds on.

namespace meshlens {

struct Hit {
    float distance = INFINITY;
    float3 point = {NAN, NAN, NAN};
    // Invalid on a point cloud.
    Face face;
    // The face's unit normal; zero on a point cloud, and for a face without area.
    float3 normal = {0, 0, 0};
    // The weights of the face's three vertices.
    float3 barycentric = {NAN, NAN, NAN};
    // The one of those with the greatest weight, or the point of a cloud.
    Vertex vertex;
    Vertex vertices[3];

    bool is_valid() const { return vertex.is_valid(); }
};

// Points are float3 or double3, in the frame of the mesh that the kernel runs on. Members that end
// in _ are filled by generated code.
struct Surface {
    bvh::Bvh faces_{}, vertices_{};
    const uint32_t* corners_;
    uint32_t vertex_count_, face_count_, number_;
    // From the running mesh's frame to this one's.
    double3 shift_;
    IndexCheck check_;

    template <class H>
    uint32_t get_num() const {
        static_assert(!IS_SAME<H, Edge>, "a Surface has no edges");
        return IS_SAME<H, Vertex> ? vertex_count_ : face_count_ * (IS_SAME<H, Face> ? 1 : 3);
    }

    template <class H>
    H get_handle(uint32_t index) const {
        return of_mesh(H{index}, number_);
    }

    // Vertex `i` of a face.
    ALWAYS_INLINE Vertex vertex(Face face, int i, Line line = CALLERS_LINE) const {
        const Corner own = corner(face, i);
        if (!check_.at(line).admits(own, get_num<Corner>(), number_)) return {};
        return get_handle<Vertex>(load_constant(corners_ + own.id));
    }

    template <class P>
    ALWAYS_INLINE Hit closest_point(P point, float radius = INFINITY,
                                    Line line = CALLERS_LINE) const {
        const bvh::Bvh tree = face_count_ > 0 ? faces_ : vertices_;
        return hit_of(tree, tree.closest_point(local(point), radius), line);
    }

    template <class P>
    ALWAYS_INLINE Hit cast_ray(P origin, float3 direction, float range = INFINITY,
                               Line line = CALLERS_LINE) const {
        return hit_of(faces_, faces_.cast_ray<false>(local(origin), direction, range), line);
    }

    template <class P>
    ALWAYS_INLINE bool occluded(P origin, float3 direction, float range = INFINITY) const {
        return bool(faces_.cast_ray<true>(local(origin), direction, range));
    }

    template <class P>
    ALWAYS_INLINE float winding_number(P point) const {
        return faces_.winding_number(local(point));
    }

    template <class P, class Visit>
    ALWAYS_INLINE void for_each_face_in(P low, P high, Visit visit) const {
        faces_.for_each_in_box(local(low), local(high),
                               [&](uint32_t face) { visit(get_handle<Face>(face)); });
    }

    template <class P, class Visit>
    ALWAYS_INLINE void for_each_vertex_within(P point, float radius, Visit visit) const {
        vertices_.for_each_within(local(point), radius, [&](uint32_t item) {
            visit(get_handle<Vertex>(vertices_.id(item)));
        });
    }

    // A point in braces has no type of its own.
    ALWAYS_INLINE Hit closest_point(float3 point, float radius = INFINITY,
                                    Line line = CALLERS_LINE) const {
        return closest_point<float3>(point, radius, line);
    }
    ALWAYS_INLINE Hit cast_ray(float3 origin, float3 direction, float range = INFINITY,
                               Line line = CALLERS_LINE) const {
        return cast_ray<float3>(origin, direction, range, line);
    }

    template <class P>
    ALWAYS_INLINE double3 local(P point) const {
        return cast<double3>(point) + shift_;
    }

    ALWAYS_INLINE Hit hit_of(const bvh::Bvh& tree, const bvh::Found& found, Line line) const {
        Hit hit;
        const float distance = found ? float(found.distance) : INFINITY;
        check_.at(line).trace(Traced::HIT, found ? found.id : Face::INVALID, face_count_, &distance,
                              4);
        if (!found) return hit;
        const float3 weights = found.weights;
        hit.distance = found.distance, hit.barycentric = weights;
        hit.point = cast<float3>(tree.point_of(found) - shift_);
        const double3 a = tree.corner(found.item, 0);
        hit.normal = cast<float3>(
            normalize(cross(tree.corner(found.item, 1) - a, tree.corner(found.item, 2) - a)));
        if (face_count_ > 0) hit.face = get_handle<Face>(found.id);
        for (int i = 0; i < 3; ++i) {
            hit.vertices[i] = face_count_ > 0 ? vertex(hit.face, i) : get_handle<Vertex>(found.id);
        }
        const bool is_first = weights.x >= weights.y && weights.x >= weights.z;
        const Vertex later = weights.y >= weights.z ? hit.vertices[1] : hit.vertices[2];
        hit.vertex = is_first ? hit.vertices[0] : later;
        return hit;
    }
};

// An attribute's value at a hit. Floats are interpolated, and integers come from the nearest vertex
// or corner. Where there is no hit, they are NaN and zero.
template <class H, class T>
ALWAYS_INLINE T sample(const In<H, T>& attribute, const Hit& hit, Line line = CALLERS_LINE) {
    attribute.check_.at(line);
    static_assert(!IS_SAME<H, Edge>, "sample takes an attribute of vertices, faces or corners");
    constexpr bool BLENDS = TYPE_CODE<T> % 4 < 2;
    if (!(IS_SAME<H, Vertex> ? hit.is_valid() : hit.face.is_valid())) {
        if constexpr (BLENDS) return T{} + NAN;
        return T{};
    }
    if constexpr (IS_SAME<H, Face>) {
        return attribute[hit.face];
    } else {
        const auto at = [&](int i) {
            if constexpr (IS_SAME<H, Corner>) return attribute[corner(hit.face, i)];
            if constexpr (IS_SAME<H, Vertex>) return attribute[hit.vertices[i]];
        };
        const T a = at(0), b = at(1), c = at(2);
        const T nearest = hit.vertex == hit.vertices[0] ? a : hit.vertex == hit.vertices[1] ? b : c;
        if constexpr (!BLENDS) return nearest;
        // By offsets, so that equal values stay exactly as they are.
        const auto pull = [&](T value, float weight) {
            return weight > 0 && value != nearest ? T((value - nearest) * weight) : T{};
        };
        const float3 weights = hit.barycentric;
        return nearest + (pull(a, weights.x) + pull(b, weights.y) + pull(c, weights.z));
    }
}

}  // namespace meshlens
