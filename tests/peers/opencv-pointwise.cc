// What OpenCV does in one call. On a UMat, what it would quietly do on the host is left out.
#include "peers/opencv.h"

#include <map>

namespace
{

std::function<void()> arithmetic(opencv_call &c)
{
    std::string name = c.task.name;
    const size_t suffix = name.rfind("-constant");
    const bool constant = suffix != std::string::npos, real = c.in(0).depth() >= CV_32F;
    const cv::Scalar value = constant ? c.scalar("value") : cv::Scalar();
    name = name.substr(0, suffix);
#define B (constant ? cv::_InputArray(value) : c.in(1))
    const double scale =
        !constant && (name == "multiply" || name.find("divide") != std::string::npos) ? c.number("scale") : 1;
    WHEN(name == "add", cv::add(A, B, c.out()));
    WHEN(name == "subtract", cv::subtract(A, B, c.out()));
    WHEN(name == "absdiff", cv::absdiff(A, B, c.out()));
    WHEN(name == "min", cv::min(A, B, static_cast<cv::OutputArray>(c.out())));
    WHEN(name == "max", cv::max(A, B, static_cast<cv::OutputArray>(c.out())));
    WHEN(name == "multiply", cv::multiply(A, B, c.out(), scale));
    WHEN(name == "divide", cv::divide(A, B, c.out(), scale));
    WHEN(name == "reverse-divide", cv::divide(B, A, c.out(), scale));
    WHEN(name == "and", cv::bitwise_and(A, B, c.out()));
    WHEN(name == "or", cv::bitwise_or(A, B, c.out()));
    WHEN(name == "xor", cv::bitwise_xor(A, B, c.out()));
    WHEN(c.is("average"), cv::addWeighted(A, 0.5, B, 0.5, 0, c.out()));
    WHEN(c.is("add-weighted"), cv::addWeighted(A, c.number("alpha"), B, c.number("beta"), c.number("gamma"), c.out()));
    WHEN(c.is("magnitude") && real, cv::magnitude(A, B, c.out()));
    WHEN(c.is("compare"), cv::compare(A, B, c.out(), int(c.number("relation"))));
    WHEN(c.is("compare-constant") && peer_values(&c.task, "value").count == 1,
         cv::compare(A, value[0], c.out(), int(c.number("relation"))));
    WHEN(c.is("abs"), cv::absdiff(A, cv::Scalar(), c.out()));
    WHEN(c.is("not") || (c.is("invert") && !real), cv::bitwise_not(A, c.out()));
    WHEN(c.is("invert"), cv::subtract(cv::Scalar::all(1), A, c.out()));
    WHEN(c.is("square"), cv::multiply(A, A, c.out()));
    WHEN(c.is("exp") && real, cv::exp(A, c.out()));
    WHEN(c.is("log") && real, cv::log(A, c.out()));
    WHEN(c.is("sqrt") && real, cv::sqrt(A, c.out()));
    WHEN(c.is(FIVE_STEPS_NAME),
         c.on_device ? c.device_in[0].convertTo(c.out(), -1, 0.5) : c.host_in[0].convertTo(c.out(), -1, 0.5);
         cv::subtract(c.out(), B, c.out()); cv::absdiff(c.out(), cv::Scalar(), c.out()); cv::sqrt(c.out(), c.out());
         cv::add(c.out(), cv::Scalar::all(1), c.out()));
    return {};
}

std::function<void()> conversion(opencv_call &c)
{
    const auto convert = [&c](double scale, double offset) {
        c.on_device ? c.device_in[0].convertTo(c.out(), c.out().depth(), scale, offset)
                    : c.host_in[0].convertTo(c.out(), c.out().depth(), scale, offset);
    };
    const int depth = A.depth(), to = c.out().depth();
    WHEN(c.is("convert"), convert(c.number("scale"), c.number("offset")));
    WHEN(c.is("scale-to-type") && depth == CV_8U && to == CV_32F, convert(1. / 255, 0));
    WHEN(c.is("scale-range"),
         const double scale = (c.number("to", 1) - c.number("to")) / (c.number("from", 1) - c.number("from"));
         convert(scale, c.number("to") - c.number("from") * scale));
    WHEN(c.is("copy"), A.copyTo(c.out()));
    WHEN(c.is("select-channel"), cv::extractChannel(A, c.out(), int(c.number("index"))));
    WHEN(c.is("split"), c.on_device ? cv::split(A, c.device_out) : cv::split(A, c.host_out));
    WHEN(c.is("merge"), c.on_device ? cv::merge(c.device_in, c.out()) : cv::merge(c.host_in, c.out()));
    WHEN(c.is("lut"), cv::LUT(A, c.in(1), c.out()));

    const std::map<std::string, int> codes = {
        {"rgb-to-gray", cv::COLOR_RGB2GRAY},
        {"bgr-to-gray", cv::COLOR_BGR2GRAY},
        {"gray-to-rgb", cv::COLOR_GRAY2RGB},
        {"gray-to-bgr", cv::COLOR_GRAY2BGR},
        {"rgb-to-hsv", cv::COLOR_RGB2HSV},
        {"bgr-to-hsv", cv::COLOR_BGR2HSV},
        {"hsv-to-rgb", cv::COLOR_HSV2RGB},
        {"hsv-to-bgr", cv::COLOR_HSV2BGR},
        {"rgb-to-ycrcb", cv::COLOR_RGB2YCrCb},
        {"bgr-to-ycrcb", cv::COLOR_BGR2YCrCb},
        {"ycrcb-to-rgb", cv::COLOR_YCrCb2RGB},
        {"ycrcb-to-bgr", cv::COLOR_YCrCb2BGR},
        {"swap-red-blue", A.channels() == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA}};
    const int code = codes.count(c.task.name) ? codes.at(c.task.name) : -1;
    // Without the channels, some of these fall back on the CPU.
    WHEN(code >= 0, cv::cvtColor(A, c.out(), code, c.out().channels()));
    return {};
}

std::function<void()> threshold(opencv_call &c)
{
    const bool one_level =
        strncmp(c.task.name, "threshold", 9) == 0 && c.task.values[0].count == 1 && c.task.values[1].count == 1;
    const int relation = c.is("threshold") ? int(c.number("relation")) : -1;
    WHEN(one_level && (relation == CLKILN_GREATER || relation == CLKILN_LESS_OR_EQUAL),
         cv::threshold(A, c.out(), c.number("level"), c.number("value"),
                       relation == CLKILN_GREATER ? cv::THRESH_BINARY : cv::THRESH_BINARY_INV));
    WHEN(one_level && c.is("threshold-greater") && c.number("level") == c.number("value") &&
             c.number("level") == std::floor(c.number("level")),
         cv::threshold(A, c.out(), c.number("level"), 0, cv::THRESH_TRUNC));
    // THRESH_TOZERO clears the pixels that equal its level too.
    WHEN(one_level && c.is("threshold-less") && c.number("value") == 0 && A.depth() != CV_64F,
         cv::threshold(A, c.out(), std::nextafter(float(c.number("level")), -INFINITY), 0, cv::THRESH_TOZERO));
    WHEN(c.is("in-range"), cv::inRange(A, c.scalar("low"), c.scalar("high"), c.out()));
    return {};
}

void keep(opencv_call &c, const cv::Scalar &values)
{
    c.numbers.insert(c.numbers.end(), values.val, values.val + A.channels());
}

void find_extremes(opencv_call &c, bool low, bool high, bool places)
{
    double values[2];
    cv::Point at[2];
    cv::minMaxLoc(A, low ? &values[0] : nullptr, high ? &values[1] : nullptr, low && places ? &at[0] : nullptr,
                  high && places ? &at[1] : nullptr);
    c.numbers.clear();
    for (int i = !low; i < 1 + high; i++) {
        const double row[] = {values[i], double(at[i].x), double(at[i].y)};
        c.numbers.insert(c.numbers.end(), row, row + (places ? 3 : 1));
    }
}

void count_bins(opencv_call &c)
{
    const bool has_range = c.task.values[1].count;
    const std::vector<float> range = {has_range ? float(c.number("range", 0)) : 0, has_range
                                                                                       ? float(c.number("range", 1))
                                                                                   : A.depth() == CV_8U ? 256.f
                                                                                                        : 1};
    c.numbers.clear();
    for (int channel = 0; channel < A.channels(); channel++) {
        cv::Mat counts;
        if (c.on_device) {
            cv::calcHist(c.device_in, {channel}, cv::noArray(), c.out(), {int(c.number("bins"))}, range);
        } else {
            cv::calcHist(c.host_in, {channel}, cv::noArray(), counts, {int(c.number("bins"))}, range);
            c.numbers.insert(c.numbers.end(), counts.begin<float>(), counts.end<float>());
        }
    }
}

} // namespace

