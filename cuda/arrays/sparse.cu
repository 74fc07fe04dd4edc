// Linear systems on a graph: from what SOLVE is given to a positive definite matrix, and the vector
// arithmetic of conjugate gradients.

PASS double constant(uint32_t, double value) { return value; }
PASS float single(uint32_t i, In<double> numbers) { return numbers[i]; }
PASS double magnitude(uint32_t i, In<double> numbers) { return fabs(numbers[i]); }

PASS int is_fixed(uint32_t row, In<double> flags, Maybe<uint32_t> first_copy) {
    return flags[row] != 0 || (first_copy && first_copy[row] != row);
}

PASS Sum hash_word(uint32_t i, In<uint32_t> words, uint32_t salt) {
    return mixed(mixed(salt, i), words[i]);
}

struct System {
    Lists neighbours;
    In<uint32_t> edges;
    In<double> diagonal, weights;
    In<int> fixed;

    // Leaves out the edges that add nothing.
    template <class Visit>
    ALWAYS_INLINE void for_each_in(uint32_t row, Visit visit) const {
        for (uint32_t at = neighbours.begin(row), end = neighbours.end(row); at < end; ++at) {
            const uint32_t other = neighbours.items[at];
            const double weight = weights[edges[at]];
            if (other != row && weight != 0) visit(other, weight, at);
        }
    }
};

// Keeps the lowest cause, numbered as Rust's `Cause` is, over its lowest index.
PASS void find_not_finite(uint32_t row, System system, Maybe<double> start,
                          Maybe<double> right_side, uint32_t width, Out<uint64_t> first) {
    if (system.fixed[row]) return;
    const auto test = [&](double value, uint64_t cause, uint32_t index) {
        if (!isfinite(value)) atomic_keep_extreme<true>(&first[0], cause << 32 | index);
    };
    test(system.diagonal[row], 0, row);
    for (uint32_t i = 0; i < width; ++i) test(right_side[uint64_t(row) * width + i], 2, row);
    system.for_each_in(row, [&](uint32_t other, double weight, uint32_t at) {
        test(weight, 1, system.edges[at]);
        for (uint32_t i = 0; i < width && system.fixed[other]; ++i) {
            test(start[uint64_t(other) * width + i], 3, other);
        }
    });
}

PASS void unite_free(uint32_t row, System system, Out<uint32_t> parents) {
    if (system.fixed[row]) return;
    system.for_each_in(row, [&](uint32_t other, double, uint32_t) {
        if (other < row && !system.fixed[other]) unite(parents, row, other);
    });
}

PASS void mark_anchored(uint32_t row, System system, In<uint32_t> roots, Out<uint32_t> marks) {
    bool is_anchor = system.fixed[row] || system.diagonal[row] != 0;
    if (!is_anchor) {
        system.for_each_in(
            row, [&](uint32_t other, double, uint32_t) { is_anchor |= system.fixed[other]; });
    }
    if (is_anchor && !load_relaxed(marks[roots[row]])) store_relaxed(marks[roots[row]], 1);
}

// The first row of a part that nothing anchors is held at zero, which leaves it one solution.
PASS bool is_pinned(uint32_t row, In<uint32_t> roots, In<uint32_t> anchored) {
    return roots[row] == row && !anchored[row];
}

PASS uint32_t floating_part(uint32_t row, In<uint32_t> roots, Subset pinned) {
    return pinned.has(roots[row]) ? pinned.rank(roots[row]) : NONE;
}

// A row that is held becomes one of the identity, and its edges move to its neighbours' diagonals.
// True if the row shows that the matrix is not positive definite.
PASS bool reduce(uint32_t row, System system, Subset pinned, Out<double> weights,
                 Out<double> diagonal) {
    const auto is_held = [&](uint32_t i) { return system.fixed[i] || pinned.has(i); };
    if (is_held(row)) return diagonal[row] = 1, false;
    double own = system.diagonal[row], sum = 0;
    system.for_each_in(row, [&](uint32_t other, double weight, uint32_t at) {
        if (is_held(other)) {
            own += weight;
        } else {
            weights[at] = weight, sum += weight;
        }
    });
    diagonal[row] = own;
    return !(own + sum > 0);
}

// Where the running sum over a floating part ends.
PASS double mean(uint32_t i, In<uint32_t> offsets, In<double> sums, uint32_t width) {
    const uint32_t part = i / width, end = offsets[part + 1];
    return sums[uint64_t(end - 1) * width + i % width] / (end - offsets[part]);
}

