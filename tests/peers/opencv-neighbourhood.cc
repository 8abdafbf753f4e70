// OpenCV's filters, geometry and analysis. On a UMat, what it would quietly do on the host is left out.
#include "peers/opencv.h"

namespace
{

cv::Size pair(const opencv_call &c, const char *name)
{
    return {int(c.number(name, 0)), int(c.number(name, 1))};
}

cv::Mat numbers(const opencv_call &c, const char *name)
{
    const clkiln_value value = peer_values(&c.task, name);
    return cv::Mat(std::vector<double>(value.numbers, value.numbers + value.count), true);
}

// Isolated, a view costs no copy. A whole matrix goes without the flag, which crashes OpenCV's code for Intel devices.
int isolation(const opencv_call &c)
{
    return c.host_in[0].isSubmatrix() ? cv::BORDER_ISOLATED : 0;
}

std::function<void()> filter(opencv_call &c)
{
    const int edge = opencv_border(c, cv::BORDER_REFLECT_101) | isolation(c), to = c.out().depth();
    WHEN(c.is("median") && c.number("border") == 0 && (!c.on_device || c.number("size") <= 5),
         cv::medianBlur(A, c.out(), int(c.number("size"))));
    WHEN(c.is("adaptive-threshold") && c.number("border") == 0 && c.number("size") == c.number("size", 1) &&
             !c.on_device,
         cv::adaptiveThreshold(A, c.out(), c.number("max-value"), int(c.number("method")),
                               int(c.number("threshold-type")), int(c.number("size")), c.number("c")));
    // On floats it looks up a constant border outside its table.
    WHEN(
        c.is("bilateral") && c.number("border") == 0,
        cv::bilateralFilter(A, c.out(), int(c.number("size")), c.number("sigma-color"), c.number("sigma-space"), edge));
    // Its filters take no fill, and do not promise to wrap.
    if ((c.number("border") == CLKILN_BORDER_CONSTANT && c.scalar("fill") != cv::Scalar()) ||
        c.number("border") == CLKILN_BORDER_WRAP)
        return {};
    // A side of 1 makes OpenCV shrink the window, whatever the border.
    const bool has_window = A.rows() > 1 && A.cols() > 1;
    WHEN(has_window && c.is("gaussian-blur") && (c.number("size") > 0 || c.number("sigma") > 0),
         cv::GaussianBlur(A, c.out(), pair(c, "size"), c.number("sigma", 0), c.number("sigma", 1), edge));
    WHEN(has_window && c.is("box"), cv::blur(A, c.out(), pair(c, "size"), {-1, -1}, edge));
    WHEN(c.is("laplace"), cv::Laplacian(A, c.out(), to, int(c.number("size")), 1.0, 0.0, edge));
    const int part =
        c.is("sobel") || c.is("scharr") || c.is("prewitt") ? int(c.number("gradient")) : CLKILN_GRADIENT_MAGNITUDE;
    const int dx = part != CLKILN_GRADIENT_Y, dy = part != CLKILN_GRADIENT_X;
    const cv::Vec3f change(-1, 0, 1), flat(1, 1, 1);
    WHEN(part != CLKILN_GRADIENT_MAGNITUDE && c.is("sobel"),
         cv::Sobel(A, c.out(), to, dx, dy, int(c.number("size")), 1.0, 0.0, edge));
    WHEN(part <= CLKILN_GRADIENT_Y && c.is("scharr"), cv::Scharr(A, c.out(), to, dx, dy, 1, 0, edge));
    WHEN(part != CLKILN_GRADIENT_MAGNITUDE,
         cv::sepFilter2D(A, c.out(), to, dx ? change : flat, dy ? change : flat, {-1, -1}, 0, edge));
    cv::Mat taps, down;
    if (c.is("separable-filter")) {
        taps = numbers(c, "across"), down = numbers(c, "down");
    } else if (c.is("filter")) {
        taps = numbers(c, "taps");
        taps = taps.reshape(1, c.number("width") > 0 ? taps.rows / int(c.number("width")) : int(std::sqrt(taps.rows)));
    } else if (c.is("sharpen") || c.is("high-pass")) {
        const double others = pair(c, "size").area() - 1;
        taps = cv::Mat(pair(c, "size"), CV_64F, cv::Scalar(c.is("sharpen") ? -1 / others : -1));
        taps.at<double>(taps.rows / 2, taps.cols / 2) = c.is("sharpen") ? 2 : others;
    }
    if (A.depth() != CV_64F)
        taps.convertTo(taps, CV_32F), down.convertTo(down, CV_32F);
    WHEN(!down.empty(), cv::sepFilter2D(A, c.out(), to, taps, down, {-1, -1}, 0, edge));
    WHEN(!taps.empty(), cv::filter2D(A, c.out(), to, taps, {-1, -1}, 0, edge));
    return {};
}

std::function<void()> morphology(opencv_call &c)
{
    const std::vector<std::string> names = {"erode", "dilate", "open", "close", "gradient", "top-hat", "black-hat"};
    const int kind = c.is("morphology") ? int(c.number("operation"))
                                        : int(std::find(names.begin(), names.end(), c.task.name) - names.begin());
    const cv::Mat element = std::isnan(c.number("kernel"))
                                ? cv::getStructuringElement(int(c.number("element")), pair(c, "size"))
                                : cv::Mat(numbers(c, "kernel").reshape(1, pair(c, "size").height) != 0);
    // Isolated, it would fall back on the CPU.
    WHEN(true, cv::morphologyEx(A, c.out(), kind, element, {-1, -1}, int(c.number("iterations")),
                                opencv_border(c, cv::BORDER_CONSTANT) | (c.on_device ? 0 : cv::BORDER_ISOLATED),
                                std::isnan(c.number("fill")) ? cv::morphologyDefaultBorderValue() : c.scalar("fill")));
    return {};
}

// OpenCV does not saturate a fill to 32 bits.
cv::Scalar fill(const opencv_call &c)
{
    cv::Scalar value = c.scalar("fill");
    for (double &number : value.val)
        number = A.depth() == CV_32S ? std::min<double>(std::max<double>(number, INT_MIN), INT_MAX) : number;
    return value;
}

std::function<void()> geometry(opencv_call &c)
{
    WHEN(c.is("mirror") || c.is("flip"), cv::flip(A, c.out(),
                                                  c.is("mirror")               ? 1
                                                  : c.number("direction") == 2 ? -1
                                                                               : int(c.number("direction"))));
    WHEN(c.is("transpose"), cv::transpose(A, c.out()));
    WHEN(c.is("pyr-down"), cv::pyrDown(A, c.out(), {}, opencv_border(c, cv::BORDER_REFLECT_101)));
    // OpenCV's vector code puts the row after the last one in its place, if the height is odd.
    WHEN(c.is("pyr-up") && clkiln_mat_rows(c.task.outputs[0]) % 2 == 0, cv::pyrUp(A, c.out(), c.out().size()));
    WHEN(c.is("pad"),
         cv::copyMakeBorder(A, c.out(), int(c.number("top")), int(c.number("bottom")), int(c.number("left")),
                            int(c.number("right")), opencv_border(c, cv::BORDER_CONSTANT) | isolation(c), fill(c)));
    if (c.is("pyr-up") || c.is("undistort"))
        return {};
    const int ways[] = {cv::INTER_NEAREST, cv::INTER_LINEAR, cv::INTER_CUBIC, cv::INTER_LANCZOS4, cv::INTER_AREA},
              way = ways[int(c.number("interpolation"))];
    const cv::Size from = A.size(), to = c.out().size();
    if (c.on_device && (way == cv::INTER_LANCZOS4 || (way == cv::INTER_CUBIC && (c.is("resize") || c.is("remap")))))
        return {};
    WHEN(c.is("resize"), cv::resize(A, c.out(), pair(c, "size"), c.number("scale", 0), c.number("scale", 1), way));
    const int edge = opencv_border(c, cv::BORDER_CONSTANT);
    WHEN(c.is("remap"), cv::remap(A, c.out(), c.in(1), c.in(2), way, edge, fill(c)));
    WHEN(c.is("warp-perspective"),
         cv::warpPerspective(A, c.out(), numbers(c, "matrix").reshape(1, 3), to, way, edge, fill(c)));
    cv::Mat_<double> m = c.is("rotate")
                             ? cv::getRotationMatrix2D(cv::Point2f(from - cv::Size(1, 1)) / 2, c.number("angle"), 1)
                         : c.is("shear") ? cv::Mat(cv::Matx23d(1, c.number("x"), 0, c.number("y"), 1, 0))
                                         : numbers(c, "matrix").reshape(1, 2);
    if (c.is("rotate"))
        m(0, 2) += (to.width - from.width) / 2., m(1, 2) += (to.height - from.height) / 2.;
    WHEN(true, cv::warpAffine(A, c.out(), m, to, way, edge, fill(c)));
    return {};
}

template <class M> void blur_then_hsv(opencv_call &c)
{
    static M blurred;
    cv::GaussianBlur(A, blurred, {5, 5}, 0, 0, cv::BORDER_REFLECT_101 | isolation(c));
    cv::cvtColor(blurred, c.out(), cv::COLOR_BGR2HSV);
}

} // namespace

