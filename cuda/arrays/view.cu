// Which elements lie within a region of a picture, and which of those can be seen. Each is judged
// at its centre, and exactly: no face is too small to count.

// A face must be nearer by this share of its size to hide a point, or points would hide themselves.
constexpr double MARGIN = 1e-3;

struct Plane {
    double3 normal;
    double offset;

    double operator()(double3 point) const { return dot(normal, point) + offset; }
};

struct Seen {
    // Multiplied by `w`.
    double2 place;
    double depth, w;
};

// The rows of the camera's matrix, and a plane on whose positive side all is cut away.
struct ScreenView {
    Plane x, y, depth, w, clip;

    Seen operator()(double3 point) const { return {{x(point), y(point)}, depth(point), w(point)}; }
};

// In homogeneous coordinates, which hold even if a corner is behind the camera.
struct Triangle {
    double3 corners[3];
    Seen seen[3];

    Triangle(uint3 face, In<float3> positions, const ScreenView& view) {
        for (int i = 0; i < 3; ++i) {
            corners[i] = cast<double3>(positions[at(face, i)]), seen[i] = view(corners[i]);
        }
    }

    // Infinite unless it covers the place.
    double depth_at(double2 place, const ScreenView& view) const {
        const auto around = [&](int i) { return seen[i].place - place * seen[i].w; };
        const auto area = [](double2 a, double2 b) { return a.x * b.y - a.y * b.x; };
        const double2 a = around(0), b = around(1), c = around(2);
        double3 weights = {area(b, c), area(c, a), area(a, b)};
        weights /= weights.x + weights.y + weights.z;
        const auto mean = [&](auto of) { return dot(weights, double3{of(0), of(1), of(2)}); };
        const bool is_covered = weights.x >= -1e-9 && weights.y >= -1e-9 && weights.z >= -1e-9 &&
                                mean([&](int i) { return seen[i].w; }) > 0 &&
                                mean([&](int i) { return view.clip(corners[i]); }) <= 0;
        return is_covered ? mean([&](int i) { return seen[i].depth; }) : double(INFINITY);
    }
};

inline double3 centre_of(uint32_t element, Elements elements, In<float3> positions) {
    double3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < elements.width; ++i) {
        sum += cast<double3>(positions[elements.vertex(element, i)]);
    }
    return sum / double(elements.width);
}

// 1 in the middle of a stroke, falling to 0 at its edge.
inline double stroke_weight(double2 place, In<double2> path, double radius) {
    double least = INFINITY;
    for (uint32_t i = 0; i < path.size(); ++i) {
        const double2 from = path[i], span = path[min(i + 1, path.size() - 1)] - from;
        const double share = dot(place - from, span) / max(dot(span, span), 1e-300);
        least = min(least, length_squared(place - (from + span * clamp(share, 0.0, 1.0))));
    }
    return fade(2 * sqrt(least) / radius - 1);
}

// Without a path, the region is the whole box from `low` to `high`.
PASS bool cover(uint32_t element, Elements elements, In<float3> positions, ScreenView view,
                double2 low, double2 high, Maybe<double2> path, double radius, Out<float> weights) {
    const double3 centre = centre_of(element, elements, positions);
    const Seen seen = view(centre);
    const double2 place = seen.place / seen.w;
    const bool is_inside = seen.w > 0 && view.clip(centre) <= 0 && place.x >= low.x &&
                           place.x <= high.x && place.y >= low.y && place.y <= high.y;
    const float weight = !is_inside ? 0 : path ? stroke_weight(place, path, radius) : 1;
    weights[element] = weight;
    return weight > 0;
}

// Its place in the picture, and its depth.
PASS double3 spot(uint32_t i, In<uint32_t> candidates, Elements elements, In<float3> positions,
                  ScreenView view) {
    const Seen seen = view(centre_of(candidates[i], elements, positions));
    return {seen.place.x / seen.w, seen.place.y / seen.w, seen.depth};
}

// In a grid of `side` by `side` cells.
inline uint2 cell_of(double2 place, double2 low, double2 high, uint32_t side) {
    const double2 cell = (place - low) / (high - low) * double(side);
    const auto limited = [=](double x) { return x > 0 ? uint32_t(min(x, side - 1.0)) : 0; };
    return {limited(cell.x), limited(cell.y)};
}

PASS uint32_t cell(uint32_t i, In<double3> spots, double2 low, double2 high, uint32_t side) {
    const uint2 own = cell_of({spots[i].x, spots[i].y}, low, high, side);
    return own.y * side + own.x;
}

PASS void hide_behind(uint32_t face, In<uint3> faces, In<float3> positions, ScreenView view,
                      double2 low, double2 high, uint32_t side, Lists cells, In<double3> spots,
                      In<uint32_t> candidates, Out<uint32_t> weights) {
    const Triangle triangle(faces[face], positions, view);
    double2 from = {INFINITY, INFINITY}, to = -from;
    double nearest = INFINITY;
    int in_front = 0;
    for (const Seen& seen : triangle.seen) {
        from = min(from, seen.place / seen.w), to = max(to, seen.place / seen.w);
        nearest = min(nearest, seen.depth), in_front += seen.w > 0;
    }
    if (in_front == 0) return;
    if (in_front < 3) from = low, to = high;
    if (!(from.x <= high.x && from.y <= high.y && to.x >= low.x && to.y >= low.y)) return;
    const double3* corners = triangle.corners;
    const double margin = MARGIN * sqrt(max(length_squared(corners[1] - corners[0]),
                                            length_squared(corners[2] - corners[0])));
    const uint2 first = cell_of(from, low, high, side), last = cell_of(to, low, high, side);
    for (uint32_t row = first.y; row <= last.y; ++row) {
        const uint32_t end = cells.end(row * side + last.x);
        for (uint32_t place = cells.begin(row * side + first.x); place < end; ++place) {
            const double3 spot = spots[cells.items[place]];
            if (spot.z > nearest + margin &&
                triangle.depth_at({spot.x, spot.y}, view) < spot.z - margin) {
                store_relaxed(weights[candidates[cells.items[place]]], 0);
            }
        }
    }
}

PASS double depth_at(uint32_t face, In<uint3> faces, In<float3> positions, ScreenView view,
                     double2 place) {
    return Triangle(faces[face], positions, view).depth_at(place, view);
}
