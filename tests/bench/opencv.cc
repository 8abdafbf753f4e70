// OpenCV's side of the benchmarks, at its best: programs are kept, and its buffer pool is large.
#include "bench/bench.h"

#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>
#include <opencv2/core/utils/logger.hpp>
#include <thread>

namespace
{

bool open(const clkiln_device *device)
{
    const char *type = clkiln_device_get_type(device) == CLKILN_DEVICE_CPU ? "CPU" : "GPU";
    setenv("OPENCV_OPENCL_DEVICE", text_of("%s:%s:", clkiln_device_platform(device)->name, type), 1);
    setenv("OPENCV_OPENCL_BUFFERPOOL_LIMIT", "4096MB", 1);
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_ERROR);
    bool same = cv::ocl::useOpenCL() && cv::ocl::Device::getDefault().name() == clkiln_device_name(device);
    if (!same)
        fprintf(stderr, "OpenCV does not take %s, and is left out\n", clkiln_device_name(device));
    return same;
}

// A kernel object cannot be used again while it is in flight.
void copy(const cv::ocl::Program &program, const cv::UMat &from, const cv::UMat &to, const size_t *group)
{
    size_t global[] = {size_t(to.cols), size_t(to.rows)}, local[] = {group[0], group[1]};
    CV_Assert(cv::ocl::Kernel("copy", program)
                  .args(cv::ocl::KernelArg::ReadOnlyNoSize(from), cv::ocl::KernelArg::WriteOnly(to))
                  .run(2, global, local, false));
}

cv::UMat uploaded(int side)
{
    cv::UMat mat;
    cv::Mat(side, side, CV_8UC1, cv::Scalar(0)).copyTo(mat);
    cv::ocl::finish();
    return mat;
}

double launch(const char *text, int side, const size_t *group, int count)
{
    static cv::String log;
    static const cv::ocl::Program program(cv::ocl::ProgramSource(text), "", log);
    cv::UMat from = uploaded(side), to = uploaded(side);
    copy(program, from, to, group);
    cv::ocl::finish();
    double start = now_us();
    for (int i = 0; i < count; i++)
        copy(program, from, to, group);
    cv::ocl::finish();
    return (now_us() - start) / count;
}

// Only a source with a module and a name is cached on disk.
double first_result(const char *name, const char *text, const char *options, int side, const size_t *group)
{
    cv::UMat from = uploaded(side), to = uploaded(side);
    cv::String log, flat(name);
    std::replace(flat.begin(), flat.end(), '/', '-');
    double start = now_us();
    cv::ocl::Program program(cv::ocl::ProgramSource("bench", flat, text, ""), options, log);
    copy(program, from, to, group);
    cv::ocl::finish();
    return now_us() - start;
}

double transfer(void *host, size_t rows, size_t cols, size_t host_step, size_t device_step, bool reading, int count)
{
    cv::Mat mat(int(rows), int(cols), CV_8UC1, host, host_step);
    cv::UMat view = cv::UMat(int(rows), int(device_step), CV_8UC1, cv::Scalar(1)).colRange(0, int(cols));
    cv::ocl::finish();
    double start = now_us();
    for (int i = 0; i < count; i++) {
        if (reading)
            view.copyTo(mat);
        else
            mat.copyTo(view);
        cv::ocl::finish();
    }
    return (now_us() - start) / count;
}

double stream(int frames, int threads)
{
    std::vector<std::thread> workers;
    std::vector<double> took(threads);
    workers.reserve(threads);
    for (double &own : took) {
        workers.emplace_back([&] {
            cv::Mat in(2160, 3840, CV_8UC4, cv::Scalar::all(1)), out;
            cv::UMat frame;
            for (int i = -1; i < frames / threads; i++) {
                own = i == 0 ? -now_us() : own;
                in.copyTo(frame);
                cv::bitwise_not(frame, frame);
                frame.copyTo(out);
            }
            own += now_us();
        });
    }
    for (std::thread &worker : workers)
        worker.join();
    return *std::max_element(took.begin(), took.end()) / frames;
}

} // namespace

const opencv_peer opencv_functions = {open, launch, first_result, transfer, stream};
