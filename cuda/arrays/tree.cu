// Building a bounding volume hierarchy with four children to a node.
//
// The items are sorted along a Morton curve, and ranges of them are split from the top down where
// their keys first differ. Many items in one cell of the curve, as a far outlier causes, get new
// keys within their own box. Boxes are then fitted from the bottom up. A slot is 4 * node + child.

using bvh::LEAF, bvh::LEAF_ITEMS, bvh::MOST_LEVELS, bvh::Node, bvh::TERMS;

// More items than this in one cell get new keys.
constexpr uint32_t CROWD = 32;

struct Box {
    float3 low = {INFINITY, INFINITY, INFINITY}, high = {-INFINITY, -INFINITY, -INFINITY};

    // A NaN loses each of these tests.
    ALWAYS_INLINE void add(float3 from, float3 to) {
        low = each([](float known, float x) { return x < known ? x : known; }, low, from);
        high = each([](float known, float x) { return x > known ? x : known; }, high, to);
    }
    ALWAYS_INLINE bool is_empty() const { return !(low.x <= high.x); }
    ALWAYS_INLINE float3 centre() const { return low * 0.5f + high * 0.5f; }
    ALWAYS_INLINE float radius() const { return length(high - low) / 2; }
};

template <class Planes>
ALWAYS_INLINE Box box_of(Planes planes, uint32_t slot) {
    const auto plane = [&](uint32_t i) { return planes[slot / 4 * 32ull + 4 * i + slot % 4]; };
    return {{plane(0), plane(2), plane(4)}, {plane(1), plane(3), plane(5)}};
}

// NaN if a vertex is not finite.
ALWAYS_INLINE float3 centre_of(uint32_t element, Elements elements, In<float3> positions) {
    Box box;
    float doubt = 0;
    for (uint32_t i = 0; i < elements.width; ++i) {
        const float3 point = positions[elements.vertex(element, i)];
        box.add(point, point);
        doubt += point.x * 0 + point.y * 0 + point.z * 0;
    }
    return box.centre() + doubt;
}

// What is not finite comes last.
ALWAYS_INLINE uint32_t morton(float3 point, float3 low, float3 high) {
    const float half_side = largest_magnitude(high * 0.5f - low * 0.5f);
    const auto spread = [&](float x, float start) {
        uint32_t bits = min(max((x * 0.5f - start * 0.5f) / half_side * 1024, 0.0f), 1023.0f);
        bits = (bits | bits << 16) & 0x030000ff, bits = (bits | bits << 8) & 0x0300f00f;
        bits = (bits | bits << 4) & 0x030c30c3;
        return (bits | bits << 2) & 0x09249249;
    };
    if (!is_finite(point)) return 1 << 30;
    return spread(point.x, low.x) << 2 | spread(point.y, low.y) << 1 | spread(point.z, low.z);
}

PASS uint32_t key(uint32_t element, Elements elements, In<float3> positions, double3 low,
                  double3 high) {
    return morton(centre_of(element, elements, positions), cast<float3>(low), cast<float3>(high));
}

