// The calls that OpenCV makes for a task. They are written once, for its proxies take a Mat or a UMat.
#ifndef PEERS_OPENCV_H
#define PEERS_OPENCV_H

#include "peers/peer.h"

#include <functional>
#include <opencv2/imgproc.hpp>

struct opencv_call {
    peer_task task;
    bool on_device;
    std::vector<cv::Mat> host_in, host_out;
    std::vector<cv::UMat> device_in, device_out;
    std::vector<double> numbers; // where OpenCV gives the result so
    std::function<void()> step;
    cv::Mat mask; // for opencv_prepare_in_steps; all ones if the task has none

    cv::_InputArray in(size_t i) const
    {
        return on_device ? cv::_InputArray(device_in[i]) : cv::_InputArray(host_in[i]);
    }
    cv::_InputOutputArray out(size_t i = 0)
    {
        return on_device ? cv::_InputOutputArray(device_out[i]) : cv::_InputOutputArray(host_out[i]);
    }
    bool is(const char *name) const
    {
        return strcmp(task.name, name) == 0;
    }
    double number(const char *name, size_t channel = 0) const
    {
        return peer_number(&task, name, channel);
    }
    cv::Scalar scalar(const char *name) const
    {
        return {number(name, 0), number(name, 1), number(name, 2), number(name, 3)};
    }
};

// Each is empty if OpenCV has no such call.
std::function<void()> opencv_camera(opencv_call &c);
std::function<void()> opencv_pointwise(opencv_call &c);
std::function<void()> opencv_statistics(opencv_call &c);
std::function<void()> opencv_neighbourhood(opencv_call &c);

// As primitive_peer's prepare, with the call that `find` gives.
void *opencv_prepare(const peer_task *task, bool on_device, std::function<void()> (*find)(opencv_call &));
int opencv_border(const opencv_call &c, int usual);
int opencv_norm(const opencv_call &c);

#define A c.in(0)
#define WHEN(condition, ...) \
    if (condition)           \
    return [=, &c] { __VA_ARGS__; }

#endif
