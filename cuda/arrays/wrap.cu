// A closed surface around any faces: a signed distance field in sparse blocks, contoured by
// marching tetrahedra (Doi and Koide, 1991). The surface within a tetrahedron stays inside it, so
// the whole is a manifold that cannot pass through itself.
//
// A block has 4 x 4 x 4 cells, and samples at all their corners. Each cell is cut into six
// tetrahedra around its diagonal. A corner of a cell, and a direction, is a bit for each axis.

constexpr uint32_t SAMPLES = 5 * 5 * 5, EDGES = 64 * 7, TRIANGLES = 64 * 6 * 2;
// In voxels. Nothing is nearer to all points of the grid than this.
constexpr float HALF_DIAGONAL = 0.87f;

struct Grid {
    double3 start, blocks;
    double voxel;

    ALWAYS_INLINE uint3 size() const { return cast<uint3>(blocks); }
    ALWAYS_INLINE uint3 block(uint32_t number) const {
        return {number % size().x, number / size().x % size().y, number / size().x / size().y};
    }
    ALWAYS_INLINE uint32_t number(uint3 block) const {
        return block.x + size().x * (block.y + size().y * block.z);
    }
    ALWAYS_INLINE double3 point(uint3 at) const { return start + cast<double3>(at) * voxel; }
};

ALWAYS_INLINE uint3 digits(uint32_t i, uint32_t base) {
    return {i % base, i / base % base, i / base / base % base};
}

// A sample has the signed distance, which is positive outside, the winding number, and the distance
// that `peel` may give it.
ALWAYS_INLINE float3 sample_at(In<float3> field, uint32_t block, uint3 at) {
    return field[uint64_t(block) * SAMPLES + at.x + 5 * at.y + 25 * at.z];
}

ALWAYS_INLINE bool is_inside(In<float3> field, uint32_t block, uint3 at) {
    return sample_at(field, block, at).x <= 0;
}

PASS bool is_near(uint32_t number, Grid grid, Tree tree, double offset) {
    // It takes in every block that has a sample of the coating.
    const float reach = 5.1f * HALF_DIAGONAL * grid.voxel;
    const double3 centre = grid.point(4u * grid.block(number) + 2u);
    const bvh::Found found = tree.queries().closest_point(centre, offset + reach);
    return found && found.distance >= offset - reach;
}

// Outside the box from `low` to `high` nothing is solid.
PASS float3 sample(uint32_t i, In<uint32_t> blocks, Grid grid, Tree tree, double offset,
                   double3 low, double3 high) {
    const bvh::Bvh faces = tree.queries();
    const double3 point = grid.point(4u * grid.block(blocks[i / SAMPLES]) + digits(i % SAMPLES, 5));
    const bvh::Found nearest = faces.closest_point(point, INFINITY);
    const float distance = nearest.distance, thin = HALF_DIAGONAL * grid.voxel;
    // A sheet or a thin wall could slip between the samples, so where little or nothing is solid
    // behind the nearest point, the surface is thickened. The turns of the loop probe ever deeper.
    const bool may_be_thin = offset < thin && distance > 0 && distance < 3 * thin;
    const double3 foot = faces.point_of(nearest), inwards = (foot - point) / distance;
    float own_turns = 0, wanted = distance - offset;
    for (int probe = 0; probe < (may_be_thin ? 3 : 1); ++probe) {
        const double3 at = probe == 0 ? point : foot + double(probe * thin) * inwards;
        const float most = min(max(at, low), high) == at ? INFINITY : 0.5f;
        const float turns = tree.width == 3 ? min(fabs(faces.winding_number(at)), most) : 0;
        if (probe == 0) own_turns = turns;
        if (probe == 0 ? turns > 0.5f : turns <= 0.5f) {
            wanted = probe == 0 ? -distance - offset : distance - max(float(offset), thin / probe);
            break;
        }
    }
    return {wanted > 0 && distance < thin ? distance - thin : wanted, own_turns, wanted};
}

// The wanted signs alone would leave specks and tiny handles where a thickening ends. So all
// samples near the faces start as inside, and those that are not wanted are then peeled off, as far
// as that changes no topology.
PASS bool is_coating(uint32_t i, In<float3> field) { return field[i].x <= 0 && field[i].z > 0; }

