// Collapsing the edges of least quadric error (Garland and Heckbert, 1997), in which uv and colour
// count as they do for Hoppe (1999).

// The weighted sum of the squared distances to some planes. It is a function of the offset from its
// own vertex, which keeps the terms so small that floats are enough.
struct alignas(float4) Quadric {
    // Of the symmetric matrix: xx, yy and zz, and then xy, yz and zx.
    float3 diagonal, mixed, linear;
    float constant;
    // The sum of its faces' weights.
    float weight;
    // What the user's `weight` multiplies the error by.
    float importance;

    // Adds the square of `gradient · offset + value`.
    ALWAYS_INLINE void add_square(float3 gradient, float value, float factor) {
        const float3 scaled = factor * gradient;
        diagonal += scaled * gradient, mixed += scaled * float3{gradient.y, gradient.z, gradient.x};
        linear += value * scaled, constant += factor * value * value;
    }

    ALWAYS_INLINE float3 times(float3 p) const {
        return {diagonal.x * p.x + mixed.x * p.y + mixed.z * p.z,
                mixed.x * p.x + diagonal.y * p.y + mixed.y * p.z,
                mixed.z * p.x + mixed.y * p.y + diagonal.z * p.z};
    }

    ALWAYS_INLINE float error_at(float3 p) const {
        return dot(p, times(p) + 2.0f * linear) + constant;
    }

    ALWAYS_INLINE void move_by(float3 offset) {
        constant = error_at(offset), linear += times(offset);
    }

    // The point of least error, by an LDL factorisation. In directions that hardly matter, it stays
    // at `start`.
    ALWAYS_INLINE float3 best_near(float3 start) const {
        const float3 d = diagonal + 3e-5f * (diagonal.x + diagonal.y + diagonal.z);
        const float3 r = times(start) + linear;
        const float first = 1 / d.x, yx = mixed.x * first, zx = mixed.z * first;
        const float second = 1 / (d.y - yx * mixed.x), rest = mixed.y - yx * mixed.z;
        const float zy = rest * second, ry = r.y - yx * r.x;
        const float z = (r.z - zx * r.x - zy * ry) / (d.z - zx * mixed.z - zy * rest);
        const float y = ry * second - zy * z;
        return start - float3{r.x * first - yx * y - zx * z, y, z};
    }
};

// One number of an attribute near a vertex, as the mean of the linear functions that its faces
// have. How far those stray from their mean is an error like any other, and is part of the quadric.
struct alignas(float4) Trend {
    float3 gradient;
    float value;
};

// Of the planes that hold a feature on its course.
constexpr float FEATURE_WEIGHT = 4;
// Where the surface is flat, this has short edges go first, which keeps faces well shaped.
constexpr float LENGTH_WEIGHT = 1e-7f;

// When a distance is to be kept, all faces count alike, or else a large one would hide a small one.
inline float weight_of(float area, bool by_distance) { return by_distance ? area > 0 : area; }

PASS void add_planes(uint32_t face, Editable mesh, bool by_distance, Out<Quadric> quadrics) {
    mesh.for_each_own_vertex(face, [&](uint32_t vertex) {
        Quadric sum = {};
        sum.importance = 1;
        mesh.for_each_corner(vertex, [&](uint32_t corner) {
            const uint32_t before = previous_corner(corner);
            const float3 out = mesh.along(corner), in = mesh.along(before);
            float3 normal = cross(in, out);
            const float area = sqrt(length_squared(normal)), weight = weight_of(area, by_distance);
            if (area > 0) normal *= 1 / area;
            sum.add_square(normal, 0, weight), sum.weight += weight;
            const auto hold = [&](float3 along) {
                const float size = by_distance ? 1 : length_squared(along);
                sum.add_square(normalize(cross(along, normal)), 0, FEATURE_WEIGHT * size);
            };
            if (mesh.kind(corner) != INNER) hold(out);
            if (mesh.kind(before) != INNER) hold(in);
        });
        quadrics[vertex] = sum;
    });
}

PASS void set_importance(uint32_t vertex, Column weights, Out<Quadric> quadrics) {
    quadrics[vertex].importance = weights[vertex];
}