std::function<void()> opencv_pointwise(opencv_call &c)
{
    WHEN(c.is("set"), c.out().setTo(c.scalar("value")));
    std::function<void()> step;
    for (auto find : {arithmetic, conversion, threshold})
        step = step ? step : find(c);
    return step;
}

int opencv_norm(const opencv_call &c)
{
    const int norms[] = {cv::NORM_L1, cv::NORM_L2, cv::NORM_INF};
    return norms[int(c.number("norm-type"))];
}

std::function<void()> opencv_statistics(opencv_call &c)
{
    const bool gray = A.channels() == 1, bytes = A.depth() == CV_8U, places = strstr(c.task.name, "place");
    const bool both = strncmp(c.task.name, "min-max", 7) == 0;
    const bool low = both || c.is("minimum") || c.is("min-place"), high = both || c.is("maximum") || c.is("max-place");
    WHEN(gray && (low || high), find_extremes(c, low, high, places));
    WHEN(c.is("sum"), c.numbers.clear(); keep(c, cv::sum(A)));
    WHEN(c.is("mean") && !c.on_device, c.numbers.clear(); keep(c, cv::mean(A)));
    WHEN(c.is("deviation"), cv::Scalar mean, deviation; cv::meanStdDev(A, mean, deviation); c.numbers.clear();
         keep(c, deviation); keep(c, mean));
    WHEN(gray && c.is("max-abs"), c.numbers = {cv::norm(A, cv::NORM_INF)});
    WHEN(gray && c.is("sum-squares"), c.numbers = {cv::norm(A, cv::NORM_L2SQR)});
    WHEN(c.is("dot"), c.numbers = {c.on_device ? c.device_in[0].dot(c.in(1)) : c.host_in[0].dot(c.in(1))});
    WHEN(c.is("norm"), c.numbers = {cv::norm(A, opencv_norm(c))});
    WHEN(c.is("norm-difference"), c.numbers = {cv::norm(A, c.in(1), opencv_norm(c))});
    WHEN(gray && c.is("count-non-zero"), c.numbers = {double(cv::countNonZero(A))});
    WHEN(c.is("histogram") && (c.on_device ? gray && bytes : bytes || A.depth() == CV_32F), count_bins(c));
    WHEN(c.is("equalise") && gray && bytes, cv::equalizeHist(A, c.out()));
    WHEN(c.is("otsu") && gray && !c.on_device, cv::threshold(A, c.out(), 0, bytes ? 255 : 65535, cv::THRESH_OTSU));
    return {};
}