// Neighbours 0 to 6 lie ahead, and 7 to 13 behind.
ALWAYS_INLINE int3 neighbour(uint32_t i) {
    return cast<int3>(digits(i % 7 + 1, 2)) * (i < 7 ? 1 : -1);
}

// Whether there are some of these neighbours, and edges among them connect them all.
inline bool is_one_piece(uint32_t members) {
    uint32_t reached = members & -members;
    for (uint32_t done = 0; done != reached;) {
        const uint32_t i = count_bits(((reached & ~done) & -(reached & ~done)) - 1);
        done |= 1u << i;
        for (uint32_t j = 0; j < 14; ++j) {
            const int3 step = neighbour(j) - neighbour(i);
            const int least = min(min(step.x, step.y), min(step.z, 0));
            const int most = max(max(step.x, step.y), max(step.z, 0));
            if (most - least == 1) reached |= members & 1u << j;
        }
    }
    return members != 0 && reached == members;
}

// For the samples of one parity in each axis, of which no two are neighbours. All copies of a
// sample come to the same result.
PASS Sum peel(uint32_t i, In<uint32_t> coating, uint32_t parity, In<uint32_t> blocks, Grid grid,
              In<uint32_t> places, Out<float3> field) {
    const uint32_t own = coating[i];
    const uint3 at = 4u * grid.block(blocks[own / SAMPLES]) + digits(own % SAMPLES, 5);
    if (at.x % 2 + at.y % 2 * 2 + at.z % 2 * 4 != parity || field[own].x > 0) return 0;
    uint32_t inside = 0;
    for (uint32_t j = 0; j < 14; ++j) {
        const uint3 other = at + cast<uint3>(neighbour(j)), block = min(at, other) / 4u;
        const uint3 local = other - 4u * block;
        const uint64_t first = uint64_t(places[grid.number(block)]) * SAMPLES;
        inside |= (field[first + local.x + 5 * local.y + 25 * local.z].x <= 0) << j;
    }
    if (!is_one_piece(inside) || !is_one_piece(inside ^ 0x3fff)) return 0;
    field[own].x = field[own].z;
    return 1;
}

// `places` has the place of each block of the grid in the list of those that are sampled.
PASS void enter(uint32_t i, In<uint32_t> blocks, uint32_t first, Out<uint32_t> places) {
    places[blocks[i]] = first + i;
}

// Where the surface leaves a block for one that is not sampled, as it does across a hole, that one
// is appended to `wanted`.
PASS void follow(uint32_t i, In<uint32_t> blocks, Grid grid, In<float3> field, Out<uint32_t> places,
                 Out<uint32_t> wanted) {
    const uint32_t block = i / 6, axis = i % 3, is_high = i % 6 / 3;
    const auto turned = [&](uint32_t along, uint32_t u, uint32_t v) {
        return axis == 0 ? uint3{along, u, v} : axis == 1 ? uint3{u, along, v} : uint3{u, v, along};
    };
    uint32_t inside = 0;
    for (uint32_t at = 0; at < 25; ++at) {
        inside += is_inside(field, block, turned(4 * is_high, at % 5, at / 5));
    }
    const uint3 next = grid.block(blocks[block]) + turned(2 * is_high - 1, 0, 0);
    if (inside % 25 == 0 || at(next, axis) >= at(grid.size(), axis)) return;
    if (atomic_compare_swap(&places[grid.number(next)], NONE, 0u) != NONE) return;
    append(wanted, grid.number(next));
}

// An edge belongs to the block of its lower end.
struct GridEdge {
    uint32_t block, direction;
    uint3 from, to;

    ALWAYS_INLINE GridEdge(uint32_t i)
        : block(i / EDGES),
          direction(i % 7 + 1),
          from(digits(i % EDGES / 7, 4)),
          to(from + digits(direction, 2)) {}
};

PASS bool is_crossed(uint32_t i, In<float3> field) {
    const GridEdge edge(i);
    return is_inside(field, edge.block, edge.from) != is_inside(field, edge.block, edge.to);
}

