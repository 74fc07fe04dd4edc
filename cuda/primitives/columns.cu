// Searching, ordering and subtracting arrays of any attribute type. `columns.rs` has their twins.

// `scalar` counts as Rust's `Scalar` does.
inline double number_at(const void* values, uint32_t scalar, uint64_t i) {
    if (scalar == 0) return static_cast<const float*>(values)[i];
    if (scalar == 1) return static_cast<const double*>(values)[i];
    if (scalar == 2) return static_cast<const int*>(values)[i];
    return static_cast<const uint32_t*>(values)[i];
}

#define COLUMN const void *values, uint32_t scalar, uint32_t components, uint32_t channel

// A channel past the components is the magnitude.
inline double value_at(COLUMN, uint64_t element) {
    if (channel < components) return number_at(values, scalar, element * components + channel);
    double sum = 0;
    for (uint32_t i = 0; i < components; ++i) {
        const double part = number_at(values, scalar, element * components + i);
        sum = __dadd_rn(sum, __dmul_rn(part, part));
    }
    return sqrt(sum);
}

// A range that is NaN asks for NaN.
inline bool passes(double value, double low, double high) {
    return low != low ? value != value : value >= low && value <= high;
}

// The fewest steps from `from`, going round, to an element that passes.
KERNEL find_next(COLUMN, uint32_t count, double low, double high, uint32_t from, uint32_t* steps) {
    const uint32_t step = thread_index();
    if (step >= count) return;
    const double value = value_at(values, scalar, components, channel, (from + step) % count);
    if (passes(value, low, high) && step < *const_cast<volatile uint32_t*>(steps))
        atomicMin(steps, step);
}

// For the elements listed in `order`, or all: 0 if it passes, else 1.
KERNEL filter_keys(COLUMN, uint32_t count, const uint32_t* order, uint32_t* keys, double low,
                   double high) {
    const uint32_t i = thread_index();
    if (i >= count) return;
    keys[i] =
        !passes(value_at(values, scalar, components, channel, order ? order[i] : i), low, high);
}

// Half of a key that rises with the value, or falls with it. NaN comes last either way.
KERNEL order_keys(COLUMN, uint32_t count, const uint32_t* order, uint32_t* keys, uint32_t shift,
                  uint32_t descends) {
    const uint32_t i = thread_index();
    if (i >= count) return;
    const double value = value_at(values, scalar, components, channel, order ? order[i] : i);
    const long long bits = value == 0 ? 0 : __double_as_longlong(descends ? -value : value);
    keys[i] = value != value ? ~0u : uint64_t(bits ^ (bits >> 63 | 1ull << 63)) >> shift;
}

KERNEL subtract(const void* a, uint32_t a_scalar, const void* b, uint32_t b_scalar, uint64_t count,
                uint32_t is_double, void* result) {
    const uint64_t i = uint64_t(blockIdx.x) * THREADS + threadIdx.x;
    if (i >= count) return;
    const double difference = number_at(a, a_scalar, i) - number_at(b, b_scalar, i);
    if (is_double) {
        static_cast<double*>(result)[i] = difference;
    } else {
        static_cast<float*>(result)[i] = difference;
    }
}
