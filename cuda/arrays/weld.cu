// Merging vertices that lie close together. Each joins the first earlier survivor within the
// tolerance, and is a survivor itself if there is none.
//
// That order is kept in parallel by rounds (Blelloch, Fineman and Shun, 2012): a vertex is settled
// once no unsettled vertex near it could still come before its choice.

// A cell's side, in tolerances.
constexpr double CELL = 4;
// A vertex with more in its cells than this makes the rounds give up.
constexpr uint32_t MOST_STEPS = 1024;

inline double3 cell_of(double3 point, double tolerance) {
    return each([=](double x) { return floor(x / (CELL * tolerance) + 0.5) + 0.0; }, point);
}

// A hash stands for its cell: a collision only lengthens a list.
inline uint32_t list_of(double3 cell, uint32_t lists) {
    uint64_t hash = 1;
    for (int axis = 0; axis < 3; ++axis) hash = mixed(hash, rising_bits(at(cell, axis)) >> 1);
    return slot_of(hash, lists);
}

// Enters the vertex in its cell's linked list, and gives the next one there. Exact copies stay out.
PASS uint32_t link(uint32_t vertex, Points points, In<uint32_t> firsts, double tolerance,
                   Out<uint32_t> heads) {
    if (firsts[vertex] != vertex) return NONE;
    return atomic_exchange(&heads[list_of(cell_of(points[vertex], tolerance), heads.size())],
                           vertex);
}

// True if the vertex is still unsettled, and so has the survivor NONE.
PASS bool settle(uint32_t i, In<uint32_t> unsettled, Points points, double tolerance,
                 In<uint32_t> heads, In<uint32_t> links, Out<uint32_t> survivors,
                 Out<uint32_t> is_crowded) {
    if (load_relaxed(is_crowded[0])) return true;
    const uint32_t vertex = unsettled[i];
    const double3 point = points[vertex];
    const double3 low = cell_of(point - tolerance, tolerance);
    const double3 high = cell_of(point + tolerance, tolerance);
    const uint32_t straddled = (low.x != high.x) | (low.y != high.y) << 1 | (low.z != high.z) << 2;
    uint32_t choice = vertex, rival = vertex, steps = 0;
    for (uint32_t ends = 0; ends < 8; ++ends) {
        if (ends & ~straddled) continue;
        const double3 cell = {(ends & 1 ? high : low).x, (ends & 2 ? high : low).y,
                              (ends & 4 ? high : low).z};
        for (uint32_t other = heads[list_of(cell, heads.size())]; other != NONE;
             other = links[other]) {
            if (++steps > MOST_STEPS) return store_relaxed(is_crowded[0], true), true;
            if (other >= choice) continue;
            if (!(length_squared(points[other] - point) <= tolerance * tolerance)) continue;
            const uint32_t state = load_relaxed(survivors[other]);
            if (state == other) choice = other;
            if (state == NONE) rival = min(rival, other);
        }
    }
    if (rival < choice) return true;
    store_relaxed(survivors[vertex], choice);
    return false;
}

// A face that repeated a vertex already is not the weld's to remove.
PASS bool keeps_face(uint32_t face, In<uint3> faces, In<uint32_t> survivors) {
    const uint3 own = faces[face];
    return has_repeats(own) || !has_repeats({survivors[own.x], survivors[own.y], survivors[own.z]});
}

PASS Sum count_disagreements(uint32_t vertex, In<uint32_t> survivors, In<uint32_t> words,
                             uint32_t width) {
    const uint64_t own = uint64_t(vertex) * width, other = uint64_t(survivors[vertex]) * width;
    bool differs = false;
    for (uint32_t i = 0; i < width; ++i) differs |= words[own + i] != words[other + i];
    return differs;
}