// Splits the ranges of the listed nodes, or of those from `first` on. A range is its first item,
// its end, its level, and whether it waits for new keys. Nodes that do are listed in `waiting`,
// whose last word counts them. `added` counts the nodes below the root, which are fewer than the
// items.
PASS void split(uint32_t i, Maybe<uint32_t> listed, uint32_t first, Out<uint32_t> keys,
                Out<uint4> ranges, Out<uint32_t> links, Out<uint32_t> waiting,
                Out<uint32_t> added) {
    const uint32_t node = listed ? listed[i] : first + i;
    const uint4 range = node == 0 ? uint4{0, uint32_t(keys.size()), 0, 0} : ranges[node];
    if (range.w && !listed) return;
    // From here on only medians can keep the tree within its levels.
    const uint32_t levels_below = min(MOST_LEVELS - 1 - range.z, 15u);
    const bool must_halve = range.y - range.x > uint64_t(LEAF_ITEMS) << 2 * levels_below;
    const auto is_crowd = [&](uint32_t begin, uint32_t end) {
        return !must_halve && end - begin > CROWD && keys[begin] == keys[end - 1];
    };
    uint32_t ends[5] = {range.x, range.y}, children = range.y > range.x;
    for (; children > 0 && children < 4; ++children) {
        uint32_t largest = NONE, most = 2;
        for (uint32_t child = 0; child < children; ++child) {
            const uint32_t size = ends[child + 1] - ends[child];
            if (size > most && !is_crowd(ends[child], ends[child + 1]))
                largest = child, most = size;
        }
        if (largest == NONE) break;
        const uint32_t begin = ends[largest], end = ends[largest + 1], low = keys[begin];
        const uint32_t differences = low ^ keys[end - 1];
        // Whether the highest bit in which the keys differ is still as in the first.
        const auto is_low = [&](uint32_t item) {
            const uint32_t own = low ^ keys[item];
            return own < (own ^ differences);
        };
        for (uint32_t child = children; child > largest; --child) ends[child + 1] = ends[child];
        ends[largest + 1] =
            must_halve || differences == 0 ? begin + most / 2 : partition_point(begin, end, is_low);
    }
    uint32_t inner = 0;
    for (uint32_t child = 0; child < children; ++child) {
        inner += ends[child + 1] - ends[child] > LEAF_ITEMS;
    }
    uint32_t next = inner > 0 ? 1 + atomic_fetch_add(&added[0], inner) : 0;
    for (uint32_t child = 0; child < 4; ++child) {
        uint32_t link = NONE;
        if (child < children) {
            const uint32_t begin = ends[child], end = ends[child + 1];
            link = LEAF | begin << 2 | (end - begin - 1);
            if (end - begin > LEAF_ITEMS) {
                link = next++;
                ranges[link] = {begin, end, range.z + 1, is_crowd(begin, end)};
                if (is_crowd(begin, end)) append(waiting, link);
            }
        }
        links[4ull * node + child] = link;
    }
}

// The one after the last has none, as a scan of sizes needs.
PASS uint32_t crowd_size(uint32_t i, In<uint32_t> crowds, Out<uint4> ranges) {
    return i < crowds.size() ? ranges[crowds[i]].y - ranges[crowds[i]].x : 0;
}

// The crowds are packed end to end at `starts`. Where each of their items came from.
PASS uint32_t crowd_place(uint32_t i, In<uint32_t> owners, In<uint32_t> crowds, In<uint32_t> starts,
                          Out<uint4> ranges) {
    return ranges[crowds[owners[i]]].x + i - starts[owners[i]];
}

// `boxes` has the highest corner of each crowd's centres, and the negative of the lowest.
PASS void clear_box(uint32_t i, Out<float> boxes) { boxes[i] = -INFINITY; }

PASS void bound_crowd(uint32_t i, In<uint32_t> owners, In<uint32_t> items, Elements elements,
                      In<float3> positions, Out<float> boxes) {
    const float3 centre = centre_of(items[i], elements, positions);
    for (uint32_t axis = 0; axis < 3; ++axis) {
        atomic_keep_extreme<false>(&boxes[6 * owners[i] + axis], -at(centre, axis));
        atomic_keep_extreme<false>(&boxes[6 * owners[i] + 3 + axis], at(centre, axis));
    }
}

// Items that no box can tell apart keep their order.
PASS uint32_t crowd_key(uint32_t i, In<uint32_t> owners, In<uint32_t> items, Elements elements,
                        In<float3> positions, In<float3> boxes, In<uint32_t> starts,
                        bool is_last_round) {
    const float3 low = -boxes[2 * owners[i]], high = boxes[2 * owners[i] + 1];
    if (is_last_round || !is_finite(low) || low * 0.5f == high * 0.5f) return i - starts[owners[i]];
    return morton(centre_of(items[i], elements, positions), low, high);
}

// Also writes the items that follow the last.
PASS void gather_points(uint32_t item, In<uint32_t> order, Elements elements, Points points,
                        Out<float4> rounded, Out<float4> residuals) {
    const uint32_t element = item < order.size() ? order[item] : NONE, width = elements.width;
    bool is_sound = element != NONE;
    for (uint32_t i = 0; is_sound && i < width; ++i) {
        is_sound = is_finite(points.rounded[elements.vertex(element, i)]);
    }
    for (uint32_t i = 0; i < width; ++i) {
        const uint32_t vertex = is_sound ? elements.vertex(element, i) : 0;
        const float3 p = is_sound ? points.rounded[vertex] : float3{NAN, NAN, NAN};
        rounded[uint64_t(item) * width + i] = {p.x, p.y, p.z, bit_cast<float>(element)};
        if (!residuals) continue;
        const float3 rest = is_sound ? cast<float3>(points.residuals[vertex]) : float3{0, 0, 0};
        residuals[uint64_t(item) * width + i] = {rest.x, rest.y, rest.z, 0};
    }
}

