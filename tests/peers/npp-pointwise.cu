#include "peers/npp.cuh"

#include <array>

#define SCALED(wanted, f, ...)                                           \
    WHEN(wanted, U8C1, nppi##f##_8u_C1RSfs_Ctx(__VA_ARGS__, 0, stream)); \
    WHEN(wanted, U8C3, nppi##f##_8u_C3RSfs_Ctx(__VA_ARGS__, 0, stream)); \
    WHEN(wanted, F32C1, nppi##f##_32f_C1R_Ctx(__VA_ARGS__, stream))
#define IN_PLACE(wanted, f)                                         \
    WHEN(wanted, U8C1, nppi##f##_8u_C1IR_Ctx(A, OUT, ROI, stream)); \
    WHEN(wanted, U8C3, nppi##f##_8u_C3IR_Ctx(A, OUT, ROI, stream)); \
    WHEN(wanted, F32C1, nppi##f##_32f_C1IR_Ctx(A, OUT, ROI, stream))

namespace
{

// A constant for one channel or for three. Its value does not change NPP's time.
struct constant {
    Npp8u values[3];

    operator Npp8u() const
    {
        return values[0];
    }
    operator const Npp8u *() const
    {
        return values;
    }
};

const constant three = {{3, 3, 3}}, hundred = {{100, 100, 100}};

NppStatus five_steps(npp_call &c)
{
    nppiMulC_32f_C1R_Ctx(A, 0.5f, OUT, ROI, stream);
    nppiSub_32f_C1IR_Ctx(B, OUT, ROI, stream);
    nppiAbs_32f_C1IR_Ctx(OUT, ROI, stream);
    nppiSqrt_32f_C1IR_Ctx(OUT, ROI, stream);
    return nppiAddC_32f_C1IR_Ctx(1, OUT, ROI, stream);
}

npp_step arithmetic(npp_call &c, const std::string &name)
{
    SCALED("add", Add, A, B, OUT, ROI);
    SCALED("subtract", Sub, A, B, OUT, ROI);
    SCALED("multiply", Mul, A, B, OUT, ROI);
    SCALED("divide", Div, B, A, OUT, ROI);
    SCALED("reverse-divide", Div, A, B, OUT, ROI);
    ALL_THREE("absdiff", AbsDiff, A, B, OUT, ROI);
    IN_PLACE("min", MinEvery);
    IN_PLACE("max", MaxEvery);
    SCALED("add-constant", AddC, A, three, OUT, ROI);
    SCALED("subtract-constant", SubC, A, three, OUT, ROI);
    SCALED("multiply-constant", MulC, A, three, OUT, ROI);
    SCALED("divide-constant", DivC, A, three, OUT, ROI);
    WHEN("absdiff-constant", U8C1, nppiAbsDiffC_8u_C1R_Ctx(A, OUT, ROI, 3, stream));
    WHEN("absdiff-constant", F32C1, nppiAbsDiffC_32f_C1R_Ctx(A, OUT, ROI, 3, stream));
    SCALED("square", Sqr, A, OUT, ROI);
    SCALED("sqrt", Sqrt, A, OUT, ROI);
    SCALED("log", Ln, A, OUT, ROI);
    SCALED("exp", Exp, A, OUT, ROI);
    WHEN("abs", F32C1, nppiAbs_32f_C1R_Ctx(A, OUT, ROI, stream));
    BYTES("and", And, A, B, OUT, ROI);
    BYTES("or", Or, A, B, OUT, ROI);
    BYTES("xor", Xor, A, B, OUT, ROI);
    BYTES("and-constant", AndC, A, three, OUT, ROI);
    BYTES("or-constant", OrC, A, three, OUT, ROI);
    BYTES("xor-constant", XorC, A, three, OUT, ROI);
    BYTES("not", Not, A, OUT, ROI);
    BYTES("invert", Not, A, OUT, ROI);
    WHEN(FIVE_STEPS_NAME, F32C1, five_steps(c));
    return {};
}

npp_step conversion(npp_call &c, const std::string &name)
{
    static const int reversed[] = {2, 1, 0};
    ALL_THREE("copy", Copy, A, OUT, ROI);
    ALL_THREE("set", Set, three, OUT, ROI);
    WHEN("convert", U8C1, nppiConvert_8u32f_C1R_Ctx(A, OUT, ROI, stream));
    WHEN("convert", U8C3, nppiConvert_8u32f_C3R_Ctx(A, OUT, ROI, stream));
    WHEN("scale-to-type", U8C1, nppiScale_8u32f_C1R_Ctx(A, OUT, ROI, 0, 1, stream));
    WHEN("scale-to-type", U8C3, nppiScale_8u32f_C3R_Ctx(A, OUT, ROI, 0, 1, stream));
    WHEN("select-channel", U8C3, nppiCopy_8u_C3C1R_Ctx(A, OUT, ROI, stream));
    WHEN("swap-red-blue", U8C3, nppiSwapChannels_8u_C3R_Ctx(A, OUT, ROI, reversed, stream));
    WHEN("split", U8C3,
         nppiCopy_8u_C3P3R_Ctx(A, std::array<Npp8u *, 3>{c.out[0], c.out[1], c.out[2]}.data(), c.out[0].step, ROI,
                               stream));
    WHEN("merge", U8C1,
         nppiCopy_8u_P3C3R_Ctx(std::array<const Npp8u *, 3>{c.in[0], c.in[1], c.in[2]}.data(), c.in[0].step, OUT, ROI,
                               stream));
    for (const std::string order : {"rgb", "bgr"}) {
        WHEN(order + "-to-gray", U8C3, nppiRGBToGray_8u_C3C1R_Ctx(A, OUT, ROI, stream));
        WHEN("gray-to-" + order, U8C1, nppiDup_8u_C1C3R_Ctx(A, OUT, ROI, stream));
        WHEN("gray-to-" + order, F32C1, nppiDup_32f_C1C3R_Ctx(A, OUT, ROI, stream));
        WHEN(order + "-to-hsv", U8C3, nppiRGBToHSV_8u_C3R_Ctx(A, OUT, ROI, stream));
        WHEN("hsv-to-" + order, U8C3, nppiHSVToRGB_8u_C3R_Ctx(A, OUT, ROI, stream));
        WHEN(order + "-to-ycrcb", U8C3, nppiRGBToYCbCr_8u_C3R_Ctx(A, OUT, ROI, stream));
        WHEN("ycrcb-to-" + order, U8C3, nppiYCbCrToRGB_8u_C3R_Ctx(A, OUT, ROI, stream));
    }
    return {};
}

template <class T> npp_image numbers_of(const npp_call &c, const char *name)
{
    const clkiln_value value = peer_values(&c.task, name);
    const std::vector<T> numbers(value.numbers, value.numbers + value.count);
    return npp_allocate(numbers.size() * sizeof(T), numbers.data());
}

npp_step lookup(npp_call &c, const std::string &name)
{
    WHEN("lut", U8C1, nppiLUTPalette_8u_C1R_Ctx(A, OUT, ROI, c.in[1], 8, stream));
    WHEN("lut", U8C3,
         nppiLUTPalette_8u_C3R_Ctx(A, OUT, ROI, std::array<const Npp8u *, 3>{c.in[1], c.in[1], c.in[1]}.data(), 8,
                                   stream));
    if (name.rfind("levels", 0) != 0)
        return {};
    const auto send = c.type == CLKILN_F32C1 ? numbers_of<Npp32f> : numbers_of<Npp32s>;
    const npp_image levels = send(c, "levels"), values = send(c, "values");
    const int count = int(peer_values(&c.task, "levels").count);
    WHEN("levels", U8C1, nppiLUT_8u_C1R_Ctx(A, OUT, ROI, values, levels, count, stream));
    WHEN("levels", F32C1, nppiLUT_32f_C1R_Ctx(A, OUT, ROI, values, levels, count, stream));
    WHEN("levels-linear", U8C1, nppiLUT_Linear_8u_C1R_Ctx(A, OUT, ROI, values, levels, count, stream));
    WHEN("levels-linear", F32C1, nppiLUT_Linear_32f_C1R_Ctx(A, OUT, ROI, values, levels, count, stream));
    return {};
}

npp_step threshold(npp_call &c, const std::string &name)
{
    ALL_THREE("threshold", Threshold_GTVal, A, OUT, ROI, hundred, three);
    ALL_THREE("threshold-greater", Threshold_GTVal, A, OUT, ROI, hundred, three);
    ALL_THREE("threshold-less", Threshold_LTVal, A, OUT, ROI, hundred, three);
    ALL_THREE("threshold-both", Threshold_LTValGTVal, A, OUT, ROI, three, three, hundred, hundred);
    WHEN("compare", U8C1, nppiCompare_8u_C1R_Ctx(A, B, OUT, ROI, NPP_CMP_GREATER, stream));
    WHEN("compare", F32C1, nppiCompare_32f_C1R_Ctx(A, B, OUT, ROI, NPP_CMP_GREATER, stream));
    WHEN("compare-constant", U8C1, nppiCompareC_8u_C1R_Ctx(A, 100, OUT, ROI, NPP_CMP_GREATER, stream));
    WHEN("compare-constant", F32C1, nppiCompareC_32f_C1R_Ctx(A, 100, OUT, ROI, NPP_CMP_GREATER, stream));
    return {};
}

} // namespace

npp_step npp_pointwise(npp_call &c)
{
    npp_step step;
    for (auto find : {arithmetic, conversion, lookup, threshold})
        step = step ? step : find(c, c.task.name);
    return step;
}

npp_step npp_statistics(npp_call &c)
{
    const std::string name = c.task.name;
    const npp_image r = npp_allocate(1 << 16), s = {r.memory, 1 << 12}, t = {r.memory, 2 << 12},
                    u = {r.memory, 3 << 12};
#define WHOLE A, c.in[0].size
    ALL_THREE("minimum", Min, WHOLE, c.scratch, r);
    ALL_THREE("maximum", Max, WHOLE, c.scratch, r);
    ALL_THREE("min-place", MinIndx, WHOLE, c.scratch, r, s, t);
    ALL_THREE("max-place", MaxIndx, WHOLE, c.scratch, r, s, t);
    ALL_THREE("min-max", MinMax, WHOLE, r, s, c.scratch);
    WHEN("min-max-place", U8C1, nppiMinMaxIndx_8u_C1R_Ctx(WHOLE, r, s, t, u, c.scratch, stream));
    WHEN("min-max-place", F32C1, nppiMinMaxIndx_32f_C1R_Ctx(WHOLE, r, s, t, u, c.scratch, stream));
    ALL_THREE("max-abs", Norm_Inf, WHOLE, r, c.scratch);
    ALL_THREE("sum", Sum, WHOLE, c.scratch, r);
    ALL_THREE("mean", Mean, WHOLE, c.scratch, r);
    ALL_THREE("sum-squares", Norm_L2, WHOLE, r, c.scratch);
    WHEN("dot", U8C1, nppiDotProd_8u64f_C1R_Ctx(A, B, c.in[0].size, r, c.scratch, stream));
    WHEN("dot", U8C3, nppiDotProd_8u64f_C3R_Ctx(A, B, c.in[0].size, r, c.scratch, stream));
    WHEN("dot", F32C1, nppiDotProd_32f64f_C1R_Ctx(A, B, c.in[0].size, r, c.scratch, stream));
#define NORMS(type, f)                                                                \
    if (name.rfind("norm", 0) == 0 && c.number("norm-type") == CLKILN_NORM_##type) {  \
        ALL_THREE("norm", Norm_##f, WHOLE, r, c.scratch);                             \
        ALL_THREE("norm-difference", NormDiff_##f, A, B, c.in[0].size, r, c.scratch); \
    }
    NORMS(L1, L1)
    NORMS(L2, L2)
    NORMS(INF, Inf)
    WHEN("deviation", U8C1, nppiMean_StdDev_8u_C1R_Ctx(WHOLE, c.scratch, r, s, stream));
    WHEN("deviation", F32C1, nppiMean_StdDev_32f_C1R_Ctx(WHOLE, c.scratch, r, s, stream));
    WHEN("count-non-zero", U8C1, nppiCountInRange_8u_C1R_Ctx(WHOLE, r, 1, 255, c.scratch, stream));
    WHEN("count-non-zero", F32C1, nppiCountInRange_32f_C1R_Ctx(WHOLE, r, 0, 0, c.scratch, stream));
    static int edges[] = {257, 257, 257}, lows[] = {0, 0, 0}, highs[] = {256, 256, 256};
    WHEN("histogram", U8C1, nppiHistogramEven_8u_C1R_Ctx(WHOLE, r, 257, 0, 256, c.scratch, stream));
    WHEN("histogram", U8C3,
         nppiHistogramEven_8u_C3R_Ctx(WHOLE, std::array<Npp32s *, 3>{r, s, t}.data(), edges, lows, highs, c.scratch,
                                      stream));
    return {};
}
