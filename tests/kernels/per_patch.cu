// Gives each vertex the sum of the indices in its patch, by way of shared memory.
Out<Vertex, uint32_t> total;
Macro<uint32_t> visits;

FOR_EACH_PATCH(patch) {
    __shared__ uint32_t sum;
    const uint32_t* prefix = context.prefix<Vertex>();
    const uint32_t first = prefix[patch] + threadIdx.x, end = prefix[patch + 1];
    if (threadIdx.x == 0) sum = 0, visits += 1;
    __syncthreads();
    for (uint32_t i = first; i < end; i += blockDim.x) atomicAdd(&sum, i);
    __syncthreads();
    for (uint32_t i = first; i < end; i += blockDim.x) total[context.get_handle<Vertex>(i)] = sum;
}