// For the slots of one level, from `first` on.
PASS void fit(uint32_t i, uint32_t first, In<uint32_t> links, In<float4> points, uint32_t width,
              Out<float> planes) {
    const uint32_t slot = first + i, link = links[slot];
    Box box;
    if (!(link & LEAF)) {
        for (uint32_t child = 0; child < 4; ++child) {
            const Box own = box_of(planes, 4 * link + child);
            box.add(own.low, own.high);
        }
    } else if (link != NONE) {
        for (uint64_t at = first_item(link) * width; at < (last_item(link) + 1) * width; ++at) {
            const float4 p = points[at];
            box.add({p.x, p.y, p.z}, {p.x, p.y, p.z});
        }
        if (!box.is_empty()) {
            const float3 size = box.high * bvh::SLACK - box.low * bvh::SLACK;
            const float3 margin =
                max(abs(box.low), abs(box.high)) * bvh::SLACK + largest_magnitude(size);
            box.low -= margin, box.high += margin;
        }
    }
    const uint64_t start = slot / 4 * 32ull + slot % 4;
    for (uint32_t axis = 0; axis < 3; ++axis) {
        planes[start + 8 * axis] = at(box.low, axis);
        planes[start + 8 * axis + 4] = at(box.high, axis);
    }
    planes[start + 24] = bit_cast<float>(link == NONE ? LEAF : link);
    planes[start + 28] = 0;
}

// The logarithm of the node's size, in 128ths of an octave.
PASS Sum log_size(uint32_t node, In<float> planes) {
    Box box;
    for (uint32_t child = 0; child < 4; ++child) {
        const Box own = box_of(planes, 4 * node + child);
        box.add(own.low, own.high);
    }
    return box.is_empty() ? 0 : bit_cast<uint32_t>(box.radius()) >> 16;
}

// Whether the face is a sliver whose box is much wider than itself.
PASS Sum count_slanting(uint32_t item, In<float4> points) {
    const auto corner = [&](uint32_t i) {
        const float4 p = points[3ull * item + i];
        return float3{p.x, p.y, p.z};
    };
    const float3 a = corner(0), b = corner(1), c = corner(2);
    const float3 size = max(a, max(b, c)) - min(a, min(b, c));
    return dot(size, float3{size.y, size.z, size.x}) > 32 * length(cross(b - a, c - a));
}

// The slants of one level's slots, from `first` on. A leaf takes its axes from its longest side,
// and a node from its longest child.
PASS void fit_slant(uint32_t i, uint32_t first, In<uint32_t> links, Tree tree,
                    Out<bvh::Slant> slants, Out<float> planes) {
    const uint32_t slot = first + i, link = links[slot];
    const Box box = box_of(planes, slot);
    bvh::Slant own = {box.centre(), {-1, -1, -1}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 0};
    double3 low = {INFINITY, INFINITY, INFINITY}, high = -low;
    const auto add = [&](double3 centre, float3 halves) {
        const double3 at = {dot(centre - own.centre, own.axes[0]),
                            dot(centre - own.centre, own.axes[1]),
                            dot(centre - own.centre, own.axes[2])};
        low = min(low, at - halves), high = max(high, at + halves);
    };
    double longest = 0;
    if (box.is_empty()) {
        slants[slot] = own;
        return;
    } else if (link & LEAF) {
        const bvh::Bvh items = tree.queries();
        for (uint32_t side = 3 * first_item(link); side < 3 * last_item(link) + 3; ++side) {
            const auto from_start = [&](uint32_t step) {
                return items.corner(side / 3, (side + step) % 3) - items.corner(side / 3, side % 3);
            };
            const double3 along = normalize(from_start(1));
            const double3 normal = cross(along, from_start(2));
            if (!(length(from_start(1)) > longest && length(normal) > 1e-9 * length(from_start(2))))
                continue;
            longest = length(from_start(1));
            own.axes[0] = cast<float3>(along), own.axes[2] = cast<float3>(normalize(normal));
            own.axes[1] = cast<float3>(cross(normalize(normal), along));
        }
        for (uint32_t corner = 3 * first_item(link); corner < 3 * last_item(link) + 3; ++corner) {
            add(items.corner(corner / 3, corner % 3), {0, 0, 0});
        }
    } else {
        // Of equally long children, one in the middle is most like the others.
        for (uint32_t turn = 1; turn <= 4; ++turn) {
            const bvh::Slant child = slants[4 * link + turn % 4];
            if (child.halves.x <= 1.1 * longest) continue;
            longest = child.halves.x;
            for (int axis = 0; axis < 3; ++axis) own.axes[axis] = child.axes[axis];
        }
        for (uint32_t turn = 0; turn < 4; ++turn) {
            const bvh::Slant child = slants[4 * link + turn];
            const auto reach = [&](int axis) {
                return dot(abs(child.turned(own.axes[axis])), child.halves);
            };
            if (child.halves.x >= 0)
                add(cast<double3>(child.centre), {reach(0), reach(1), reach(2)});
        }
    }
    const float3 middle = cast<float3>((low + high) / 2), size = box.high - box.low;
    own.centre += middle.x * own.axes[0] + middle.y * own.axes[1] + middle.z * own.axes[2];
    own.halves = cast<float3>((high - low) / 2);
    own.halves =
        own.halves + bvh::SLACK * (largest_magnitude(own.centre) + largest_magnitude(size));
    slants[slot] = own;
    const auto area = [](float3 sides) { return dot(sides, float3{sides.y, sides.z, sides.x}); };
    if (4 * area(2 * own.halves) < area(size)) {
        planes[slot / 4 * 32ull + 24 + slot % 4] = bit_cast<float>(link | bvh::SLANTED);
    }
}

