// What OpenCV has no single call for, made of several. These serve to check results, and would be unfair to time.
#include "peers/opencv.h"

namespace
{

using planes = std::vector<cv::Mat>;

planes planes_of(const cv::Mat &mat, int depth = CV_64F)
{
    cv::Mat wide;
    planes each;
    mat.convertTo(wide, depth);
    cv::split(wide, each);
    return each;
}

double lowest(int depth)
{
    return depth >= CV_32F || depth == CV_8U || depth == CV_16U ? 0 : -std::ldexp(1, 8 * CV_ELEM_SIZE1(depth) - 1);
}

double highest(int depth)
{
    return depth >= CV_32F ? 1 : lowest(depth) + std::ldexp(1, 8 * CV_ELEM_SIZE1(depth)) - 1;
}

// convertTo does not saturate what an int cannot hold.
void store(opencv_call &c, const planes &each)
{
    const int depth = c.host_out[0].depth();
    cv::Mat all;
    cv::merge(each, all);
    if (all.depth() == CV_64F && depth < CV_32F)
        all = cv::max(cv::min(all, highest(depth)), lowest(depth));
    all.convertTo(c.host_out[0], depth);
}

cv::Mat choose(const cv::Mat &condition, const cv::Mat &yes, const cv::Mat &no)
{
    cv::Mat chosen = no.clone();
    yes.copyTo(chosen, condition);
    return chosen;
}

cv::Mat by_levels(const opencv_call &c, const cv::Mat &a)
{
    const clkiln_value at = peer_values(&c.task, "levels"), to = peer_values(&c.task, "values");
    cv::Mat out = a.clone();
    for (size_t i = 0; i + 1 < at.count; i++) {
        const double slope =
            c.is("levels") ? 0 : (to.numbers[i + 1] - to.numbers[i]) / (at.numbers[i + 1] - at.numbers[i]);
        cv::Mat((a - at.numbers[i]) * slope + to.numbers[i])
            .copyTo(out, (a >= at.numbers[i]) & (a < at.numbers[i + 1]));
    }
    return out.setTo(to.numbers[to.count - 1], a == at.numbers[at.count - 1]);
}

// Each of these three is empty if the primitive is not one of its own.
cv::Mat arithmetic(const opencv_call &c, const cv::Mat &a, const cv::Mat &b)
{
    const std::string name = c.task.name, stem = name.substr(0, name.rfind("-constant"));
    cv::Mat out, other;
    if (stem == "add-square")
        out = a + b.mul(b);
    else if (stem == "magnitude")
        cv::magnitude(a, b, out);
    else if (stem == "average")
        cv::addWeighted(a, 0.5, b, 0.5, 0, out);
    else if (stem == "add-weighted")
        cv::addWeighted(a, c.number("alpha"), b, c.number("beta"), c.number("gamma"), out);
    else if (stem == "exp")
        cv::exp(a, out);
    else if (stem == "log")
        cv::log(a, out);
    else if (stem == "sqrt")
        cv::sqrt(a, out);
    else if (stem == "sin" || stem == "cos")
        cv::polarToCart(cv::Mat::ones(a.size(), CV_64F), a, stem == "cos" ? out : other, stem == "cos" ? other : out);
    return out;
}

cv::Mat threshold(const opencv_call &c, const cv::Mat &a, const cv::Mat &b, int channel)
{
    const auto filled = [&](const char *name) { return cv::Mat(a.size(), CV_64F, c.number(name, channel)); };
    const auto relation = [&](const cv::Mat &other) {
        cv::Mat holds;
        cv::compare(a, other, holds, int(c.number("relation")));
        return holds;
    };
    if (c.is("threshold"))
        return choose(relation(filled("level")), filled("value"), cv::Mat::zeros(a.size(), CV_64F));
    if (c.is("threshold-greater") || c.is("threshold-less"))
        return choose(c.is("threshold-less") ? a < filled("level") : a > filled("level"), filled("value"), a);
    if (c.is("threshold-both"))
        return choose(a < filled("low"), filled("low-value"), choose(a > filled("high"), filled("high-value"), a));
    return c.is("threshold-matrix") ? choose(relation(b), a, b) : c.is("compare-constant") ? relation(b) : cv::Mat();
}

cv::Mat mapping(const opencv_call &c, const cv::Mat &a, const cv::Mat &b)
{
    const int from = c.host_in[0].depth(), to = c.host_out[0].depth();
    cv::Mat own, out;
    a.convertTo(own, from);
    if (c.is("select"))
        out = choose(c.host_in[2], a, b);
    else if (c.is("levels") || c.is("levels-linear"))
        out = by_levels(c, a);
    else if (c.is("scale-to-type"))
        out = (a - lowest(from)) * ((highest(to) - lowest(to)) / (highest(from) - lowest(from))) + lowest(to);
    else if (c.is("equalise"))
        cv::equalizeHist(own, out);
    else if (c.is("otsu"))
        cv::threshold(own, out, 0, highest(from), cv::THRESH_OTSU);
    else if (c.is("label"))
        cv::connectedComponents(~(a == 0), out, int(c.number("connectivity")));
    return out;
}

void each_channel(opencv_call &c)
{
    planes each = planes_of(c.host_in[0]);
    for (int i = 0; i < int(each.size()); i++) {
        const cv::Mat a = each[i], b = strstr(c.task.name, "-constant")
                                           ? cv::Mat(a.size(), CV_64F, c.number("value", i))
                                       : c.host_in.size() > 1 ? planes_of(c.host_in[1]).at(i % c.host_in[1].channels())
                                                              : a;
        each[i] = arithmetic(c, a, b);
        each[i] = each[i].empty() ? threshold(c, a, b, i) : each[i];
        each[i] = each[i].empty() ? mapping(c, a, b) : each[i];
        CV_Assert(!each[i].empty());
    }
    store(c, each);
}

void reorder_channels(opencv_call &c)
{
    const planes each = planes_of(c.host_in[0]);
    const cv::Mat opaque(A.size(), CV_64F, highest(A.depth()));
    planes chosen(c.out().channels());
    for (size_t i = 0; i < chosen.size(); i++)
        chosen[i] = c.number("order", i) < 0 ? opaque : each[size_t(c.number("order", i))];
    store(c, chosen);
}

std::vector<double> statistic(const opencv_call &c, const cv::Mat &values)
{
    const std::string name = c.task.name;
    const auto has = [&name](const char *part) { return name.find(part) != std::string::npos; };
    const cv::Mat a = has("abs") ? cv::Mat(cv::abs(values)) : has("square") ? cv::Mat(values.mul(values)) : values;
    const cv::Mat taken = choose(c.mask, a, cv::Mat::zeros(a.size(), CV_64F));
    cv::Scalar mean, deviation;
    cv::meanStdDev(a, mean, deviation, c.mask);
    if (has("sum") || has("mean") || has("count"))
        return {has("sum") ? cv::sum(taken)[0] : has("mean") ? mean[0] : cv::countNonZero(taken)};
    if (has("deviation"))
        return {deviation[0], mean[0]};
    double extremes[2];
    cv::Point at[2];
    cv::minMaxLoc(a, &extremes[0], &extremes[1], &at[0], &at[1], c.mask);
    std::vector<double> numbers;
    for (int i = !has("min"); i < 1 + has("max"); i++) {
        const double row[] = {extremes[i], double(at[i].x), double(at[i].y)};
        numbers.insert(numbers.end(), row, row + (has("place") ? 3 : 1));
    }
    return numbers;
}

void statistics(opencv_call &c)
{
    planes columns;
    for (const cv::Mat &a : planes_of(c.host_in[0]))
        columns.emplace_back(statistic(c, a), true);
    cv::hconcat(columns, c.host_out[0]);
}

void dot_or_norm(opencv_call &c)
{
    cv::Mat a, b;
    c.host_in[0].convertTo(a, CV_64F);
    c.host_in.back().convertTo(b, CV_64F, double(c.host_in.size() - 1));
    c.numbers = {c.is("dot") ? a.setTo(0, c.mask == 0).dot(b) : cv::norm(a, b, opencv_norm(c), c.mask)};
}

void label_stats(opencv_call &c)
{
    cv::Mat_<int> stats = c.host_out[0];
    for (int label = 0; label < stats.rows; label++) {
        const cv::Mat own = label + 1 < stats.rows ? c.host_in[0] == label : c.host_in[0] >= label;
        std::vector<cv::Point> pixels; // the box of a mask itself is sometimes too narrow in OpenCV 4.6
        cv::findNonZero(own, pixels);
        const cv::Rect box = pixels.empty() ? cv::Rect() : cv::boundingRect(pixels);
        const int row[] = {box.x, box.y, box.width, box.height, int(pixels.size())};
        std::copy(std::begin(row), std::end(row), stats[label]);
    }
}

void histogram(opencv_call &c)
{
    const bool has_range = c.task.values[1].count;
    const std::vector<float> range = {
        float(has_range ? c.number("range", 0) : lowest(A.depth())),
        float(has_range ? c.number("range", 1) : highest(A.depth()) + (A.depth() < CV_32F))};
    CV_Assert(A.depth() != CV_32S && A.depth() != CV_64F); // it counts floats at most
    for (const cv::Mat &a : planes_of(c.host_in[0], CV_32F)) {
        cv::Mat counts;
        cv::calcHist(planes{a}, {0}, c.mask, counts, {int(c.number("bins"))}, range);
        c.numbers.insert(c.numbers.end(), counts.begin<float>(), counts.end<float>());
    }
}

// OpenCV's own call for a filter on a padded picture, with some parameters changed.
cv::Mat filter_with(const opencv_call &c, const cv::Mat &padded, int depth, const char *name, double number)
{
    opencv_call step = c;
    step.host_in = {padded};
    step.host_out = {cv::Mat(padded.size(), CV_MAKETYPE(depth, padded.channels()))};
    clkiln_value values[CLKILN_MAX_OP_PARAMS] = {};
    for (size_t i = 0; c.task.op->params[i]; i++) {
        const std::string own = c.task.op->params[i]->name;
        values[i] = own == name ? clkiln_value{&number, 1} : own == "border" ? clkiln_value{} : c.task.values[i];
    }
    step.task.values = values;
    const std::function<void()> run = opencv_neighbourhood(step);
    CV_Assert(run);
    run();
    return step.host_out[0];
}

// It takes bytes and floats, with one channel or three. A channel of zeros changes no weight.
cv::Mat bilateral(const opencv_call &c, const cv::Mat &padded)
{
    planes each = planes_of(padded, padded.depth() == CV_8U ? CV_8U : CV_32F);
    cv::Mat all;
    if (each.size() == 2)
        each.push_back(cv::Mat::zeros(padded.size(), each[0].type()));
    cv::merge(each, all);
    cv::split(filter_with(c, all, all.depth(), "", 0), each);
    each.resize(padded.channels());
    cv::merge(each, all);
    return all;
}

// It takes one channel, and square windows.
cv::Mat adaptive_threshold(const opencv_call &c, const cv::Mat &padded)
{
    planes each = planes_of(padded, CV_8U);
    cv::Mat all;
    for (cv::Mat &plane : each)
        plane = filter_with(c, plane, CV_8U, "", 0);
    cv::merge(each, all);
    return all;
}

// From its own derivatives, for any border.
void canny(opencv_call &c)
{
    const int size = int(c.number("size"));
    const double scale = size == 7 ? 1 / 16. : 1;
    const cv::Rect inside({size, size}, A.size());
    cv::Mat padded, dx, dy;
    cv::copyMakeBorder(A, padded, size, size, size, size, opencv_border(c, cv::BORDER_REPLICATE) | cv::BORDER_ISOLATED,
                       c.scalar("fill"));
    cv::Sobel(padded, dx, CV_16S, 1, 0, size, scale);
    cv::Sobel(padded, dy, CV_16S, 0, 1, size, scale);
    // Given derivatives, it takes only one channel or three, so the steepest is chosen here.
    const planes x = planes_of(dx(inside)), y = planes_of(dy(inside));
    const double power = 1 + c.number("norm-type");
    cv::Mat steepest(A.size(), CV_64F, cv::Scalar(-1)), across, down;
    dx = dy = cv::Mat::zeros(A.size(), CV_64F);
    for (size_t i = 0; i < x.size(); i++) {
        cv::pow(cv::abs(x[i]), power, across), cv::pow(cv::abs(y[i]), power, down);
        const cv::Mat magnitude = across + down, is_steeper = magnitude > steepest;
        dx = choose(is_steeper, x[i], dx), dy = choose(is_steeper, y[i], dy);
        magnitude.copyTo(steepest, is_steeper);
    }
    cv::Canny(planes_of(dx, CV_16S)[0], planes_of(dy, CV_16S)[0], c.out(), scale * c.number("low"),
              scale * c.number("high"), power > 1);
}

// Any border, the magnitude of a gradient, and our default size for a Gaussian.
void filter(opencv_call &c)
{
    int reach = 1;
    for (size_t i = 0; c.task.op->params[i]; i++) {
        const std::string name = c.task.op->params[i]->name;
        if (name == "size" || name == "sigma")
            reach = std::max(
                reach,
                int(std::max(c.number(name.c_str(), 0), c.number(name.c_str(), 1)) * (name == "size" ? 0.5 : 4)) + 1);
        reach = std::max(reach, int(c.task.values[i].count / 2));
    }
    reach += c.is("bilateral") ? int(1.5 * c.number("sigma-space")) + 1 : 0;
    cv::Mat padded, out;
    cv::copyMakeBorder(
        A, padded, reach, reach, reach, reach,
        opencv_border(c, c.is("median") || c.is("adaptive-threshold") ? cv::BORDER_REPLICATE : cv::BORDER_REFLECT_101) |
            cv::BORDER_ISOLATED,
        c.scalar("fill"));
    // Those that take a depth for their output take only some pairs of depths.
    if (!c.is("gaussian-blur") && !c.is("box") && !c.is("median") && !c.is("bilateral"))
        padded.convertTo(padded, CV_64F);
    const bool has_gradient = c.is("sobel") || c.is("scharr") || c.is("prewitt");
    if (c.is("bilateral") || c.is("adaptive-threshold")) {
        out = (c.is("bilateral") ? bilateral : adaptive_threshold)(c, padded);
    } else if (has_gradient && c.number("gradient") == CLKILN_GRADIENT_MAGNITUDE) {
        cv::magnitude(filter_with(c, padded, CV_64F, "gradient", CLKILN_GRADIENT_X),
                      filter_with(c, padded, CV_64F, "gradient", CLKILN_GRADIENT_Y), out);
    } else {
        const bool needs_size = c.is("gaussian-blur") && c.number("size") == 0 && c.number("sigma") == 0;
        out = filter_with(c, padded, padded.depth(), needs_size ? "size" : "", 3);
    }
    out(cv::Rect({reach, reach}, A.size())).convertTo(c.host_out[0], c.out().depth());
}

// Its conversions back to RGB take no fourth channel.
void without_alpha(opencv_call &c)
{
    opencv_call step = c;
    cv::cvtColor(A, step.host_in[0], cv::COLOR_RGBA2RGB);
    opencv_pointwise(step)();
}

void absolute_differences(opencv_call &c)
{
    cv::Mat_<double> scores(c.out().size());
    for (int row = 0; row < scores.rows; row++)
        for (int col = 0; col < scores.cols; col++)
            scores(row, col) = cv::norm(c.host_in[0](cv::Rect({col, row}, c.in(1).size())), c.in(1), cv::NORM_L1);
    store(c, {scores});
}

std::function<void()> find_steps(opencv_call &c)
{
    const std::string family = c.task.op->family;
    WHEN(c.is("dot") || c.is("norm") || c.is("norm-difference"), dot_or_norm(c));
    WHEN(c.is("label-stats"), label_stats(c));
    WHEN(family == "statistics", statistics(c));
    WHEN(c.is("canny"), canny(c));
    WHEN(family == "filters", filter(c));
    WHEN(family == "colour" && A.channels() == 4, without_alpha(c));
    WHEN(c.is("histogram"), histogram(c));
    WHEN(c.is("reorder-channels"), reorder_channels(c));
    WHEN(c.is("match-template") && c.number("method") == CLKILN_MATCH_ABSOLUTE, absolute_differences(c));
    WHEN(c.is("inverse-fft"), cv::Mat both; cv::idft(A, both, cv::DFT_SCALE); cv::extractChannel(both, c.out(), 0));
    WHEN(!c.host_in.empty(), each_channel(c));
    return {};
}

} // namespace

void *opencv_prepare_in_steps(const peer_task *task)
{
    return opencv_prepare(task, false, find_steps);
}
