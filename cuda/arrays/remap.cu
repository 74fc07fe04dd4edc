// Carrying attributes over to a mesh with other elements.

// Where each new element takes its values from. With neither array, it is the old one of its
// number.
struct Sources {
    Maybe<uint32_t> copies;
    Maybe<Blend> blends;

    ALWAYS_INLINE Blend operator[](uint32_t i) const {
        return blends ? blends[i] : Blend::of(copies ? copies[i] : i);
    }
};

PASS uint32_t nearest(uint32_t i, Sources sources) { return sources[i].nearest(); }

PASS uint32_t corner_of(uint32_t corner, In<uint32_t> faces) {
    return 3 * faces[corner / 3] + corner % 3;
}

// Of the chosen faces, or of all.
PASS uint3 renumbered(uint32_t i, Maybe<uint32_t> chosen, In<uint3> faces, In<uint32_t> places) {
    const uint3 own = faces[chosen ? chosen[i] : i];
    return {places[own.x], places[own.y], places[own.z]};
}

// For floats. The mean is taken of offsets from the nearest source, so that equal values stay
// exactly as they are.
PASS void interpolate(uint32_t i, In<Blend> blends, Column old, bool is_unit, Out<uint32_t> words) {
    const Blend blend = blends[i];
    const uint32_t nearest = blend.nearest();
    const auto mean = [&](uint32_t part) {
        const double base = old.number(nearest, part);
        double sum = base;
        for (int k = 0; k < 3 && isfinite(base); ++k) {
            if (!(blend.weights[k] > 0)) continue;
            const double other = old.number(blend.sources[k], part);
            if (other != base) sum += blend.weights[k] * (other - base);
        }
        return sum;
    };
    const double squares =
        is_unit && !blend.is_copy() ? length_squared(double3{mean(0), mean(1), mean(2)}) : 0;
    const double scale = squares > 0 && isfinite(squares) ? 1 / sqrt(squares) : 1;
    for (uint32_t part = 0; part < old.components; ++part) {
        store_float(words, old.scalar == 1, i * old.components + part, mean(part) * scale);
    }
}

// A new edge takes after the old one between the two old vertices that weigh most at its ends.
PASS uint32_t source_edge(uint32_t edge, In<uint32_t> first_sides, Sources faces, Sources corners,
                          In<uint32_t> old_corners, In<uint32_t> old_sides, In<uint2> old_edges) {
    const uint32_t side = first_sides[edge];
    const Blend from = corners[side], to = corners[next_corner(side)];
    if (from.is_copy() && to.is_copy() && next_corner(from.nearest()) == to.nearest()) {
        return old_sides[from.nearest()] >> 1;
    }
    uint32_t vertices[6];
    float weights[6];
    for (int i = 0; i < 6; ++i) {
        const Blend& end = i < 3 ? from : to;
        weights[i] = end.weights[i % 3];
        vertices[i] = weights[i] > 0 ? old_corners[end.sources[i % 3]] : NONE;
    }
    const auto heaviest = [&](uint32_t except) {
        uint32_t best = except;
        float most = 0;
        for (uint32_t vertex : vertices) {
            if (vertex == NONE || vertex == except) continue;
            float weight = 0;
            for (int i = 0; i < 6; ++i) weight += vertices[i] == vertex ? weights[i] : 0;
            if (weight >= most) best = vertex, most = weight;
        }
        return best;
    };
    const uint32_t a = heaviest(NONE), b = heaviest(a);
    const uint2 wanted = {min(a, b), max(a, b)};
    const uint32_t found = edge_from(old_edges, wanted.x, wanted.y);
    if (found < old_edges.size() && old_edges[found] == wanted) return found;
    return old_sides[3 * faces[side / 3].nearest() + side % 3] >> 1;
}

// A face that is no longer a piece of its polygon as it was becomes a polygon of its own.
PASS uint32_t polygon(uint32_t face, Sources faces, Sources corners, In<uint32_t> old,
                      uint32_t first_free) {
    const uint32_t source = faces[face].nearest();
    for (uint32_t corner = 3 * face; corner < 3 * face + 3; ++corner) {
        const Blend blend = corners[corner];
        if (!blend.is_copy() || blend.nearest() / 3 != source) return first_free + face;
    }
    return old[source];
}
