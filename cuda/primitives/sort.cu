// Stable radix sort of 32-bit keys with their indices, eight bits a pass, after "Onesweep"
// (Adinets and Merrill, 2022). One kernel counts the digits of all passes. Each pass then reads and
// writes the data once: a tile ranks its keys, learns from the tiles before it where each digit's
// keys go, and writes them out in order through shared memory.

constexpr int DIGITS = 256;
constexpr int PASSES = 4;
constexpr int ITEMS = 16;
constexpr int TILE = THREADS * ITEMS;
static_assert(DIGITS == THREADS, "each thread looks after one digit");

// A status is a count under one of these flags, or zero while it is unknown.
constexpr uint32_t OWN_COUNT = 1u << 30;
constexpr uint32_t RUNNING_COUNT = 2u << 30;
constexpr uint32_t COUNT_BITS = OWN_COUNT - 1;

KERNEL sort_count(const uint32_t* __restrict__ keys, uint32_t count, uint32_t* totals,
                  uint32_t pass_stride) {
    __shared__ uint32_t counts[PASSES][DIGITS];
    for (int pass = 0; pass < PASSES; ++pass) counts[pass][threadIdx.x] = 0;
    __syncthreads();
#pragma unroll 8
    for (uint32_t i = thread_index(); i < count; i += gridDim.x * THREADS) {
        const uint32_t key = keys[i];
        for (int pass = 0; pass < PASSES; ++pass) {
            atomicAdd(&counts[pass][(key >> 8 * pass) % DIGITS], 1);
        }
    }
    __syncthreads();
    for (int pass = 0; pass < PASSES; ++pass) {
        atomicAdd(&totals[pass * pass_stride + threadIdx.x], counts[pass][threadIdx.x]);
    }
}

// The lanes that hold the same digit as this one.
inline uint32_t lanes_with(uint32_t digit) {
    uint32_t lanes = ALL_LANES;
    for (int bit = 0; bit < 8; ++bit) {
        const bool set = digit >> bit & 1;
        const uint32_t vote = __ballot_sync(ALL_LANES, set);
        lanes &= set ? vote : ~vote;
    }
    return lanes;
}

// How many keys of this thread's digit lie in earlier tiles.
inline uint32_t count_before(const volatile uint32_t* statuses, uint32_t tile) {
    uint32_t total = 0;
    while (tile > 0) {
        const uint32_t status = statuses[(tile - 1) * DIGITS + threadIdx.x];
        total += status & COUNT_BITS;
        if (status & RUNNING_COUNT) break;
        if (status & OWN_COUNT) --tile;
    }
    return total;
}

// `indices` is null in the first pass. `state` holds the digit totals, the statuses and the ticket.
KERNEL sort_pass(const uint32_t* __restrict__ keys, const uint32_t* __restrict__ indices,
                 uint32_t* __restrict__ sorted_keys, uint32_t* __restrict__ sorted_indices,
                 uint32_t count, uint32_t shift, uint32_t* state) {
    __shared__ uint32_t next_place[WARPS][DIGITS];
    __shared__ uint32_t global_shift[DIGITS];
    __shared__ uint2 ordered[TILE];
    volatile uint32_t* statuses = state + DIGITS;
    const auto digit_of = [=](uint32_t key) { return (key >> shift) % DIGITS; };

    for (int warp = 0; warp < WARPS; ++warp) next_place[warp][threadIdx.x] = 0;
    const uint32_t tile = take_ticket(state + DIGITS + gridDim.x * DIGITS);
    const uint32_t first = tile * TILE + warp_index() * 32 * ITEMS + lane_index();
    uint32_t* warp_places = next_place[warp_index()];

    // Padding has the last digit and comes last, so it lands behind every real key.
    uint32_t own_keys[ITEMS], own_indices[ITEMS];
    for (int item = 0; item < ITEMS; ++item) {
        const uint32_t i = first + 32 * item;
        own_keys[item] = i < count ? keys[i] : ~0u;
    }
    for (int item = 0; item < ITEMS; ++item) {
        const uint32_t i = first + 32 * item;
        own_indices[item] = indices && i < count ? indices[i] : i;
    }
    for (uint32_t key : own_keys) atomicAdd(&warp_places[digit_of(key)], 1);
    __syncthreads();

    // The counts are published before the slow ranking, so that later tiles need not wait for it.
    uint32_t in_tile = 0;
    for (int warp = 0; warp < WARPS; ++warp) in_tile += next_place[warp][threadIdx.x];
    statuses[tile * DIGITS + threadIdx.x] = OWN_COUNT | in_tile;
    const uint64_t starts = block_exclusive_sum(uint64_t(state[threadIdx.x]) << 32 | in_tile);
    const uint32_t tile_start = uint32_t(starts), global_start = starts >> 32;
    for (uint32_t warp = 0, place = tile_start; warp < WARPS; ++warp) {
        const uint32_t in_warp = next_place[warp][threadIdx.x];
        next_place[warp][threadIdx.x] = place;
        place += in_warp;
    }
    __syncthreads();

#pragma unroll
    for (int item = 0; item < ITEMS; ++item) {
        const uint32_t digit = digit_of(own_keys[item]), peers = lanes_with(digit);
        const uint32_t place = warp_places[digit] + __popc(peers & lanes_below());
        __syncwarp();
        if (peers >> lane_index() == 1) warp_places[digit] = place + 1;
        __syncwarp();
        ordered[place] = make_uint2(own_keys[item], own_indices[item]);
    }

    const uint32_t before = count_before(statuses, tile);
    statuses[tile * DIGITS + threadIdx.x] = RUNNING_COUNT | (before + in_tile) & COUNT_BITS;
    global_shift[threadIdx.x] = global_start + before - tile_start;
    __syncthreads();

    for (int item = 0; item < ITEMS; ++item) {
        const uint32_t place = item * THREADS + threadIdx.x;
        if (tile * TILE + place >= count) break;
        const uint2 pair = ordered[place];
        const uint32_t target = global_shift[digit_of(pair.x)] + place;
        sorted_keys[target] = pair.x;
        sorted_indices[target] = pair.y;
    }
}
