// Nearest points of another mesh, for taking its values and for aligning with it. `shift` leads
// from the frame of the points to that of the tree. Domains count as Rust's `Domain` does.

constexpr uint32_t VERTEX = 0, FACE = 2, CORNER = 3;

ALWAYS_INLINE Blend blend_of(uint3 sources, float3 weights) {
    return {{sources.x, sources.y, sources.z}, {weights.x, weights.y, weights.z}};
}

// The elements of `their_domain` at the point that is nearest to the middle of each own one.
// `their_items` are FV, or FE for edges.
PASS Blend sources(uint32_t element, uint32_t domain, Elements elements, Points points,
                   double3 shift, Tree tree, uint32_t their_domain, Maybe<uint3> their_items) {
    double3 point = {0, 0, 0};
    for (uint32_t i = 0; i < elements.width; ++i) point += points[elements.vertex(element, i)];
    point /= elements.width;
    const bvh::Bvh theirs = tree.queries();
    bvh::Found found = theirs.closest_point(point + shift, INFINITY);
    if (!found) return Blend::of(0);
    if (domain == CORNER && tree.width == 3) {
        // At a seam several faces are equally near. The right one lies towards the corner's own.
        const double3 next = points[elements.vertex(next_corner(element), 0)];
        const double3 previous = points[elements.vertex(previous_corner(element), 0)];
        const double3 foot = theirs.point_of(found), step = next - point + (previous - point);
        found = theirs.closest_point(foot + 1e-3 * step, INFINITY);
        if (!found) return Blend::of(0);
        const auto offset = [&](uint32_t i) { return theirs.corner(found.item, i) - foot; };
        found.weights = cast<float3>(nearest_in(offset(0), offset(1), offset(2)).weights);
    }
    const float3 weights = found.weights;
    const uint32_t id = found.id;
    if (tree.width == 1 || their_domain == FACE) return Blend::of(id);
    if (their_domain == CORNER) return blend_of({3 * id, 3 * id + 1, 3 * id + 2}, weights);
    if (their_domain == VERTEX) return blend_of(their_items[id], weights);
    const bool is_first = weights.z <= weights.x && weights.z <= weights.y;
    return Blend::of(at(their_items[id], is_first ? 0 : weights.x <= weights.y ? 1 : 2) >> 1);
}

// The same for corners that must keep to their face's source, so that no face spans a seam.
PASS Blend corner_sources(uint32_t corner, In<uint32_t> corners, Points points, In<Blend> faces,
                          In<uint3> their_faces, Points theirs) {
    const uint32_t id = faces[corner / 3].sources[0];
    const uint3 face = their_faces[id];
    const double3 p = points[corners[corner]];
    const auto found = nearest_in(theirs[face.x] - p, theirs[face.y] - p, theirs[face.z] - p);
    return blend_of({3 * id, 3 * id + 1, 3 * id + 2}, cast<float3>(found.weights));
}

// One of so many points that are spread evenly over the faces, whose areas add up to `totals`.
// Without those, one of the vertices.
PASS double3 spread(uint32_t i, uint32_t samples, Maybe<double> totals, In<uint3> faces,
                    Points points) {
    const auto random = [&](uint64_t salt) { return (mixed(mixed(salt, i), 1) >> 11) * 0x1p-53; };
    const double share = (i + random(1)) / samples;
    if (!totals)
        return points[min(uint64_t(share * points.rounded.size()), points.rounded.size() - 1)];
    const uint32_t last = totals.size() - 1;
    const auto is_before = [&](uint32_t face) { return totals[face] <= share * totals[last]; };
    const uint3 face = faces[partition_point(0, last, is_before)];
    const double3 far = lerp(points[face.y], points[face.z], random(2));
    return lerp(points[face.x], far, sqrt(random(3)));
}

// The normal of the points of a cloud within `radius`, or zero if they give none.
ALWAYS_INLINE double3 cloud_normal(const bvh::Bvh& cloud, double3 centre, float radius) {
    double3 sum = {0, 0, 0}, x = sum, y = sum, z = sum;
    double count = 0;
    cloud.for_each_within(centre, radius, [&](uint32_t item) {
        const double3 p = (cloud.corner(item, 0) - centre) / radius;
        sum += p, x += p.x * p, y += p.y * p, z += p.z * p, ++count;
    });
    if (count < 5) return {0, 0, 0};
    x -= sum.x * sum / count, y -= sum.y * sum / count, z -= sum.z * sum / count;
    // The columns of the adjugate point along the direction of least spread.
    const double3 a = cross(y, z), b = cross(z, x), c = cross(x, y);
    const double3 guess = a.x >= b.y && a.x >= c.z ? a : b.y >= c.z ? b : c;
    return normalize(guess.x * a + guess.y * b + guess.z * c);
}

// For each point, the nearest one of the tree and the direction in which the distance grows.
PASS void match_point(uint32_t i, In<double3> points, Tree tree, double radius,
                      Out<double3> matches) {
    const bvh::Bvh target = tree.queries();
    const bvh::Found found = target.closest_point(points[i], INFINITY);
    const double3 nearest = found ? target.point_of(found) : points[i];
    const double3 a = target.corner(found.item, 0);
    double3 normal = cross(target.corner(found.item, 1) - a, target.corner(found.item, 2) - a);
    if (tree.width == 1) {
        normal = found.distance < radius ? cloud_normal(target, nearest, radius) : double3{0, 0, 0};
    }
    const bool is_on_side = min(found.weights.x, min(found.weights.y, found.weights.z)) == 0;
    if (length_squared(normal) == 0 || (tree.width == 3 && is_on_side && found.distance > 0)) {
        normal = points[i] - nearest;
    }
    matches[2 * i] = nearest, matches[2 * i + 1] = found ? normalize(normal) : double3{0, 0, 0};
}
