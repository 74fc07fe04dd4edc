// Symmetric matrices in the form of a graph Laplacian, and vectors of one to four doubles to a row.
namespace meshlens::arrays {

// Calls `body` with the zero of so many doubles, whose type the compiler then knows.
template <class Body>
ALWAYS_INLINE void with_width(uint32_t width, Body body) {
    if (width == 1) body(Array<double, 1>{});
    if (width == 2) body(Array<double, 2>{});
    if (width == 3) body(Array<double, 3>{});
    if (width == 4) body(Array<double, 4>{});
}

template <class Row>
ALWAYS_INLINE Out<Row> rows_like(Row, Out<double> numbers) {
    return {reinterpret_cast<Row*>(numbers.data), numbers.bytes};
}

// The sum of `term(list, place)` over one list. A pass that calls this is run for a multiple of 32
// indices, all of which must call it: on a GPU, a whole warp shares a long list, such as a fan's.
template <class Row, class Term>
ALWAYS_INLINE Row sum_over(Lists lists, uint32_t list, Term term) {
    const bool exists = list + 1 < lists.offsets.size();
    const uint32_t begin = exists ? lists.begin(list) : 0, end = exists ? lists.end(list) : 0;
    const bool is_long = IS_GPU && end - begin > 128;
    Row sum = {};
    for (uint32_t place = is_long ? end : begin; place < end; ++place) sum += term(list, place);
#ifdef __CUDACC__
    for (uint32_t left = __ballot_sync(~0u, is_long); left != 0; left &= left - 1) {
        const uint32_t lane = list % 32, shared = list - lane + __ffs(left) - 1;
        Row part = {};
#pragma unroll 4
        for (uint32_t place = lists.begin(shared) + lane; place < lists.end(shared); place += 32) {
            part += term(shared, place);
        }
        for (int step = 16; step > 0; step /= 2) {
            for (double& own : part.values) own += __shfl_xor_sync(~0u, own, step);
        }
        if (shared == list) sum = part;
    }
#endif
    return sum;
}

// A row times x is diagonal * x[row] + the sum of weight * (x[row] - x[neighbour]). In this form a
// huge weight cannot round the diagonal away.
struct SparseMatrix {
    Lists neighbours;
    In<double> weights, diagonal;

    template <class Visit>
    ALWAYS_INLINE void for_each_in(uint32_t row, Visit visit) const {
        for (uint32_t at = neighbours.begin(row), end = neighbours.end(row); at < end; ++at) {
            visit(neighbours.items[at], weights[at]);
        }
    }

    // Gives `use` the row times x, if there is such a row. It is to be called as `sum_over` is.
    template <class Row, class Use>
    ALWAYS_INLINE void times(uint32_t row, Out<Row> x, Use use) const {
        const Row sum = sum_over<Row>(neighbours, row, [&](uint32_t own, uint32_t at) {
            return (x[own] - x[neighbours.items[at]]) * weights[at];
        });
        if (row < diagonal.size()) use(x[row] * diagonal[row] + sum);
    }
};

}  // namespace meshlens::arrays
