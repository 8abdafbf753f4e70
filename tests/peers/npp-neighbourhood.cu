// Borders are replicated, which is all that NPP offers.
#include "peers/npp.cuh"

#include <array>
#include <cmath>
#include <cufft.h>

#define WHOLE A, c.in[0].size, NppiPoint{0, 0}, OUT, ROI
#define EDGE NPP_BORDER_REPLICATE

namespace
{

template <class T> npp_image filled(size_t count, T value)
{
    return npp_allocate(count * sizeof(T), std::vector<T>(count, value).data());
}

// Along the rows into the scratch, and then down the columns, which for a large window is NPP at its best.
npp_step separable(npp_call &c, const std::string &name, int side)
{
    const npp_image taps = filled(side, 1.f / side), whole = filled(side, 1);
#define ACROSS A, c.in[0].size, NppiPoint{0, 0}, c.scratch, c.in[0].step, ROI
#define DOWN c.scratch, c.in[0].step, ROI, NppiPoint{0, 0}, OUT, ROI
    WHEN(name, U8C1,
         (nppiFilterRowBorder_8u_C1R_Ctx(ACROSS, whole, side, side / 2, side, EDGE, stream),
          nppiFilterColumnBorder_8u_C1R_Ctx(DOWN, whole, side, side / 2, side, EDGE, stream)));
    WHEN(name, U8C3,
         (nppiFilterRowBorder_8u_C3R_Ctx(ACROSS, whole, side, side / 2, side, EDGE, stream),
          nppiFilterColumnBorder_8u_C3R_Ctx(DOWN, whole, side, side / 2, side, EDGE, stream)));
    WHEN(name, F32C1,
         (nppiFilterRowBorder_32f_C1R_Ctx(ACROSS, taps, side, side / 2, EDGE, stream),
          nppiFilterColumnBorder_32f_C1R_Ctx(DOWN, taps, side, side / 2, EDGE, stream)));
    return {};
}

npp_step filter(npp_call &c, const std::string &name)
{
    const bool has_taps = name == "filter" || name == "separable-filter",
               has_size = !has_taps && name != "prewitt" && name != "scharr";
    const int count = has_taps ? int(c.task.values[0].count) : 0;
    const int side = name == "filter" ? int(std::sqrt(count))
                     : has_taps       ? count
                     : has_size       ? std::max(int(c.number("size")), 3)
                                      : 3;
    const NppiMaskSize mask = NppiMaskSize(side == 3 ? NPP_MASK_SIZE_3_X_3 : NPP_MASK_SIZE_5_X_5);
    const NppiSize window = {side, side};
    const NppiPoint centre = {side / 2, side / 2};
    const npp_image taps = filled(side * side, 1.f / float(side * side));
    if (name == "separable-filter" || ((name == "gaussian-blur" || name == "box") && side > 7))
        return separable(c, name, side);
    ALL_THREE("gaussian-blur", FilterGaussBorder, WHOLE, mask, EDGE);
    ALL_THREE("box", FilterBoxBorder, WHOLE, window, centre, EDGE);
    if (name == "bilateral") {
        const Npp32f color = std::pow(c.number("sigma-color"), 2), space = std::pow(c.number("sigma-space"), 2);
        ALL_THREE(name, FilterBilateralGaussBorder, WHOLE, side / 2, 1, color, space, EDGE);
    }
    if (name == "adaptive-threshold" && c.number("method") == CLKILN_ADAPTIVE_MEAN)
        WHEN(name, U8C1,
             nppiFilterThresholdAdaptiveBoxBorder_8u_C1R_Ctx(WHOLE, window, Npp32f(c.number("c")), 255, 0, EDGE,
                                                             stream));
    ALL_THREE("sharpen", FilterSharpenBorder, WHOLE, EDGE);
    ALL_THREE("high-pass", FilterHighPassBorder, WHOLE, mask, EDGE);
    ALL_THREE("laplace", FilterLaplaceBorder, WHOLE, mask, EDGE);
    // For larger windows of reals NPP 13.0 reads out of bounds.
    if (side <= 5 || c.type != CLKILN_F32C1) {
        ALL_THREE("median", FilterMedianBorder, WHOLE, window, centre, c.scratch, EDGE);
    }
    BYTES("filter", FilterBorder32f, WHOLE, taps, window, centre, EDGE);
    WHEN("filter", F32C1, nppiFilterBorder_32f_C1R_Ctx(WHOLE, taps, window, centre, EDGE, stream));
    if (side > 3 || (has_size && name != "sobel") || has_taps || c.number("gradient") != CLKILN_GRADIENT_X)
        return {};
    ALL_THREE("sobel", FilterSobelVertBorder, WHOLE, EDGE);
    ALL_THREE("prewitt", FilterPrewittVertBorder, WHOLE, EDGE);
    WHEN("scharr", F32C1, nppiFilterScharrVertBorder_32f_C1R_Ctx(WHOLE, EDGE, stream));
    return {};
}

// A large rectangle is a row and then a column, which NPP does far sooner than the square.
#define RECTANGLE(wanted, f, type, of_type)                                                   \
    if (side == 3)                                                                            \
        WHEN(wanted, of_type, nppi##f##3x3Border_##type##_Ctx(WHOLE, EDGE, stream));          \
    WHEN(wanted, of_type,                                                                     \
         (nppi##f##Border_##type##_Ctx(ACROSS, ones, {side, 1}, {side / 2, 0}, EDGE, stream), \
          nppi##f##Border_##type##_Ctx(DOWN, ones, {1, side}, {0, side / 2}, EDGE, stream)))
#define RECTANGLES(wanted, f)           \
    RECTANGLE(wanted, f, 8u_C1R, U8C1); \
    RECTANGLE(wanted, f, 8u_C3R, U8C3); \
    RECTANGLE(wanted, f, 32f_C1R, F32C1)

npp_step morphology(npp_call &c, const std::string &name)
{
    const int side = int(c.number("size"));
    // Only the time is compared, so a disc stands for OpenCV's ellipse.
    std::vector<Npp8u> element;
    for (int i = 0, shape = int(c.number("element")); i < side * side; i++) {
        const int dx = i % side - side / 2, dy = i / side - side / 2;
        element.push_back(shape == CLKILN_ELEMENT_CROSS ? !dx || !dy
                                                        : !shape || 4 * (dx * dx + dy * dy) <= side * (side - 1));
    }
    const npp_image ones = npp_allocate(element.size(), element.data());
    if (c.number("element") == CLKILN_ELEMENT_RECTANGLE) {
        RECTANGLES("erode", Erode);
        RECTANGLES("dilate", Dilate);
    }
    ALL_THREE("dilate", DilateBorder, WHOLE, ones, {side, side}, {side / 2, side / 2}, EDGE);
#define COMPOUND(wanted, f) \
    ALL_THREE(wanted, Morph##f##Border, WHOLE, ones, {side, side}, {side / 2, side / 2}, c.scratch, EDGE)
    COMPOUND("open", Open);
    COMPOUND("close", Close);
    COMPOUND("top-hat", TopHat);
    COMPOUND("black-hat", BlackHat);
    COMPOUND("gradient", Gradient);
    return {};
}

npp_step geometry(npp_call &c, const std::string &name)
{
    ALL_THREE("mirror", Mirror, A, OUT, ROI, NPP_VERTICAL_AXIS);
    ALL_THREE("flip", Mirror, A, OUT, ROI, NPP_HORIZONTAL_AXIS);
    ALL_THREE("transpose", Transpose, A, OUT, c.in[0].size);
    const Npp32f gaussian[] = {1 / 16.f, 4 / 16.f, 6 / 16.f, 4 / 16.f, 1 / 16.f};
    const npp_image taps = npp_allocate(sizeof gaussian, gaussian);
    ALL_THREE("pyr-down", FilterGaussPyramidLayerDownBorder, A, c.in[0].size, {0, 0}, OUT, ROI, 2, 5, taps,
              NPP_BORDER_MIRROR);
    ALL_THREE("pyr-up", FilterGaussPyramidLayerUpBorder, A, c.in[0].size, {0, 0}, OUT, ROI, 2, 5, taps,
              NPP_BORDER_MIRROR);
    ALL_THREE("pad", CopyReplicateBorder, A, c.in[0].size, OUT, ROI, int(c.number("top")), int(c.number("left")));
    if (name == "undistort")
        return {};
    const int ways[] = {NPPI_INTER_NN, NPPI_INTER_LINEAR, NPPI_INTER_CUBIC, NPPI_INTER_LANCZOS, NPPI_INTER_SUPER},
              way = ways[int(c.number("interpolation"))];
    const NppiSize size = c.in[0].size;
    const NppiRect from = {0, 0, size.width, size.height};
#define TO                          \
    NppiRect                        \
    {                               \
        0, 0, ROI.width, ROI.height \
    }
    ALL_THREE("resize", Resize, A, size, from, OUT, ROI, TO, way);
    ALL_THREE("remap", Remap, c.in[0], size, c.in[0].step, from, B, c.in[2], c.in[2].step, OUT, ROI, way);
    std::array<double, 9> m = {1, 0, 0, 0, 1, 0};
    for (size_t i = 0; name.rfind("warp-", 0) == 0 && i < m.size(); i++)
        m[i] = c.number("matrix", i);
    ALL_THREE("warp-perspective", WarpPerspective, c.in[0], size, c.in[0].step, from, OUT, TO,
              reinterpret_cast<const double(*)[3]>(m.data()), way);
    if (name == "shear")
        m[1] = c.number("x"), m[3] = c.number("y");
    if (name == "rotate") {
        const double s = std::sin(c.number("angle") * M_PI / 180), k = std::cos(c.number("angle") * M_PI / 180),
                     x = size.width / 2., y = size.height / 2.;
        m = {k, s, x - k * x - s * y, -s, k, y + s * x - k * y};
    }
    ALL_THREE(name, WarpAffine, c.in[0], size, c.in[0].step, from, OUT, TO,
              reinterpret_cast<const double(*)[3]>(m.data()), way);
    return {};
}

// cuFFT's own real transform, which makes half the spectrum, stands beside ours from a real picture.
npp_step fourier(npp_call &c, const std::string &name)
{
    const bool is_real = c.type == CLKILN_F32C1;
    const std::shared_ptr<cufftHandle> plan(new cufftHandle, [](cufftHandle *own) {
        cufftDestroy(*own);
        delete own;
    });
    if (c.in[0].offset || cufftPlan2d(plan.get(), c.in[0].size.height, c.in[0].size.width,
                                      is_real ? CUFFT_R2C : CUFFT_C2C) != CUFFT_SUCCESS)
        return {};
    cufftSetStream(*plan, stream.hStream);
    return [=, &c] {
        return NppStatus(
            -(is_real ? cufftExecR2C(*plan, c.in[0], c.out[0])
                      : cufftExecC2C(*plan, c.in[0], c.out[0], name == "fft" ? CUFFT_FORWARD : CUFFT_INVERSE)));
    };
}

npp_step analysis(npp_call &c, const std::string &name)
{
    WHEN("canny", U8C1,
         nppiFilterCannyBorder_8u_C1R_Ctx(WHOLE, NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, Npp16s(c.number("low")),
                                          Npp16s(c.number("high")), c.number("norm-type") ? nppiNormL2 : nppiNormL1,
                                          EDGE, c.scratch, stream));
    WHEN("integral", U8C1, nppiIntegral_8u32s_C1R_Ctx(A, OUT, c.in[0].size, 0, stream));
    WHEN("integral-squares", U8C1,
         nppiSqrIntegral_8u32s64f_C1R_Ctx(A, c.scratch, ROI.width * 4, OUT, c.in[0].size, 0, 0, stream));
    if (c.in[0].offset == 0)
        WHEN("label", U8C1, nppiLabelMarkersUF_8u32u_C1R_Ctx(A, OUT, ROI, nppiNormInf, c.scratch, stream));
#define WITH_TEMPLATE A, c.in[0].size, B, c.in[1].size, OUT
    const int method = name == "match-template" ? int(c.number("method")) : -1;
    if (method == CLKILN_MATCH_CORRELATION) {
        WHEN(name, U8C1, nppiCrossCorrValid_8u32f_C1R_Ctx(WITH_TEMPLATE, stream));
        WHEN(name, F32C1, nppiCrossCorrValid_32f_C1R_Ctx(WITH_TEMPLATE, stream));
    } else if (method == CLKILN_MATCH_SQUARED || method == CLKILN_MATCH_SQUARED_NORMED) {
        WHEN(name, U8C1, nppiSqrDistanceValid_Norm_8u32f_C1R_Ctx(WITH_TEMPLATE, stream));
        WHEN(name, F32C1, nppiSqrDistanceValid_Norm_32f_C1R_Ctx(WITH_TEMPLATE, stream));
    } else if (method == CLKILN_MATCH_COEFFICIENT_NORMED) {
        WHEN(name, U8C1, nppiCrossCorrValid_NormLevel_8u32f_C1R_Ctx(WITH_TEMPLATE, c.scratch, stream));
        WHEN(name, F32C1, nppiCrossCorrValid_NormLevel_32f_C1R_Ctx(WITH_TEMPLATE, c.scratch, stream));
    }
    if (name.rfind(BLUR_HSV_NAME, 0) == 0)
        WHEN(name, U8C3,
             (nppiFilterGaussBorder_8u_C3R_Ctx(ACROSS, NPP_MASK_SIZE_5_X_5, EDGE, stream),
              nppiRGBToHSV_8u_C3R_Ctx(c.scratch, c.in[0].step, OUT, ROI, stream)));
    return {};
}

} // namespace

npp_step npp_neighbourhood(npp_call &c)
{
    const std::string family = c.task.op ? c.task.op->family : "";
    return (family == "filters"      ? filter
            : family == "morphology" ? morphology
            : family == "geometry"   ? geometry
            : family == "fft"        ? fourier
                                     : analysis)(c, c.task.name);
}