int opencv_border(const opencv_call &c, int usual)
{
    const int borders[] = {
        usual, cv::BORDER_CONSTANT, cv::BORDER_REPLICATE, cv::BORDER_REFLECT, cv::BORDER_REFLECT_101, cv::BORDER_WRAP};
    return borders[int(c.number("border"))];
}

std::function<void()> opencv_neighbourhood(opencv_call &c)
{
    WHEN(strncmp(c.task.name, BLUR_HSV_NAME, strlen(BLUR_HSV_NAME)) == 0,
         c.on_device ? blur_then_hsv<cv::UMat>(c) : blur_then_hsv<cv::Mat>(c));
    const std::string family = c.task.op ? c.task.op->family : "";
    if (family == "filters" || family == "morphology" || family == "geometry")
        return (family == "filters" ? filter : family == "geometry" ? geometry : morphology)(c);
    const bool is_plain = !c.on_device || A.type() == CV_8UC1;
    const auto spare = std::make_shared<std::pair<cv::Mat, cv::UMat>>();
    WHEN(c.is("canny") && c.number("border") == 0,
         cv::Canny(A, c.out(), c.number("low"), c.number("high"), int(c.number("size")), c.number("norm-type") != 0));
    if (c.is("clahe")) {
        const cv::Ptr<cv::CLAHE> clahe = cv::createCLAHE(c.number("clip-limit"), pair(c, "tiles"));
        WHEN(is_plain, clahe->apply(A, c.out()));
    }
    WHEN(c.is("integral") && is_plain, cv::integral(A, c.out(), c.out().depth()));
    WHEN(c.is("integral-squares") && is_plain,
         cv::integral(A, c.on_device ? cv::_OutputArray(spare->second) : cv::_OutputArray(spare->first), c.out(), -1,
                      c.out().depth()));
    WHEN(c.is("label") && !c.on_device && A.depth() == CV_8U,
         cv::connectedComponents(A, c.out(), int(c.number("connectivity"))));
    WHEN(c.is("match-template") && c.number("method") != CLKILN_MATCH_ABSOLUTE,
         cv::matchTemplate(A, c.in(1), c.out(), int(c.number("method"))));
    WHEN(c.is("fft"), cv::dft(A, c.out(), cv::DFT_COMPLEX_OUTPUT));
    WHEN(c.is("inverse-fft") && c.number("part") == 0, cv::idft(A, c.out(), cv::DFT_SCALE));
    return {};
}
