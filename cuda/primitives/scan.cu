// Segmented scan of T by Op in one pass, with decoupled look-back (Merrill and Garland, 2016).
//
// A block keeps its tile in shared memory, a row of 128 bytes for each thread. Work is cut by
// elements, never by segments, so their lengths do not matter. A tile in which a segment starts
// knows its final total at once, and ends the look-back of the tiles after it.

// The least or the greatest of some floats needs no rounding.
template <class V, bool ROUNDS = IS_SAME<Op, Plus> || IS_SAME<Op, Multiplies>>
struct Widened {
    using Type = V;
};
template <>
struct Widened<float, true> {
    using Type = double;
};
using Wide = Widened<T>::Type;

constexpr int ITEMS = 128 / sizeof(T);
constexpr int TILE = THREADS * ITEMS;
constexpr int PACKS = 8;
constexpr int PACK_ITEMS = ITEMS / PACKS;

struct alignas(16) Pack {
    T items[PACK_ITEMS];
};

inline Wide identity() { return Op::identity<Wide>(); }

enum Knowledge : uint32_t { NOTHING, OWN_TOTAL, RUNNING_TOTAL };

// Each word carries the flag beside half of the total, so a torn read shows as two different flags.
struct alignas(16) Status {
    uint64_t words[2];

    void publish(Knowledge knowledge, Wide total) {
        uint32_t halves[2] = {};
        memcpy(halves, &total, sizeof total);
        const uint64_t flag = uint64_t(knowledge) << 32;
        asm volatile("st.volatile.v2.u64 [%0], {%1, %2};" ::"l"(words), "l"(flag | halves[0]),
                     "l"(flag | halves[1]));
    }

    Knowledge read(Wide& total) const {
        uint64_t low, high;
        asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];" : "=l"(low), "=l"(high) : "l"(words));
        const uint32_t halves[2] = {uint32_t(low), uint32_t(high)};
        memcpy(&total, halves, sizeof total);
        return low >> 32 == high >> 32 ? Knowledge(low >> 32) : NOTHING;
    }
};

// Clears the statuses, after which comes the ticket, and finds the first segment that starts in
// or after each tile.
KERNEL scan_prepare(Status* statuses, uint32_t tiles, const uint32_t* offsets, uint32_t segments,
                    uint32_t* first_segments) {
    const uint32_t tile = thread_index();
    if (tile > tiles) return;
    statuses[tile] = Status{};
    if (offsets) first_segments[tile] = lower_bound(offsets, 0, segments, tile * TILE);
}

// The total that runs into `tile`. Called by one warp, whose lanes each watch an earlier tile.
inline Wide look_back(const Status* statuses, int tile) {
    Wide carry = identity();
    for (int watched = tile - 1 - int(lane_index());; watched -= 32) {
        Wide total = identity();
        uint32_t finished, needed, unknown;
        do {
            const Knowledge knowledge = watched < 0 ? RUNNING_TOTAL : statuses[watched].read(total);
            finished = __ballot_sync(ALL_LANES, knowledge == RUNNING_TOTAL);
            unknown = __ballot_sync(ALL_LANES, knowledge == NOTHING);
            needed = finished ^ (finished - 1);
        } while (unknown & needed);
        carry = Op::apply(warp_reduce<Op>(needed >> lane_index() & 1 ? total : identity()), carry);
        if (finished) return carry;
    }
}

// A tile in shared memory. Packs are swizzled, so that neither rows nor columns meet in a bank.
// A warp moves only its own threads' rows, and so needs no block-wide barrier.
struct Tile {
    Pack packs[THREADS * PACKS];

    Pack& at(uint32_t pack) { return packs[pack ^ (pack / PACKS % PACKS)]; }
    Pack& in_own_row(int pack) { return at(threadIdx.x * PACKS + pack); }
    static uint32_t moved_pack(int step) {
        return (warp_index() * PACKS + step) * 32 + lane_index();
    }

