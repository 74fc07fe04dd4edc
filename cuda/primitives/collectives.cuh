// What the primitives share: reductions, and their warp and block forms. NVRTC has no headers, so
// none are used. Blocks have THREADS threads.

using uint32_t = unsigned int;
using uint64_t = unsigned long long;

constexpr int THREADS = 256;
constexpr int WARPS = THREADS / 32;
constexpr uint32_t ALL_LANES = 0xffffffffu;

#define KERNEL extern "C" __global__ __launch_bounds__(THREADS) void

inline uint32_t thread_index() { return blockIdx.x * THREADS + threadIdx.x; }
inline uint32_t lane_index() { return threadIdx.x % 32; }
inline uint32_t warp_index() { return threadIdx.x / 32; }
inline uint32_t lanes_below() { return (1u << lane_index()) - 1; }

inline double infinity() { return __longlong_as_double(0x7ff0000000000000ll); }
inline float highest(float) { return __int_as_float(0x7f800000); }
inline float lowest(float) { return -highest(0.f); }
inline double highest(double) { return infinity(); }
inline int highest(int) { return 0x7fffffff; }
inline uint32_t highest(uint32_t) { return 0xffffffffu; }
inline double lowest(double) { return -infinity(); }
inline int lowest(int) { return -0x7fffffff - 1; }
inline uint32_t lowest(uint32_t) { return 0; }

// Signed overflow is undefined, so `int` wraps by way of unsigned.
struct Plus {
    template <class V>
    static V identity() {
        return 0;
    }
    template <class V>
    static V apply(V a, V b) {
        return a + b;
    }
    static int apply(int a, int b) { return int(uint32_t(a) + uint32_t(b)); }
};

struct Multiplies {
    template <class V>
    static V identity() {
        return 1;
    }
    template <class V>
    static V apply(V a, V b) {
        return a * b;
    }
    static int apply(int a, int b) { return int(uint32_t(a) * uint32_t(b)); }
};

// Unlike fmin and fmax these keep a NaN, so that it cannot pass unseen.
struct Min {
    template <class V>
    static V identity() {
        return highest(V());
    }
    template <class V>
    static V apply(V a, V b) {
        return a < b || a != a ? a : b;
    }
};

struct Max {
    template <class V>
    static V identity() {
        return lowest(V());
    }
    template <class V>
    static V apply(V a, V b) {
        return a > b || a != a ? a : b;
    }
};

template <class A, class B>
constexpr bool IS_SAME = false;
template <class A>
constexpr bool IS_SAME<A, A> = true;

// A running sum in three floats, which is at least as exact as one in a double. A GeForce adds 64
// floats in the time of one double. The first two additions keep their errors, by Knuth's TwoSum.
struct CompensatedSum {
    // A million such terms cannot overflow. NaN is not below it.
    static constexpr float LIMIT = 1e32f;

    float high = 0, middle = 0, low = 0;

    static CompensatedSum of(double value) {
        const float high = value, middle = value - high;
        return {high, middle, float(value - high - middle)};
    }

    // Gives what the sum has lost.
    static float add_to(float& sum, float term) {
        const float before = sum;
        sum += term;
        const float taken = sum - before;
        return (before - (sum - taken)) + (term - taken);
    }

    void add(float term) { low += add_to(middle, add_to(high, term)); }

    float rounded() const {
        float sum = high;
        const float lost = add_to(sum, middle);
        return sum + (lost + low);
    }

    double wide() const { return double(high) + middle + low; }
};

template <class Op, class V>
V warp_reduce(V value) {
    for (int step = 16; step > 0; step /= 2) {
        value = Op::apply(value, __shfl_xor_sync(ALL_LANES, value, step));
    }
    return value;
}

// Inclusive scan over the lanes from `first_lane` up to this one.
template <class Op, class V>
V warp_scan(V value, int first_lane = 0) {
    for (int step = 1; step < 32; step *= 2) {
        V below = __shfl_up_sync(ALL_LANES, value, step);
        if (int(lane_index()) - step >= first_lane) value = Op::apply(below, value);
    }
    return value;
}

// Every thread gets the result.
template <class Op, class V>
V block_reduce(V value) {
    __shared__ V of_warp[WARPS];
    value = warp_reduce<Op>(value);
    __syncthreads();
    if (lane_index() == 0) of_warp[warp_index()] = value;
    __syncthreads();
    value = of_warp[0];
    for (int warp = 1; warp < WARPS; ++warp) value = Op::apply(value, of_warp[warp]);
    return value;
}

template <class V>
V block_exclusive_sum(V value) {
    __shared__ V of_warp[WARPS];
    V inclusive = warp_scan<Plus>(value);
    __syncthreads();
    if (lane_index() == 31) of_warp[warp_index()] = inclusive;
    __syncthreads();
    V result = inclusive - value;
    for (int warp = 0; warp < WARPS; ++warp) result += warp < warp_index() ? of_warp[warp] : 0;
    return result;
}

// Tiles are handed out in the order that blocks start, so a block only ever waits for blocks that
// are already running.
inline uint32_t take_ticket(uint32_t* counter) {
    __shared__ uint32_t ticket;
    if (threadIdx.x == 0) ticket = atomicAdd(counter, 1);
    __syncthreads();
    return ticket;
}

// The first index in [low, high) whose value is at least `wanted`, or `high`.
inline uint32_t lower_bound(const uint32_t* sorted, uint32_t low, uint32_t high, uint32_t wanted) {
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (sorted[middle] < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