PASS double face_area(uint32_t face, Editable mesh) { return length(mesh.normal(face)); }

// An attribute's element for a corner: by `copies` for vertices, and otherwise by `divisor`.
inline uint32_t element_at(uint32_t corner, Maybe<uint32_t> copies, uint32_t divisor) {
    return copies ? copies[corner] : corner / divisor;
}

PASS double uv_area(uint32_t face, Column uv, Maybe<uint32_t> copies, uint32_t divisor) {
    const auto value = [&](uint32_t i) {
        const uint32_t element = element_at(3 * face + i, copies, divisor);
        return double2{uv.number(element, 0), uv.number(element, 1)};
    };
    const double2 p = value(1) - value(0), q = value(2) - value(0);
    return abs(p.x * q.y - p.y * q.x);
}

// `scale` is the distance that counts as much as a difference of 1.
PASS void add_trend(uint32_t face, Editable mesh, bool by_distance, Column values,
                    Maybe<uint32_t> copies, uint32_t divisor, double scale, uint32_t channel,
                    Out<Quadric> quadrics, Out<Trend> trends) {
    mesh.for_each_own_vertex(face, [&](uint32_t vertex) {
        const auto value = [&](uint32_t corner) {
            return float(scale * values[element_at(corner, copies, divisor)]);
        };
        const auto for_each_trend = [&](uint32_t start, auto visit) {
            mesh.for_each_around(start, SEAM, [&](uint32_t corner) {
                const uint32_t before = previous_corner(corner);
                const float3 b = mesh.along(corner), c = -mesh.along(before), normal = cross(b, c);
                const float own = value(corner);
                const float3 across =
                    (value(next_corner(corner)) - own) * c - (value(before) - own) * b;
                const float3 gradient = cross(across, normal) / length_squared(normal);
                if (is_finite(gradient))
                    visit(Trend{gradient, own}, weight_of(length(normal), by_distance));
            });
        };
        Quadric sum = quadrics[vertex];
        const auto add_wedge = [&](uint32_t start) {
            Trend mean = {};
            float total = 0;
            for_each_trend(start, [&](Trend own, float weight) {
                if (weight == 0) return;
                const float share = weight / (total += weight);
                mean = {lerp(mean.gradient, own.gradient, share),
                        lerp(mean.value, own.value, share)};
            });
            for_each_trend(start, [&](Trend own, float weight) {
                sum.add_square(own.gradient - mean.gradient, own.value - mean.value, weight);
            });
            trends[uint64_t(vertex) * (trends.size() / quadrics.size()) + channel] = mean;
        };
        const bool is_on_seam = mesh.state(vertex) & ON_SEAM;
        mesh.for_each_corner(vertex, [&](uint32_t corner) {
            if (is_on_seam ? mesh.kind(corner) >= SEAM : corner == mesh.nodes[vertex].corner) {
                add_wedge(corner);
            }
        });
        quadrics[vertex] = sum;
    });
}

struct Errors {
    Out<Quadric> quadrics;
    Out<Trend> trends;
    // Zero, or the distance at which to stop.
    double limit;

    ALWAYS_INLINE uint32_t channels() const {
        return trends ? uint32_t(trends.size() / quadrics.size()) : 0;
    }

    // Calls `visit` with each trend of `kept`, and the amount by which that of `gone` exceeds it.
    // A vertex on a seam has no one trend.
    template <class Visit>
    ALWAYS_INLINE void for_each_difference(const Editable& mesh, const Collapse& collapse,
                                           Visit visit) const {
        if (!trends || (mesh.state(collapse.gone) | mesh.state(collapse.kept)) & ON_SEAM) return;
        const float3 offset = mesh.point(collapse.kept) - mesh.point(collapse.gone);
        for (uint64_t count = channels(), i = 0; i < count; ++i) {
            const Trend other = trends[collapse.gone * count + i];
            Trend& own = trends[collapse.kept * count + i];
            visit(own, Trend{other.gradient - own.gradient,
                             other.value - own.value + dot(other.gradient, offset)});
        }
    }

