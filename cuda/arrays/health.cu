// The measures of a mesh, and its defects.

PASS double area(uint32_t face, In<uint3> faces, Points points) {
    const uint3 own = faces[face];
    const double3 a = points[own.x];
    return sqrt(length_squared(cross(points[own.y] - a, points[own.z] - a))) / 2;
}

// About a nearby point, as a far one would cancel away the digits of the sum.
PASS double volume(uint32_t face, In<uint3> faces, Points points, double3 centre) {
    const uint3 own = faces[face];
    return dot(points[own.x] - centre, cross(points[own.y] - centre, points[own.z] - centre)) / 6;
}

// For each edge its faces, and the sides that run up it less those that run down.
PASS void count_uses(uint32_t face, In<uint3> faces, In<uint3> sides, Out<uint32_t> counts,
                     Out<int> windings) {
    const uint3 own = sides[face], corners = faces[face];
    const bool is_proper = !has_repeats(corners);
    const uint32_t a = own.x >> 1, b = own.y >> 1, c = own.z >> 1;
    atomic_fetch_add(&counts[a], 1u);
    if (b != a) atomic_fetch_add(&counts[b], 1u);
    if (c != a && c != b) atomic_fetch_add(&counts[c], 1u);
    for (int i = 0; i < 3 && is_proper; ++i) {
        atomic_fetch_add(&windings[at(own, i) >> 1], at(own, i) % 2 ? -1 : 1);
    }
}

PASS bool is_open(uint32_t edge, EdgeFaces edges, Maybe<uint32_t> is_seam) {
    return edges.counts[edge] == 1 && !(is_seam && is_seam[edge]);
}

PASS bool is_miswound(uint32_t edge, EdgeFaces edges, In<uint3> faces, In<uint32_t> sides) {
    if (edges.counts[edge] != 2) return false;
    const uint2 pair = edges.pairs[edge];
    return sides[pair.x] == sides[pair.y] && !has_repeats(faces[pair.x / 3]) &&
           !has_repeats(faces[pair.y / 3]);
}

// A chart may touch itself at a vertex around which the whole surface is sound.
PASS bool is_pinched(uint32_t vertex, In<uint32_t> fans, Maybe<uint32_t> first_copies,
                     Maybe<uint32_t> joined_fans) {
    return fans[vertex] > 1 && (!joined_fans || joined_fans[first_copies[vertex]] > 1);
}

PASS void unite_ends(uint32_t edge, Subset chosen, In<uint2> edges, Maybe<uint32_t> first_copies,
                     Out<uint32_t> parents) {
    if (!chosen.has(edge)) return;
    const auto first = [&](uint32_t vertex) {
        return first_copies ? first_copies[vertex] : vertex;
    };
    unite(parents, first(edges[edge].x), first(edges[edge].y));
}

PASS Sum count_copies(uint32_t vertex, Subset duplicates, In<uint32_t> first_copies) {
    return duplicates.has(vertex) && first_copies[vertex] != vertex;
}

PASS Sum count_repeating(uint32_t face, In<uint3> faces) { return has_repeats(faces[face]); }

PASS bool is_flat(uint32_t face, In<uint3> faces, Points points) {
    const uint3 own = faces[face];
    const double3 a = points[own.x];
    return cross(points[own.y] - a, points[own.z] - a) == double3{0, 0, 0};
}

inline uint3 sorted(uint3 face) {
    const uint32_t low = min(face.x, min(face.y, face.z)), high = max(face.x, max(face.y, face.z));
    return {low, face.x ^ face.y ^ face.z ^ low ^ high, high};
}

PASS uint32_t insert_face(uint32_t face, In<uint3> faces, Out<uint32_t> table) {
    const uint3 own = sorted(faces[face]);
    const uint64_t hash = mixed(mixed(1, uint64_t(own.x) << 32 | own.y), own.z);
    return insert_lowest(table, face, hash,
                         [&](uint32_t other) { return sorted(faces[other]) == own; });
}
