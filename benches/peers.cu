// Thrust and CUB on the work that `meshlens bench --suite` times. `benches/run` builds and runs it.
// Usage: peers CORNERS.npy, an N x 3 array of float32 with the position of every corner.

#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cub/cub.cuh>
#include <fstream>
#include <stdexcept>
#include <vector>

struct alignas(16) Packed {
    float floats[8];

    __host__ __device__ bool operator<(const Packed& other) const {
        for (int i = 0; i < 7; ++i) {
            if (floats[i] != other.floats[i]) return floats[i] < other.floats[i];
        }
        return floats[7] < other.floats[7];
    }
    __host__ __device__ bool operator==(const Packed& other) const {
        bool equal = true;
        for (int i = 0; i < 8; ++i) equal &= floats[i] == other.floats[i];
        return equal;
    }
};

void require(bool holds, const char* what) {
    if (!holds) throw std::runtime_error(what);
}

void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

// As in the suite.
uint32_t noise(uint64_t index) {
    const uint64_t once = (index + 1) * 0x9e3779b97f4a7c15ull;
    return (once ^ once >> 32) * 0x9e3779b97f4a7c15ull >> 32;
}

// The median of warm runs between CUDA events. `prepare` is not timed.
template <class Prepare, class Work>
void report(const char* name, size_t elements, Prepare prepare, Work work) {
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    std::vector<float> times(24);
    for (float& time : times) {
        prepare();
        check(cudaEventRecord(start));
        work();
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        check(cudaEventElapsedTime(&time, start, end));
    }
    std::sort(times.begin() + 3, times.end());
    printf("%-32s %12zu %10.4f %6.1f%%\n", name, elements, times[13],
           100 * (times[18] - times[8]) / times[13]);
}

std::vector<Packed> read_corners(const char* path) {
    std::ifstream file(path, std::ios::binary);
    uint16_t header_length = 0;
    file.seekg(8).read(reinterpret_cast<char*>(&header_length), 2);
    std::string header(header_length, ' ');
    file.read(header.data(), header_length);
    require(header.find("<f4") != header.npos, "expected an NPY file of float32");
    std::vector<Packed> corners;
    for (Packed next = {}; file.read(reinterpret_cast<char*>(next.floats), 12);) {
        corners.push_back(next);
    }
    return corners;
}

// Serves Thrust's temporary memory from one block, so that no allocation is timed.
struct Scratch {
    using value_type = char;
    thrust::device_vector<char> block;

    char* allocate(size_t bytes) {
        if (block.size() < bytes) block.resize(bytes);
        return block.data().get();
    }
    void deallocate(char*, size_t) {}
};

void dedup(std::vector<Packed> corners) {
    const thrust::device_vector<Packed> source(corners);
    thrust::device_vector<Packed> records;
    Scratch scratch;
    size_t distinct = 0;
    report(
        "Thrust sort and unique", corners.size(), [&] { records = source; },
        [&] {
            const auto policy = thrust::cuda::par(scratch);
            thrust::sort(policy, records.begin(), records.end());
            distinct = thrust::unique(policy, records.begin(), records.end()) - records.begin();
        });
    std::sort(corners.begin(), corners.end());
    require(distinct == size_t(std::unique(corners.begin(), corners.end()) - corners.begin()),
            "Thrust found the wrong number of distinct records");
}

// In segments of 1 to `longest` elements, or whole if that is zero.
void scan(const char* name, int count, uint32_t longest) {
    std::vector<float> values(count);
    std::vector<int> keys(count);
    double last = 0;
    for (int i = 0, segment = 0, end = 0; i < count; ++i) {
        if (longest > 0 && i == end) end += 1 + noise(++segment) % longest, last = 0;
        keys[i] = segment;
        last += values[i] = (noise(i) >> 8) / 16777216.0f;
    }
    const thrust::device_vector<float> from(values);
    const thrust::device_vector<int> by(keys);
    thrust::device_vector<float> to(count);
    size_t bytes = 0;
    const auto run = [&](void* scratch) {
        check(longest == 0
                  ? cub::DeviceScan::InclusiveSum(scratch, bytes, from.data().get(),
                                                  to.data().get(), count)
                  : cub::DeviceScan::InclusiveSumByKey(scratch, bytes, by.data().get(),
                                                       from.data().get(), to.data().get(), count));
    };
    run(nullptr);
    thrust::device_vector<char> scratch(bytes);
    report(
        name, count, [] {}, [&] { run(scratch.data().get()); });
    require(std::abs(to.back() - last) <= 1e-3 * last, "CUB's last sum is wrong");
}

int main(int count, char** words) try {
    require(count == 2, "usage: peers CORNERS.npy");
    const std::vector<Packed> corners = read_corners(words[1]);
    int elements = 1;
    while (elements < 1 << 27 && size_t(elements) < corners.size() / 3 * 16) elements *= 2;
    printf("%-32s %12s %10s %7s\n", "", "elements", "median ms", "noise");
    dedup(corners);
    scan("CUB scan", elements, 0);
    scan("CUB by key, segments of 6", elements, 11);
    scan("CUB by key, segments of 1,000", elements, 1999);
} catch (const std::exception& error) {
    fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