PASS double3 crossing(uint32_t vertex, In<uint32_t> edges, In<uint32_t> blocks, Grid grid,
                      In<float3> field) {
    const GridEdge edge(edges[vertex]);
    const float3 a = sample_at(field, edge.block, edge.from),
                 b = sample_at(field, edge.block, edge.to);
    const uint3 corner = 4u * grid.block(blocks[edge.block]);
    const double3 from = grid.point(corner + edge.from), to = grid.point(corner + edge.to);
    // Across a hole the distance jumps, and the winding number says where the surface is.
    const bool spans_hole =
        fabs(a.x - b.x) > 1.01 * distance(from, to) && (a.y > 0.5f) != (b.y > 0.5f);
    const float share = spans_hole ? (a.y - 0.5f) / (a.y - b.y) : a.x / (a.x - b.x);
    // Clear of the ends, so that rounding cannot make two faces touch.
    return lerp(from, to, double(min(max(share, 0.02f), 0.98f)));
}

// A tetrahedron of positive volume, with the corners that are inside first.
struct Tetrahedron {
    uint32_t block, corners[4], inside = 0;
    uint3 cell;

    ALWAYS_INLINE Tetrahedron(uint32_t triangle, In<float3> field)
        : block(triangle / TRIANGLES), cell(digits(triangle % TRIANGLES / 12, 4)) {
        const uint32_t axis = triangle / 2 % 3, is_odd = triangle / 6 % 2;
        const uint32_t path[4] = {0, 1u << axis, 1u << axis | 1u << (axis + 1 + is_odd) % 3, 7};
        uint32_t swaps = is_odd;
        for (uint32_t i = 0; i < 4; ++i) {
            uint32_t place = i;
            if (is_inside(field, block, cell + digits(path[i], 2))) {
                for (; place > inside; --place, ++swaps) corners[place] = corners[place - 1];
                ++inside;
            }
            corners[place] = path[i];
        }
        const uint32_t pair = inside >= 2 ? 0 : 2, other = corners[pair];
        if (swaps % 2) corners[pair] = corners[pair + 1], corners[pair + 1] = other;
    }
};

PASS bool has_triangle(uint32_t triangle, In<float3> field) {
    const uint32_t inside = Tetrahedron(triangle, field).inside;
    return triangle % 2 ? inside == 2 : inside % 4 != 0;
}

PASS uint3 triangle(uint32_t face, In<uint32_t> triangles, In<uint32_t> blocks, Grid grid,
                    In<float3> field, In<uint32_t> places, Subset crossed) {
    const Tetrahedron own(triangles[face], field);
    const auto on = [&](uint32_t i, uint32_t j) {
        const uint32_t a = own.corners[i], b = own.corners[j];
        const uint3 from = own.cell + digits(a & b, 2);
        const uint32_t owner = places[grid.number(grid.block(blocks[own.block]) + from / 4u)];
        const uint32_t point = from.x % 4 + from.y % 4 * 4 + from.z % 4 * 16;
        return crossed.rank(owner * EDGES + 7 * point + (a ^ b) - 1);
    };
    if (own.inside == 1) return {on(0, 1), on(0, 2), on(0, 3)};
    if (own.inside == 3) return {on(0, 3), on(1, 3), on(2, 3)};
    if (triangles[face] % 2) return {on(0, 2), on(1, 3), on(1, 2)};
    return {on(0, 2), on(0, 3), on(1, 3)};
}

// For each shell, the first place at which a line along x meets it. The lowest bit tells whether
// that line comes from the inside, in which case the shell bounds a cavity.
PASS void find_entrance(uint32_t vertex, In<uint32_t> edges, In<uint32_t> blocks, Grid grid,
                        In<float3> field, In<uint32_t> roots, Out<uint32_t> entrances) {
    const GridEdge edge(edges[vertex]);
    if (edge.direction != 1) return;
    const uint32_t x = 4 * grid.block(blocks[edge.block]).x + edge.from.x;
    atomic_keep_extreme<true>(&entrances[roots[vertex]],
                              2 * x + is_inside(field, edge.block, edge.from));
}

PASS bool is_not_of_cavity(uint32_t vertex, In<uint32_t> roots, In<uint32_t> entrances) {
    return entrances[roots[vertex]] % 2 == 0;
}

// On a shell the winding number is below 1, unless another shell is around it.
PASS uint32_t is_enclosed(uint32_t vertex, In<uint32_t> roots, Tree tree, Points points) {
    return roots[vertex] == vertex && tree.queries().winding_number(points[vertex]) > 1;
}

PASS bool is_outer(uint32_t vertex, In<uint32_t> roots, In<uint32_t> enclosed) {
    return !enclosed[roots[vertex]];
}

PASS bool starts_in(uint32_t face, In<uint3> faces, Subset vertices) {
    return vertices.has(faces[face].x);
}