    // Starts the loads; `await` ends them.
    void load(const T* from, uint32_t available) {
        for (int step = 0; step < PACKS; ++step) {
            const uint32_t pack = moved_pack(step), first = pack * PACK_ITEMS;
            if (available >= TILE) {
#if __CUDA_ARCH__ >= 800
                const uint32_t target = __cvta_generic_to_shared(&at(pack));
                asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(target),
                             "l"(from + first));
#else
                at(pack) = *reinterpret_cast<const Pack*>(from + first);
#endif
                continue;
            }
            for (int i = 0; i < PACK_ITEMS; ++i) {
                at(pack).items[i] = first + i < available ? from[first + i] : T(identity());
            }
        }
    }

    void await() {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_all;" ::: "memory");
#endif
        __syncwarp();
    }

    void store(T* to, uint32_t available) {
        __syncwarp();
        for (int step = 0; step < PACKS; ++step) {
            const uint32_t pack = moved_pack(step), first = pack * PACK_ITEMS;
            if (available >= TILE) {
                *reinterpret_cast<Pack*>(to + first) = at(pack);
                continue;
            }
            for (int i = 0; i < PACK_ITEMS; ++i) {
                if (first + i < available) to[first + i] = at(pack).items[i];
            }
        }
    }
};

// A bit for each element of this thread's row at which a segment starts.
inline uint32_t find_heads(const uint32_t* offsets, const uint32_t* first_segments, uint32_t tile) {
    __shared__ uint32_t heads[THREADS];
    const uint32_t begin = first_segments[tile], end = first_segments[tile + 1];
    if (end - begin > 16 * TILE) {
        // So many are empty that searching for each element is cheaper than visiting them all.
        uint32_t own = 0;
        for (uint32_t i = 0, element = tile * TILE + threadIdx.x * ITEMS; i < ITEMS; ++i) {
            const uint32_t segment = lower_bound(offsets, begin, end, element + i);
            own |= uint32_t(segment < end && offsets[segment] == element + i) << i;
        }
        return own;
    }
    heads[threadIdx.x] = 0;
    __syncthreads();
    // A batch's loads all start before the first is needed, also where it is not full.
    constexpr int BATCH = 8;
    for (uint32_t first = begin + threadIdx.x; first < end; first += BATCH * THREADS) {
        uint32_t starts[BATCH];
        for (int i = 0; i < BATCH; ++i) {
            starts[i] = first + i * THREADS < end ? __ldg(offsets + first + i * THREADS) : ~0u;
        }
        for (int i = 0; i < BATCH; ++i) {
            const uint32_t local = starts[i] - tile * TILE;
            if (local < TILE) atomicOr(&heads[local / ITEMS], 1u << local % ITEMS);
        }
    }
    __syncthreads();
    return heads[threadIdx.x];
}

// Given the total of each row since its last head, the total that runs into this thread's row.
inline Wide carry_into_row(Wide row_total, bool has_head, Status* statuses, uint32_t tile) {
    __shared__ Wide warp_totals[WARPS], warp_carries[WARPS];
    __shared__ bool warp_has_head[WARPS];

    const uint32_t head_lanes = __ballot_sync(ALL_LANES, has_head);
    const uint32_t up_to_here = head_lanes & (2 * lanes_below() + 1);
    const Wide inclusive = warp_scan<Op>(row_total, 31 - __clz(up_to_here | 1));
    if (lane_index() == 31) {
        warp_totals[warp_index()] = inclusive;
        warp_has_head[warp_index()] = head_lanes != 0;
    }
    __syncthreads();

    if (warp_index() == 0) {
        const auto extend = [&](Wide total, int warp) {
            return warp_has_head[warp] ? warp_totals[warp] : Op::apply(total, warp_totals[warp]);
        };
        Wide total = identity();
        bool is_final = false;
        for (int warp = 0; warp < WARPS; ++warp) {
            total = extend(total, warp);
            is_final |= warp_has_head[warp];
        }
        if (lane_index() == 0) statuses[tile].publish(is_final ? RUNNING_TOTAL : OWN_TOTAL, total);
        Wide carry = look_back(statuses, tile);
        if (lane_index() == 0) {
            if (!is_final) statuses[tile].publish(RUNNING_TOTAL, Op::apply(carry, total));
            for (int warp = 0; warp < WARPS; ++warp) {
                warp_carries[warp] = carry;
                carry = extend(carry, warp);
            }
        }
    }
    __syncthreads();

    const Wide below = __shfl_up_sync(ALL_LANES, inclusive, 1), carry = warp_carries[warp_index()];
    if (lane_index() == 0) return carry;
    return head_lanes & lanes_below() ? below : Op::apply(carry, below);
}

// A row's running total, in the form that `CompensatedSum` has.
struct WideTotal {
    Wide value = identity();

    static WideTotal of(Wide value) { return {value}; }
    void add(T item) { value = Op::apply(value, Wide(item)); }
    T rounded() const { return value; }
    Wide wide() const { return value; }
};

