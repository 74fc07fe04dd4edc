// Each vertex's distance from the centre of its patch. CUDA only; best after partition.
In<Vertex, float3> position;
Out<Vertex, float> from_centre;

// The body of one block. A patch has no more vertices than a block has threads.
FOR_EACH_PATCH(patch) {
    __shared__ float3 points[256];
    const uint32_t first = context.prefix<Vertex>()[patch];
    const uint32_t count = context.prefix<Vertex>()[patch + 1] - first;
    const Vertex v = context.get_handle<Vertex>(first + threadIdx.x);
    if (threadIdx.x < count) points[threadIdx.x] = position[v];
    __syncthreads();

    float3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < count; ++i) sum += points[i];
    if (threadIdx.x < count) from_centre[v] = distance(points[threadIdx.x], sum / count);
}
