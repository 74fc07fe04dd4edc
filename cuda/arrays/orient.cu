// Winding neighbouring faces alike, by a union-find whose links also say whether a face is wound
// against its parent. A winding is face << 1 | is_turned, and a twin is face << 1 | runs_alike.

PASS void find_twin(uint32_t side, In<uint3> faces, In<uint32_t> sides, EdgeFaces edges,
                    Out<uint32_t> twins) {
    const uint32_t edge = sides[side] >> 1;
    uint32_t twin = NONE;
    if (edges.counts[edge] == 2 && !has_repeats(faces[side / 3])) {
        const uint32_t other = edges.pairs[edge].x ^ edges.pairs[edge].y ^ side;
        twin = other / 3 << 1 | (sides[side] == sides[other]);
    }
    twins[side] = twin;
}

PASS void add_partner(uint32_t i, In<uint32_t> border, In<uint32_t> partners, Out<uint32_t> twins) {
    if (partners[i] != NONE) twins[border[i]] = (partners[i] >> 1) / 3 << 1 | partners[i] % 2;
}

// Against the lowest face that it is known to hang together with.
PASS uint32_t winding_of(uint32_t face, Out<uint32_t> links) {
    uint32_t is_turned = 0;
    for (uint32_t link = load_relaxed(links[face]); link >> 1 != face;) {
        const uint32_t next = load_relaxed(links[link >> 1]);
        if (next >> 1 != link >> 1) store_relaxed(links[face], next ^ link % 2);
        is_turned ^= link % 2;
        face = link >> 1, link = next;
    }
    return face << 1 | is_turned;
}

PASS void join_twins(uint32_t face, In<uint3> twins, Out<uint32_t> links) {
    const uint3 own = twins[face];
    for (int i = 0; i < 3; ++i) {
        const uint32_t twin = at(own, i);
        if (twin >> 1 >= face) continue;
        uint32_t a = winding_of(face, links), b = winding_of(twin >> 1, links) ^ twin % 2;
        while (a >> 1 != b >> 1) {
            const uint32_t low = min(a, b), high = max(a, b);
            const uint32_t seen =
                atomic_compare_swap(&links[high >> 1], high & ~1u, low ^ high % 2);
            if (seen == (high & ~1u)) break;
            a = winding_of(seen >> 1, links) ^ (seen ^ high) % 2, b = low;
        }
    }
}

PASS bool is_first(uint32_t face, In<uint32_t> windings) { return windings[face] >> 1 == face; }

// As `Tally` in `orient.rs`. The volume is summed in integers, as fractions of its largest term, so
// that its sign does not depend on the order of the atomics.
struct Tally {
    uint64_t largest_term;
    int64_t volume;
    uint32_t faces, turned, is_open, is_one_sided;
};

// Also notes whether the part is open or has only one side.
PASS double volume_term(uint32_t face, In<uint32_t> windings, Subset firsts, In<uint3> twins,
                        In<uint3> faces, Points points, Out<Tally> tallies) {
    const uint32_t winding = windings[face];
    Tally& tally = tallies[firsts.rank(winding >> 1)];
    const auto raise = [](uint32_t& flag) {
        if (!load_relaxed(flag)) store_relaxed(flag, true);
    };
    for (int i = 0; i < 3; ++i) {
        const uint32_t twin = at(twins[face], i);
        if (twin == NONE) {
            raise(tally.is_open);
        } else if ((winding ^ windings[twin >> 1] ^ twin) % 2) {
            raise(tally.is_one_sided);
        }
    }
    const uint3 own = faces[face];
    const double3 anchor = points[faces[winding >> 1].x];
    const double term =
        dot(points[own.x] - anchor, cross(points[own.y] - anchor, points[own.z] - anchor));
    return winding % 2 ? -term : term;
}

// Calls `add` for each face of the chunk, and `flush` after each run of faces of one part.
template <class Add, class Flush>
ALWAYS_INLINE void by_runs(uint32_t chunk, In<uint32_t> windings, Subset firsts, Out<Tally> tallies,
                           Add add, Flush flush) {
    uint32_t first = NONE;
    Tally* tally = nullptr;
    for_each_in_chunk(chunk, windings, [&](uint32_t face, uint32_t winding) {
        if (winding >> 1 != first) {
            if (tally) flush(*tally);
            first = winding >> 1, tally = &tallies[firsts.rank(first)];
        }
        add(face, *tally);
    });
    if (tally) flush(*tally);
}

PASS void find_largest_terms(uint32_t chunk, In<uint32_t> windings, Subset firsts, In<double> terms,
                             Out<Tally> tallies) {
    double largest = 0;
    const auto add = [&](uint32_t face, Tally&) { largest = max(largest, fabs(terms[face])); };
    by_runs(chunk, windings, firsts, tallies, add, [&](Tally& tally) {
        atomic_keep_extreme<false>(&tally.largest_term, bit_cast<uint64_t>(largest));
        largest = 0;
    });
}

PASS void sum_parts(uint32_t chunk, In<uint32_t> windings, Subset firsts, In<double> terms,
                    double scale, Out<Tally> tallies) {
    uint64_t volume = 0;
    uint32_t faces = 0, turned = 0;
    const auto add = [&](uint32_t face, Tally& tally) {
        const double share = terms[face] / bit_cast<double>(tally.largest_term);
        volume += share == share ? int64_t(share * scale) : 0;
        faces += 1, turned += windings[face] % 2;
    };
    by_runs(chunk, windings, firsts, tallies, add, [&](Tally& tally) {
        atomic_fetch_add(reinterpret_cast<uint64_t*>(&tally.volume), volume);
        atomic_fetch_add(&tally.faces, faces);
        if (turned) atomic_fetch_add(&tally.turned, turned);
        volume = 0, faces = 0, turned = 0;
    });
}

// The closed parts in the lower half, and the one-sided ones in the upper.
PASS Sum count_kinds(uint32_t part, In<Tally> tallies) {
    return tallies[part].is_one_sided ? 1ull << 32 : !tallies[part].is_open;
}

// `depths` has the number of parts around each closed part, or NONE if one of those is open.
PASS bool must_turn(uint32_t face, In<uint32_t> windings, Subset firsts, In<Tally> tallies,
                    Maybe<uint32_t> depths, bool reverses) {
    const uint32_t part = firsts.rank(windings[face] >> 1), depth = depths ? depths[part] : 0;
    const Tally& tally = tallies[part];
    const bool has_inside = !tally.is_open && !tally.is_one_sided && depth != NONE;
    const bool is_inside_out =
        has_inside ? (tally.volume < 0) != (depth % 2 == 1) : 2 * tally.turned > tally.faces;
    return (windings[face] % 2 == 1) != (is_inside_out != reverses);
}

PASS uint3 turned_face(uint32_t face, Subset turned, In<uint3> faces) {
    const uint3 own = faces[face];
    return turned.has(face) ? uint3{own.x, own.z, own.y} : own;
}

PASS uint3 turned_corners(uint32_t face, Subset turned) {
    const uint32_t swap = turned.has(face);
    return {3 * face, 3 * face + 1 + swap, 3 * face + 2 - swap};
}
