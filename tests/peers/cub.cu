// CUB's side of tests/bench/arrays.c. For each length among its arguments, it prints a row's name and its microseconds.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <vector>

struct Product {
    const float *x, *y;
    __host__ __device__ float operator()(int i) const
    {
        return x[i] * y[i];
    }
};

static void check(cudaError_t code)
{
    if (code != cudaSuccess) {
        fprintf(stderr, "cub: %s\n", cudaGetErrorString(code));
        exit(EXIT_FAILURE);
    }
}

// The call takes CUB's temporary memory and its size, which a first call without the memory tells.
template <class Call> static void measure(const char *name, int length, Call call)
{
    size_t size = 0;
    check(call(nullptr, size));
    thrust::device_vector<char> memory(size);
    const int count = length > 10000000 ? 10 : 200;
    std::vector<double> samples;
    for (int round = 0; round < 9; round++) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < count; i++)
            check(call(memory.data().get(), size));
        check(cudaDeviceSynchronize());
        samples.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(samples.begin(), samples.end());
    printf("%s %d: %g\n", name, length, samples[samples.size() / 2] / count);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const int length = atoi(argv[i]);
        thrust::device_vector<float> xs(length, 0.25f), ys(length, 0.5f);
        float *x = xs.data().get(), *y = ys.data().get();
        thrust::device_vector<float> total(1);
        const auto products = thrust::make_transform_iterator(thrust::make_counting_iterator(0), Product{x, y});
        measure("dot", length, [&](void *memory, size_t &size) {
            return cub::DeviceReduce::Sum(memory, size, products, total.data().get(), length);
        });
        measure("scan", length,
                [&](void *memory, size_t &size) { return cub::DeviceScan::InclusiveSum(memory, size, x, y, length); });
    }
}
