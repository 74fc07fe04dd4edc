// result[i] = items[indices[i]], for items of `words` words. An index past the end gives zeros.

KERNEL gather(const uint32_t* __restrict__ items, uint32_t available, uint32_t words,
              const uint32_t* __restrict__ indices, uint32_t wanted,
              uint32_t* __restrict__ result) {
    // Threads take words in turn, not items, so that the stores are coalesced.
    const uint32_t first = blockIdx.x * THREADS;
    const uint32_t block_words = min(wanted - first, uint32_t(THREADS)) * words;
    for (uint32_t word = threadIdx.x; word < block_words; word += THREADS) {
        const uint32_t index = indices[first + word / words];
        result[uint64_t(first) * words + word] =
            index < available ? items[uint64_t(index) * words + word % words] : 0;
    }
}