// Whether a mean is more than rounding floats could have left, in the part and in the whole.
PASS bool is_unbalanced(uint32_t i, In<double> means, In<double> magnitudes, uint32_t width,
                        double4 largest) {
    const double size = fabs(means[i]);
    return size > 1e-3 * magnitudes[i] && size > 1e-6 * components_of(largest)[i % width];
}

// The right side and the first guess for the reduced matrix.
PASS void prepare(uint32_t row, System system, Subset pinned, In<double> start, In<double> given,
                  uint32_t width, Maybe<uint32_t> parts, Maybe<uint32_t> pins, Maybe<double> means,
                  Out<double> right_side, Out<double> x) {
    const bool is_held = system.fixed[row] || pinned.has(row);
    const uint64_t part = parts ? parts[row] : NONE;
    double pull[4] = {};
    if (!is_held) {
        system.for_each_in(row, [&](uint64_t other, double weight, uint32_t) {
            if (!system.fixed[other]) return;
            for (uint32_t i = 0; i < 4; ++i)
                pull[i] += i < width ? weight * start[other * width + i] : 0;
        });
    }
    for (uint32_t i = 0; i < 4 && i < width; ++i) {
        const uint64_t at = uint64_t(row) * width + i;
        double guess = start[at], own = given[at] + pull[i];
        if (part != NONE)
            guess -= start[uint64_t(pins[part]) * width + i], own -= means[part * width + i];
        right_side[at] = is_held ? 0 : own;
        x[at] = is_held || !isfinite(guess) ? 0 : guess;
    }
}

PASS double finished(uint32_t i, In<int> fixed, In<double> start, In<double> x, uint32_t width,
                     Maybe<uint32_t> parts, Maybe<double> means) {
    if (fixed[i / width]) return start[i];
    const uint64_t part = parts ? parts[i / width] : NONE;
    return part == NONE ? x[i] : x[i] - means[part * width + i % width];
}

PASS void multiply(uint32_t row, SparseMatrix matrix, uint32_t width, Out<double> x,
                   Out<double> product) {
    with_width(width, [&](auto zero) {
        matrix.times(row, rows_like(zero, x),
                     [&](auto own) { rows_like(zero, product)[row] = own; });
    });
}

PASS void find_residual(uint32_t row, SparseMatrix matrix, uint32_t width, Out<double> right_side,
                        Out<double> x, Out<double> residual) {
    with_width(width, [&](auto zero) {
        matrix.times(row, rows_like(zero, x), [&](auto product) {
            rows_like(zero, residual)[row] = rows_like(zero, right_side)[row] - product;
        });
    });
}

// y = keep * y + scale * x, with a factor for each column.
PASS void combine(uint32_t row, uint32_t width, double4 keep, Out<double> y, double4 scale,
                  Out<double> x) {
    with_width(width, [&](auto sum) {
        const auto own = rows_like(sum, y)[row], other = rows_like(sum, x)[row];
        for (int i = 0; i < sum.size(); ++i) {
            sum[i] = components_of(keep)[i] * own[i] + components_of(scale)[i] * other[i];
        }
        rows_like(sum, y)[row] = sum;
    });
}

// For each column the sums of a * b and of a * a, and the largest size of b. Each warp, or on the
// CPU each of the `shares`, leaves its own for the host to add up, so that they never differ by
// chance.
PASS void measure(uint32_t share, uint32_t shares, uint32_t rows, uint32_t width, Out<double> a,
                  Out<double> b, Out<double> parts) {
    with_width(width, [&](auto products) {
        auto squares = products, largest = products;
        const uint32_t each = (rows + shares - 1) / shares;
        const uint32_t end = IS_GPU ? rows : min(rows, (share + 1) * each);
#ifdef __CUDACC__
#pragma unroll 4
#endif
        for (uint32_t row = IS_GPU ? share : share * each; row < end; row += IS_GPU ? shares : 1) {
            const auto left = rows_like(products, a)[row], right = rows_like(products, b)[row];
            for (int i = 0; i < products.size(); ++i) {
                products[i] += left[i] * right[i], squares[i] += left[i] * left[i];
                largest[i] = max(largest[i], fabs(right[i]));
            }
        }
        for (int i = 0; i < products.size(); ++i) {
#ifdef __CUDACC__
            for (int step = 16; step > 0; step /= 2) {
                products[i] += __shfl_xor_sync(~0u, products[i], step);
                squares[i] += __shfl_xor_sync(~0u, squares[i], step);
                largest[i] = max(largest[i], __shfl_xor_sync(~0u, largest[i], step));
            }
            if (share % 32 != 0) continue;
#endif
            const uint32_t first = 3 * ((IS_GPU ? share / 32 : share) * width + i);
            parts[first] = products[i], parts[first + 1] = squares[i],
            parts[first + 2] = largest[i];
        }
    });
}
