// Reductions over elements of one or more components of type T.

constexpr uint32_t MAGNITUDE = 0xffffffffu;

inline double channel_of(const T* element, uint32_t components, uint32_t channel) {
    if (channel != MAGNITUDE) return element[channel];
    double squares = 0;
    // Not fused, so that the host gets the same bits.
    for (uint32_t c = 0; c < components; ++c) squares += __dmul_rn(element[c], element[c]);
    return sqrt(squares);
}

// Of numbers of type V, which `value_at` gives.
template <class V, class ValueAt>
void summarize_as(uint32_t count, double* parts, ValueAt value_at) {
    V least = highest(V()), greatest = lowest(V());
    double sum = 0;
    CompensatedSum sum_of_floats;
    uint32_t least_at = ~0u, greatest_at = ~0u, finite = 0, nans = 0, infinite = 0;
#pragma unroll 4
    for (uint32_t i = thread_index(); i < count; i += gridDim.x * THREADS) {
        const V value = value_at(i);
        nans += isnan(value);
        infinite += isinf(value) != 0;
        if (!isfinite(value)) continue;
        finite += 1;
        if (IS_SAME<V, float> && fabsf(value) < CompensatedSum::LIMIT) {
            sum_of_floats.add(value);
        } else {
            sum += value;
        }
        if (value < least) least = value, least_at = i;
        if (value > greatest) greatest = value, greatest_at = i;
    }
    const V block_least = block_reduce<Min>(least);
    const V block_greatest = block_reduce<Max>(greatest);
    const double part[8] = {
        block_least,
        double(block_reduce<Min>(least == block_least ? least_at : ~0u)),
        block_greatest,
        double(block_reduce<Min>(greatest == block_greatest ? greatest_at : ~0u)),
        block_reduce<Plus>(sum + sum_of_floats.wide()),
        double(block_reduce<Plus>(finite)),
        double(block_reduce<Plus>(nans)),
        double(block_reduce<Plus>(infinite)),
    };
    if (threadIdx.x != 0) return;
    for (int i = 0; i < 8; ++i) parts[blockIdx.x * 8 + i] = part[i];
}

// Each block leaves eight numbers for the host to merge: min, its element, max, its element, the
// sum, and the counts of finite values, NaNs and infinities.
KERNEL summarize(const T* __restrict__ values, uint32_t count, uint32_t components,
                 uint32_t channel, double* __restrict__ parts) {
    const auto at = [&](uint32_t i) { return values + uint64_t(i) * components; };
    if (IS_SAME<T, float> && (channel != MAGNITUDE || components == 1)) {
        summarize_as<float>(count, parts, [&](uint32_t i) {
            return channel == MAGNITUDE ? fabsf(*at(i)) : float(at(i)[channel]);
        });
    } else {
        summarize_as<double>(count, parts,
                             [&](uint32_t i) { return channel_of(at(i), components, channel); });
    }
}

constexpr uint32_t SHARED_BINS = 4096;

// A block counts the first bins in shared memory, where atomics are far cheaper.
KERNEL histogram(const T* __restrict__ values, uint32_t count, uint32_t components,
                 uint32_t channel, double low, double high, double scale, uint32_t bins,
                 uint32_t* counts) {
    __shared__ uint32_t own[SHARED_BINS];
    const uint32_t own_bins = min(bins, SHARED_BINS);
    for (uint32_t bin = threadIdx.x; bin < own_bins; bin += THREADS) own[bin] = 0;
    __syncthreads();
    const double start = low * scale, width = high * scale - start;
    for (uint32_t i = thread_index(); i < count; i += gridDim.x * THREADS) {
        const double value = channel_of(values + uint64_t(i) * components, components, channel);
        if (!(value >= low && value <= high)) continue;
        const double place = width > 0 ? (value * scale - start) * bins / width : 0;
        const uint32_t bin = min(uint32_t(place), bins - 1);
        atomicAdd(bin < SHARED_BINS ? own + bin : counts + bin, 1);
    }
    __syncthreads();
    for (uint32_t bin = threadIdx.x; bin < own_bins; bin += THREADS) {
        if (own[bin]) atomicAdd(counts + bin, own[bin]);
    }
}
