// Multigrid by plain aggregation (Braess, 1995; Notay, 2010). Rows are gathered in stars, and each
// star is one row of the next matrix, which keeps the form of a graph Laplacian.
//
// A row joins only a root to which it is strongly tied, for its own weights. That bounds the error
// that the next level cannot see, however much the weights of slivers differ.

// What stands for a row's root. One without an aggregate, which has NONE, is left to the smoother.
constexpr uint32_t UNDECIDED = NONE - 1;
// The share of a row's greatest weight from which a tie is strong.
constexpr double STRONG = 0.25;

// Dividing by this sum, and not by the diagonal, smooths for weights of any sign (Baker, Falgout,
// Kolev and Yang, 2011).
PASS uint32_t survey(uint32_t row, SparseMatrix matrix, Out<double> inverses, Out<double> strong) {
    double sum = 0, sizes = 0, greatest = 0;
    matrix.for_each_in(row, [&](uint32_t, double weight) {
        sum += weight, sizes += fabs(weight), greatest = max(greatest, weight);
    });
    const double own = matrix.diagonal[row], bound = fabs(own + sum) + sizes;
    inverses[row] = bound > 0 ? 1 / bound : 0, strong[row] = STRONG * greatest;
    return greatest == 0 || own >= 2 * sizes ? NONE : UNDECIDED;
}

// One round of Luby's independent set.
PASS uint32_t elect(uint32_t row, SparseMatrix matrix, In<double> strong, In<uint32_t> roots) {
    if (roots[row] != UNDECIDED) return roots[row];
    const uint64_t own = mixed(1, row);
    bool is_beaten = false;
    matrix.for_each_in(row, [&](uint32_t other, double weight) {
        is_beaten |= weight >= strong[row] && roots[other] == UNDECIDED && mixed(1, other) > own;
    });
    return is_beaten ? UNDECIDED : row;
}

// The strongly tied neighbour with the greatest weight among those that pass the test, or NONE.
template <class Test>
ALWAYS_INLINE uint32_t strongest(uint32_t row, SparseMatrix matrix, double least, Test passes) {
    uint32_t best = NONE;
    matrix.for_each_in(row, [&](uint32_t other, double weight) {
        if (weight >= least && passes(other)) best = other, least = weight;
    });
    return best;
}

// After the last round, a row that has found no root is its own.
PASS uint32_t join(uint32_t row, SparseMatrix matrix, In<double> strong, In<uint32_t> roots,
                   bool is_last) {
    const uint32_t own = roots[row];
    if (own == NONE || own == row || (own != UNDECIDED && !is_last)) return own;
    const uint32_t best =
        strongest(row, matrix, strong[row], [&](uint32_t other) { return roots[other] == other; });
    return best != NONE ? best : is_last ? row : UNDECIDED;
}

PASS void mark_joined(uint32_t row, In<uint32_t> roots, Out<uint32_t> is_joined) {
    if (roots[row] != NONE && roots[row] != row) store_relaxed(is_joined[roots[row]], 1);
}

// A root that nobody has joined goes with a neighbour.
PASS uint32_t adopt(uint32_t row, SparseMatrix matrix, In<double> strong, In<uint32_t> roots,
                    In<uint32_t> is_joined) {
    if (roots[row] != row || is_joined[row]) return roots[row];
    const uint32_t best = strongest(row, matrix, strong[row], [&](uint32_t other) {
        return roots[other] != NONE && is_joined[roots[other]];
    });
    return best == NONE ? row : roots[best];
}

PASS uint32_t aggregate(uint32_t row, In<uint32_t> roots, Subset own) {
    return roots[row] == NONE ? NONE : own.rank(roots[row]);
}

// The two aggregates of each entry that joins two.
PASS void list_ties(uint32_t row, SparseMatrix matrix, In<uint32_t> aggregates, Out<uint32_t> from,
                    Out<uint32_t> to) {
    const uint32_t own = aggregates[row];
    for (uint32_t at = matrix.neighbours.begin(row); at < matrix.neighbours.end(row); ++at) {
        const uint32_t other = aggregates[matrix.neighbours.items[at]];
        from[at] = other == own || other == NONE || matrix.weights[at] == 0 ? NONE : own;
        to[at] = other;
    }
}

PASS void list_distinct(uint32_t list, Lists ties, In<uint32_t> offsets, Out<uint32_t> items) {
    uint32_t at = offsets[list];
    ties.for_each_distinct(list, [&](uint32_t item) { items[at++] = item; });
}

// A smooth function has about half the energy of the steps that aggregates make of it, so the sums
// of the weights are too stiff. The diagonal is right as it is.
constexpr double SOFTENING = 1 / 1.9;

// Adds up the weights of one aggregate's row, which start at zero, and gives its diagonal.
PASS double add_up(uint32_t own, Lists members, SparseMatrix fine, In<uint32_t> aggregates,
                   Lists coarse, Out<double> weights) {
    double diagonal = 0;
    for (uint32_t at = members.begin(own); at < members.end(own); ++at) {
        diagonal += fine.diagonal[members.items[at]];
        fine.for_each_in(members.items[at], [&](uint32_t neighbour, double weight) {
            const uint32_t other = aggregates[neighbour];
            if (other == NONE) diagonal += weight;
            if (other == NONE || other == own || weight == 0) return;
            const auto is_before = [&](uint32_t i) { return coarse.items[i] < other; };
            weights[partition_point(coarse.begin(own), coarse.end(own) - 1, is_before)] +=
                SOFTENING * weight;
        });
    }
    // One that is negative must not come to outweigh them.
    return diagonal < 0 ? SOFTENING * diagonal : diagonal;
}

// A step of Jacobi's method from zero.
PASS void start(uint32_t row, In<double> inverses, double step, uint32_t width,
                Out<double> right_side, Out<double> x) {
    with_width(width, [&](auto zero) {
        rows_like(zero, x)[row] = rows_like(zero, right_side)[row] * (step * inverses[row]);
    });
}

PASS void smooth(uint32_t row, SparseMatrix matrix, In<double> inverses, double step,
                 uint32_t width, Out<double> right_side, Out<double> x, Out<double> next) {
    with_width(width, [&](auto zero) {
        matrix.times(row, rows_like(zero, x), [&](auto product) {
            const auto residual = rows_like(zero, right_side)[row] - product;
            rows_like(zero, next)[row] =
                rows_like(zero, x)[row] + residual * (step * inverses[row]);
        });
    });
}

PASS void restrict_to(uint32_t own, Lists members, uint32_t width, Out<double> fine,
                      Out<double> coarse) {
    with_width(width, [&](auto zero) {
        const auto sum = sum_over<decltype(zero)>(members, own, [&](uint32_t, uint32_t at) {
            return rows_like(zero, fine)[members.items[at]];
        });
        if (own < rows_like(zero, coarse).size()) rows_like(zero, coarse)[own] = sum;
    });
}

PASS void prolong(uint32_t row, In<uint32_t> aggregates, uint32_t width, Out<double> coarse,
                  Out<double> fine) {
    if (aggregates[row] == NONE) return;
    with_width(width, [&](auto zero) {
        rows_like(zero, fine)[row] += rows_like(zero, coarse)[aggregates[row]];
    });
}
