// OpenCV's camera formats, and the steps that make a tensor.
#include "peers/opencv.h"

#include <map>

namespace
{

// OpenCV takes a frame as one matrix.
cv::Mat joined(const std::vector<cv::Mat> &planes)
{
    cv::Mat bytes;
    for (const cv::Mat &plane : planes)
        bytes.push_back(plane.clone().reshape(1, int(plane.total()) * plane.channels()));
    return bytes.reshape(1, planes[0].rows / 2 * 3);
}

// It makes only I420, whose chroma is then interleaved for NV12. Of several planes, the result is the first.
void encode(opencv_call &c, cv::Mat &frame)
{
    cv::cvtColor(A, frame, c.task.name[0] == 'r' ? cv::COLOR_RGB2YUV_I420 : cv::COLOR_BGR2YUV_I420);
    if (strstr(c.task.name, "nv12")) {
        const cv::Mat planar = frame.rowRange(A.rows(), frame.rows).clone().reshape(1, 2);
        cv::Mat pairs(1, planar.cols, CV_8UC2, frame.ptr(A.rows()));
        cv::merge(std::vector<cv::Mat>{planar.row(0), planar.row(1)}, pairs);
    }
    c.host_out[0] = c.task.output_count > 1 ? frame.rowRange(0, A.rows()) : frame;
}

// As dnn::blobFromImagesWithParams, which is in a module that the tests do without, but resizing in floats.
void to_tensor(opencv_call &c)
{
    const clkiln_value regions = peer_values(&c.task, "regions");
    const cv::Size size(int(c.number("size", 0)), int(c.number("size", 1)));
    std::vector<cv::Mat> tensor, planes;
    for (size_t i = 0; i < regions.count; i += 4) {
        const double *r = regions.numbers + i;
        cv::Mat part;
        (regions.count < 4 ? c.host_in[0] : c.host_in[0](cv::Rect2d(r[0], r[1], r[2], r[3]))).convertTo(part, CV_32F);
        const double factor = std::min(double(size.width) / part.cols, double(size.height) / part.rows) + 1e-9;
        const cv::Size fitted(std::max(int(part.cols * factor), 1), std::max(int(part.rows * factor), 1));
        cv::resize(part, part, c.number("fit") == CLKILN_FIT_LETTERBOX ? fitted : size);
        const cv::Size rest = size - part.size();
        cv::copyMakeBorder(part, part, rest.height / 2, (rest.height + 1) / 2, rest.width / 2, (rest.width + 1) / 2,
                           cv::BORDER_CONSTANT, c.scalar("fill"));
        cv::split(part, planes);
        if (c.number("swap-rb") != 0)
            std::swap(planes[0], planes[2]);
        for (size_t p = 0; p < planes.size(); p++)
            tensor.push_back((planes[p] - c.number("mean", p)) * c.number("scale", p));
    }
    cv::vconcat(tensor, c.out());
}

} // namespace

std::function<void()> opencv_camera(opencv_call &c)
{
    WHEN(c.is("to-tensor") && !c.on_device, to_tensor(c));
    if (!c.task.op || strcmp(c.task.op->family, "camera") != 0)
        return {};
    const int mosaics[] = {cv::COLOR_BayerBG2BGR, cv::COLOR_BayerGB2BGR, cv::COLOR_BayerGR2BGR, cv::COLOR_BayerRG2BGR};
    const int to_rgb[] = {cv::COLOR_BayerBG2RGB, cv::COLOR_BayerGB2RGB, cv::COLOR_BayerGR2RGB, cv::COLOR_BayerRG2RGB};
    // For a UMat it would work on the host.
    if (strstr(c.task.name, "bayer")) {
        const int code = (c.is("bayer-to-rgb") ? to_rgb : mosaics)[int(c.number("pattern"))];
        WHEN(!c.on_device, cv::cvtColor(A, c.out(), code));
        return {};
    }
    if (c.task.op->params[0] && (c.number("standard") != 0 || c.number("range") != 0))
        return {};
    const std::map<std::string, int> codes = {
        {"nv12-to-rgb", cv::COLOR_YUV2RGB_NV12},   {"nv12-to-bgr", cv::COLOR_YUV2BGR_NV12},
        {"nv12-to-gray", cv::COLOR_YUV2GRAY_NV12}, {"nv21-to-rgb", cv::COLOR_YUV2RGB_NV21},
        {"nv21-to-bgr", cv::COLOR_YUV2BGR_NV21},   {"nv21-to-gray", cv::COLOR_YUV2GRAY_NV21},
        {"i420-to-rgb", cv::COLOR_YUV2RGB_I420},   {"i420-to-bgr", cv::COLOR_YUV2BGR_I420},
        {"i420-to-gray", cv::COLOR_YUV2GRAY_I420}, {"yuyv-to-rgb", cv::COLOR_YUV2RGB_YUYV},
        {"yuyv-to-bgr", cv::COLOR_YUV2BGR_YUYV},   {"yuyv-to-gray", cv::COLOR_YUV2GRAY_YUYV}};
    if (codes.count(c.task.name)) {
        const int code = codes.at(c.task.name);
        if (c.host_in.size() > 1)
            c.host_in = {joined(c.host_in)};
        WHEN(true, cv::cvtColor(A, c.out(), code));
    }
    const auto frame = std::make_shared<cv::Mat>();
    WHEN(!c.on_device, encode(c, *frame));
    WHEN(strstr(c.task.name, "i420"),
         cv::cvtColor(A, c.out(), c.task.name[0] == 'r' ? cv::COLOR_RGB2YUV_I420 : cv::COLOR_BGR2YUV_I420));
    return {};
}