// Adds the product of a linear form and a polynomial of this degree. Their terms are in the order
// xx, xy, xz, yy, yz, zz.
template <int DEGREE>
ALWAYS_INLINE void add_product(float* sum, float3 form, const float* terms) {
    for (int rest = 0, at = 0; rest <= DEGREE; ++rest) {
        for (int z = 0; z <= rest; ++z, ++at) {
            sum[at] += form.x * terms[at];
            sum[at + rest + 1] += form.y * terms[at];
            sum[at + rest + 2] += form.z * terms[at];
        }
    }
}

// `bvh::Moments` for the slots of one level, from `first` on.
PASS void sum_moments(uint32_t i, uint32_t first, In<uint32_t> links, In<float> planes, Tree tree,
                      Out<float> moments) {
    const uint32_t slot = first + i, link = links[slot];
    const auto place = [](uint32_t of, int term) {
        return (of / 4 * 1ull * TERMS + term) * 4 + of % 4;
    };
    const Box box = box_of(planes, slot);
    const float scale = box.radius() > 0 ? 1 / box.radius() : 0;
    float sum[TERMS] = {};
    const auto add_square = [&](float3 form, float weight, const float* linear) {
        float once[6] = {};
        add_product<1>(once, form, linear);
        add_product<2>(sum + 9, form * weight, once);
    };
    for (uint32_t child = 0; child < 4 && !(link & LEAF); ++child) {
        const Box own = box_of(planes, 4 * link + child);
        if (own.is_empty()) continue;
        const float3 shift = (own.centre() - box.centre()) * scale;
        const float ratio = own.radius() * scale;
        float terms[TERMS];
        for (int term = 0; term < TERMS; ++term) {
            terms[term] = moments[place(4 * link + child, term)];
            sum[term] += terms[term] * (term < 3 ? 1 : term < 9 ? ratio : ratio * ratio);
        }
        add_product<1>(sum + 3, shift, terms);
        add_product<2>(sum + 9, shift * (2 * ratio), terms + 3);
        add_square(shift, 1, terms);
    }
    const bvh::Bvh items = tree.queries();
    for (uint32_t item = first_item(link); link != NONE && link & LEAF && item <= last_item(link);
         ++item) {
        const double3 a = items.corner(item, 0), b = items.corner(item, 1),
                      c = items.corner(item, 2);
        if (!is_finite(a)) continue;
        const float3 area = cast<float3>(cross(b - a, c - a) / 2);
        const float linear[3] = {area.x, area.y, area.z};
        const auto offset = [&](double3 p) { return cast<float3>(p - box.centre()) * scale; };
        const float3 total = offset(a) + offset(b) + offset(c);
        for (int term = 0; term < 3; ++term) sum[term] += linear[term];
        add_product<1>(sum + 3, total / 3, linear);
        add_square(offset(a), 1 / 12.0f, linear), add_square(offset(b), 1 / 12.0f, linear);
        add_square(offset(c), 1 / 12.0f, linear), add_square(total, 1 / 12.0f, linear);
    }
    for (int term = 0; term < TERMS; ++term) moments[place(slot, term)] = sum[term];
}
