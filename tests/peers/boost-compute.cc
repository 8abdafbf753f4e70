// Boost.Compute's side of tests/bench/arrays.c. Its arguments are a device's name and then lengths. It prints each
// row's name and its microseconds. The dot product stays on the device.
#include <algorithm>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/algorithm/transform_reduce.hpp>
#include <boost/compute/closure.hpp>
#include <boost/compute/container/vector.hpp>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace compute = boost::compute;

template <class Call> static void measure(const char *name, size_t length, compute::command_queue &queue, Call call)
{
    const auto sample = [&](int count) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < count; i++)
            call();
        queue.finish();
        return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / count;
    };
    sample(1);
    const int count = int(std::clamp(4000 / sample(1), 3.0, 500.0));
    std::vector<double> samples(5);
    std::generate(samples.begin(), samples.end(), [&] { return sample(count); });
    std::sort(samples.begin(), samples.end());
    printf("%s %zu: %g\n", name, length, samples[samples.size() / 2]);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return EXIT_FAILURE;
    const compute::device device = compute::system::find_device(argv[1]);
    const compute::context context(device);
    compute::command_queue queue(context, device);
    float a = 0.5F;
    BOOST_COMPUTE_CLOSURE(float, axpy, (float x, float y), (a), { return a * x + y; });
    for (int i = 2; i < argc; i++) {
        const size_t length = strtoul(argv[i], nullptr, 10);
        compute::vector<float> x(length, 0.25F, queue), y(length, 0.5F, queue), total(1, context);
        measure("axpy", length, queue,
                [&] { compute::transform(x.begin(), x.end(), y.begin(), y.begin(), axpy, queue); });
        measure("dot", length, queue, [&] {
            compute::transform_reduce(x.begin(), x.end(), y.begin(), total.begin(), compute::multiplies<float>(),
                                      compute::plus<float>(), queue);
        });
        measure("scan", length, queue, [&] { compute::inclusive_scan(x.begin(), x.end(), y.begin(), queue); });
    }
}