// Since the last head of this thread's row.
template <class Total>
Wide total_of_row(Tile& rows, uint32_t heads) {
    Total total;
#pragma unroll
    for (int p = 0; p < PACKS; ++p) {
        const Pack pack = rows.in_own_row(p);
        for (int i = 0; i < PACK_ITEMS; ++i) {
            if (heads >> (p * PACK_ITEMS + i) & 1) total = Total();
            total.add(pack.items[i]);
        }
    }
    return total.wide();
}

template <class Total>
void scan_row(Tile& rows, uint32_t heads, Wide carry, bool exclusive) {
    Total total = Total::of(carry);
#pragma unroll
    for (int p = 0; p < PACKS; ++p) {
        Pack pack = rows.in_own_row(p);
        for (int i = 0; i < PACK_ITEMS; ++i) {
            const Total before = heads >> (p * PACK_ITEMS + i) & 1 ? Total() : total;
            total = before;
            total.add(pack.items[i]);
            pack.items[i] = Total(exclusive ? before : total).rounded();
        }
        rows.in_own_row(p) = pack;
    }
}

inline bool fits_compensated_sum(Tile& rows) {
    bool fits = true;
    for (int p = 0; p < PACKS; ++p) {
        for (float item : rows.in_own_row(p).items) fits &= fabsf(item) < CompensatedSum::LIMIT;
    }
    return fits;
}

// With AVOIDS_DOUBLES, a row of a float sum that holds no huge number needs them only at its ends.
template <bool SEGMENTED>
void scan_tile(const T* from, T* to, uint32_t count, bool exclusive, Status* statuses,
               const uint32_t* offsets, const uint32_t* first_segments) {
    __shared__ Tile rows;
    const uint32_t tile = take_ticket(reinterpret_cast<uint32_t*>(statuses + gridDim.x));
    rows.load(from + tile * TILE, count - tile * TILE);
    const uint32_t heads = SEGMENTED ? find_heads(offsets, first_segments, tile) : 0;
    rows.await();

    const bool is_compensated = AVOIDS_DOUBLES && fits_compensated_sum(rows);
    const Wide total = is_compensated ? total_of_row<CompensatedSum>(rows, heads)
                                      : total_of_row<WideTotal>(rows, heads);
    const Wide carry = carry_into_row(total, heads != 0, statuses, tile);
    if (is_compensated && fabsf(carry) < CompensatedSum::LIMIT) {
        scan_row<CompensatedSum>(rows, heads, carry, exclusive);
    } else {
        scan_row<WideTotal>(rows, heads, carry, exclusive);
    }
    rows.store(to + tile * TILE, count - tile * TILE);
}

KERNEL scan(const T* from, T* to, uint32_t count, uint32_t exclusive, Status* statuses) {
    scan_tile<false>(from, to, count, exclusive, statuses, nullptr, nullptr);
}

KERNEL scan_segments(const T* from, T* to, uint32_t count, uint32_t exclusive, Status* statuses,
                     const uint32_t* offsets, const uint32_t* first_segments) {
    scan_tile<true>(from, to, count, exclusive, statuses, offsets, first_segments);
}

// `type` counts as Rust's `Scalar` does: float, double, then the integers.
inline bool takes_part(const void* mask, uint32_t type, uint32_t element) {
    if (!mask) return true;
    if (type == 0) return static_cast<const float*>(mask)[element] != 0;
    if (type == 1) return static_cast<const double*>(mask)[element] != 0;
    return static_cast<const uint32_t*>(mask)[element] != 0;
}

// Lays one component out in scan order, with the identity in place of masked elements.
KERNEL scan_fetch(const T* values, T* column, uint32_t count, uint32_t components,
                  uint32_t component, const uint32_t* order, const void* mask, uint32_t mask_type) {
    const uint32_t i = thread_index();
    if (i >= count) return;
    const uint32_t element = order ? order[i] : i;
    const uint64_t place = uint64_t(element) * components + component;
    column[i] = takes_part(mask, mask_type, element) ? values[place] : T(identity());
}

// Puts the scanned column back. Masked elements keep their value.
KERNEL scan_write(const T* values, const T* column, uint32_t count, uint32_t components,
                  uint32_t component, const uint32_t* order, const void* mask, uint32_t mask_type,
                  T* result) {
    const uint32_t i = thread_index();
    if (i >= count) return;
    const uint32_t element = order ? order[i] : i;
    const uint64_t place = uint64_t(element) * components + component;
    result[place] = takes_part(mask, mask_type, element) ? column[i] : values[place];
}