    // Of both ends, about the one that stays.
    ALWAYS_INLINE Quadric merged(const Editable& mesh, const Collapse& collapse) const {
        Quadric sum = quadrics[collapse.gone];
        const Quadric own = quadrics[collapse.kept];
        sum.move_by(mesh.point(collapse.kept) - mesh.point(collapse.gone));
        const float total = sum.weight + own.weight, share = total > 0 ? sum.weight / total : 0.5f;
        sum = {sum.diagonal + own.diagonal,
               sum.mixed + own.mixed,
               sum.linear + own.linear,
               sum.constant + own.constant,
               total,
               lerp(own.importance, sum.importance, share)};
        for_each_difference(mesh, collapse, [&](Trend&, Trend difference) {
            sum.add_square(difference.gradient, difference.value, share * own.weight);
        });
        return sum;
    }

    // Puts the collapse at its best point.
    ALWAYS_INLINE void place(const Editable& mesh, Collapse& collapse) const {
        if (!collapse.is_free) return;
        const Quadric sum = merged(mesh, collapse);
        const float3 kept = mesh.point(collapse.kept), gone = mesh.point(collapse.gone);
        const float3 along = gone - kept, middle = 0.5f * along;
        // The first solution leans towards the middle, which would let a corner creep.
        float3 best = sum.best_near(sum.best_near(middle));
        if (!(length_squared(best - middle) <= 4 * length_squared(along))) { best = middle; }
        const float at_gone = sum.error_at(along);
        collapse.point = sum.error_at(best) <= min(at_gone, sum.constant) ? kept + best
                         : at_gone < sum.constant                         ? gone
                                                                          : kept;
    }

    // By the least error on the edge itself, which is quick to find and orders edges as well.
    ALWAYS_INLINE uint32_t rank_of(const Editable& mesh, const Collapse& collapse) const {
        if (collapse.verdict != ALLOWED) return NONE;
        const Quadric &own = quadrics[collapse.kept], &other = quadrics[collapse.gone];
        const float3 along = mesh.point(collapse.gone) - mesh.point(collapse.kept);
        const float3 squares = along * along,
                     products = 2.0f * along * float3{along.y, along.z, along.x};
        const auto curve_of = [&](const Quadric& q) {
            return dot(q.diagonal, squares) + dot(q.mixed, products);
        };
        // At a share `t` of the way from `kept`, the error is `error + 2 t slope + t² curve`.
        const float other_curve = curve_of(other), other_slope = dot(other.linear, along);
        float curve = curve_of(own) + other_curve,
              slope = dot(own.linear, along) + other_slope - other_curve;
        float error = own.constant + other.constant + other_curve - 2 * other_slope;
        const float weight = own.weight + other.weight;
        for_each_difference(mesh, collapse, [&](Trend&, Trend difference) {
            const float factor = weight > 0 ? own.weight * other.weight / weight : 0,
                        rise = dot(difference.gradient, along);
            curve += factor * rise * rise, slope += factor * rise * difference.value;
            error += factor * difference.value * difference.value;
        });
        const float best = -slope / (abs(curve) + 1e-30f), capped = best < 1 ? best : 1;
        // No less than zero, without a branch.
        const float share = collapse.is_free * (capped + abs(capped)) / 2;
        error = abs(error + share * (2 * slope + share * curve));
        const float importance = (own.importance + other.importance) / 2;
        if (limit > 0 && importance * error > float(limit * limit) * weight) return NONE;
        error = importance * (error + LENGTH_WEIGHT * weight * (squares.x + squares.y + squares.z));
        if (limit > 0 && weight > 0) error /= weight;
        return error < INFINITY ? bit_cast<uint32_t>(abs(error)) : NONE;
    }

    ALWAYS_INLINE void rank(const Editable& mesh, uint32_t side) const {
        mesh.set_rank(side, rank_of(mesh, Collapse::of(mesh, side)));
    }
};

// Starts from ranks that are all NONE.
PASS void rank_edge(uint32_t side, Editable mesh, Errors errors) {
    if (mesh.is_leader(side) && mesh.kind(side) <= BORDER) errors.rank(mesh, side);
}

// An edge that must stay loses its rank.
inline bool decide_on(const Editable& mesh, const Errors& errors, Collapse& collapse, float cosine,
                      float thin) {
    errors.place(mesh, collapse);
    const bool is_allowed =
        collapse.check_topology(mesh) == ALLOWED && collapse.keeps_shape(mesh, cosine, thin);
    if (!is_allowed) mesh.set_rank(collapse.side, NONE);
    return is_allowed;
}

// With `tracks`, origins follow each move.
inline void make(const Editable& mesh, const Original& old, const Errors& errors,
                 const Collapse& collapse, Out<uint32_t> on_border, bool tracks) {
    const uint32_t kept = collapse.kept;
    const float3 offset = collapse.point - mesh.point(kept);
    Quadric sum = errors.merged(mesh, collapse);
    const float share = sum.weight > 0 ? errors.quadrics[collapse.gone].weight / sum.weight : 0;
    errors.for_each_difference(mesh, collapse, [&](Trend& own, Trend difference) {
        own.gradient += share * difference.gradient;
        own.value += share * difference.value + dot(own.gradient, offset);
    });
    sum.move_by(offset);
    errors.quadrics[kept] = sum;
    collapse.apply(mesh, old, on_border);
    if (tracks && (mesh.state(kept) & (MOVED | ON_FEATURE)) == MOVED) {
        update_origin(mesh, old, kept);
    }
    mesh.for_each_edge(kept, [&](uint32_t side, uint32_t) { errors.rank(mesh, side); });
}

PASS bool decide(uint32_t i, Editable mesh, Round round, Errors errors, double cosine, double thin,
                 Out<Decision> decisions) {
    if (!round.wins_collapse(mesh, i)) return false;
    Collapse collapse = Collapse::of(mesh, round.candidates[i].side);
    const bool is_allowed = decide_on(mesh, errors, collapse, cosine, thin);
    decisions[i] = {collapse.point, collapse.gone};
    return is_allowed;
}

// Makes the first `most` of the collapses.
PASS void collapse_winners(uint32_t i, Editable mesh, Original old, Round round, Subset winners,
                           In<Decision> decisions, Out<uint32_t> on_border, Errors errors,
                           uint32_t most, bool tracks) {
    if (!winners.has(i) || winners.rank(i) >= most) return;
    make(mesh, old, errors, decisions[i].collapse(round.candidates[i]), on_border, tracks);
}

// Makes up to `most` collapses in each block, and counts them.
PASS Sum collapse_in_blocks(uint32_t face, Editable mesh, Original old, Errors errors,
                            double cosine, double thin, uint32_t most_faces, uint32_t highest_rank,
                            uint32_t most, bool tracks, Out<uint32_t> on_border) {
    const auto fetch = [&](uint32_t vertex) {
        prefetch(errors.quadrics[vertex].diagonal), prefetch(errors.quadrics[vertex].importance);
    };
    return Block::sweep(face, mesh, highest_rank, most, fetch, [&](Block block, uint32_t side) {
        if (!block.surrounds(mesh, side, most_faces) ||
            !block.surrounds(mesh, next_corner(side), most_faces)) {
            return false;
        }
        Collapse collapse = Collapse::of(mesh, side);
        if (mesh.face_count(collapse.gone) + mesh.face_count(collapse.kept) > most_faces ||
            !decide_on(mesh, errors, collapse, cosine, thin)) {
            return false;
        }
        return make(mesh, old, errors, collapse, on_border, tracks), true;
    });
}

// `longest` gets the bits of the squared length, and then the side.
PASS void find_longest_border(uint32_t side, Editable mesh, Out<uint64_t> longest) {
    if (mesh.vertex(side) == NONE || mesh.kind(side) != BORDER) return;
    if (mesh.state(mesh.vertex(side)) & mesh.state(mesh.end(side)) & FIXED) return;
    const uint64_t size = bit_cast<uint32_t>(length_squared(mesh.along(side)));
    atomic_keep_extreme<false>(&longest[0], size << 32 | side);
}

PASS void rank_longest(uint32_t side, Editable mesh, In<uint64_t> longest) {
    mesh.ranks[side] = longest[0] != 0 && uint32_t(longest[0]) == side ? 0 : NONE;
}
