// The pipelines in NPP, each captured once and replayed as a CUDA graph. Steps work in place where NPP can, and are
// rearranged where that saves NPP a pass.
#include "peers/npp.cuh"

#include <chrono>
#include <cstdio>

#define EDGE NPP_BORDER_REPLICATE
#define PLAIN(image) image, image.step
#define WINDOWED(image) image, image.step, image.size, NppiPoint{0, 0}

namespace
{

const Npp32f bgr_weights[] = {0.114f, 0.587f, 0.299f};

// With rows that start where NPP is fastest.
npp_image temporary(NppiSize size, int pixel_size)
{
    const int step = (size.width * pixel_size + 511) / 512 * 512;
    return {npp_allocate(size_t(step) * size.height).memory, 0, step, size};
}

npp_step motion(npp_call &c)
{
    const NppiSize size = c.in[0].size;
    const npp_image gray = temporary(size, 1), soft = temporary(size, 1);
    return [=, &c] {
        TRY(ColorToGray_8u_C3C1R, A, PLAIN(gray), size, bgr_weights);
        TRY(FilterGaussBorder_8u_C1R, WINDOWED(gray), PLAIN(soft), size, NPP_MASK_SIZE_5_X_5, EDGE);
        TRY(AbsDiff_8u_C1R, PLAIN(soft), B, PLAIN(gray), size);
        TRY(CompareC_8u_C1R, PLAIN(gray), 25, PLAIN(soft), size, NPP_CMP_GREATER);
        TRY(Dilate3x3Border_8u_C1R, WINDOWED(soft), OUT, size, EDGE);
        TRY(CountInRange_8u_C1R, OUT, size, c.out[1], 1, 255, c.scratch);
        return NPP_SUCCESS;
    };
}

// Splitting the bytes first makes the swap free, and one call then converts, subtracts and multiplies each plane.
npp_step network(npp_call &c)
{
    const NppiSize from = c.in[0].size, size = {from.width / 2, from.height / 2 + 2};
    const npp_image small = temporary(size, 3), b = temporary(size, 1), g = temporary(size, 1), r = temporary(size, 1);
    return [=, &c] {
        const float means[] = {124, 116, 104}, scales[] = {0.017f, 0.018f, 0.0175f};
        Npp8u *const planes[] = {b, g, r};
        TRY(Resize_8u_C3R, A, from, {0, 0, from.width, from.height}, PLAIN(small), size,
            {0, 0, size.width, size.height}, NPPI_INTER_LINEAR);
        TRY(Copy_8u_C3P3R, PLAIN(small), planes, b.step, size);
        for (int i = 0; i < 3; i++)
            TRY(Scale_8u32f_C1R, planes[2 - i], b.step, PLAIN(c.out[i]), size, -means[i] * scales[i],
                (255 - means[i]) * scales[i]);
        return NPP_SUCCESS;
    };
}

npp_step colour(npp_call &c)
{
    const NppiSize size = c.in[0].size;
    const npp_image soft = temporary(size, 3), hsv = temporary(size, 3), a = temporary(size, 1), b = temporary(size, 1);
    return [=, &c] {
        TRY(FilterGaussBorder_8u_C3R, WINDOWED(c.in[0]), PLAIN(soft), size, NPP_MASK_SIZE_5_X_5, EDGE);
        TRY(RGBToHSV_8u_C3R, PLAIN(soft), PLAIN(hsv), size);
        TRY(Copy_8u_C3C1R, static_cast<Npp8u *>(hsv) + 1, hsv.step, PLAIN(a), size);
        TRY(CompareC_8u_C1R, PLAIN(a), 60, PLAIN(b), size, NPP_CMP_GREATER);
        TRY(Erode3x3Border_8u_C1R, WINDOWED(b), PLAIN(a), size, EDGE);
        TRY(Dilate3x3Border_8u_C1R, WINDOWED(a), OUT, size, EDGE);
        return NPP_SUCCESS;
    };
}

// NPP subtracts its first picture from its second, and can divide the result by a power of two.
npp_step radiograph(npp_call &c)
{
    const NppiSize size = c.in[0].size;
    const npp_image net = temporary(size, 2), soft = temporary(size, 2);
    return [=, &c] {
        TRY(Sub_16u_C1RSfs, B, A, PLAIN(net), size, 0);
        TRY(FilterGaussBorder_16u_C1R, WINDOWED(net), PLAIN(soft), size, NPP_MASK_SIZE_5_X_5, EDGE);
        TRY(LShiftC_16u_C1IR, 1, PLAIN(net), size);
        TRY(Sub_16u_C1IRSfs, PLAIN(soft), PLAIN(net), size, 4);
        TRY(Convert_16u8u_C1R, PLAIN(net), OUT, size);
        TRY(HistogramEven_8u_C1R, OUT, size, c.out[1], 257, 0, 256, c.scratch);
        return NPP_SUCCESS;
    };
}

npp_step stars(npp_call &c)
{
    const NppiSize size = c.in[0].size;
    const npp_image calibrated = temporary(size, 4), height = temporary(size, 4), other = temporary(size, 4);
    return [=, &c] {
        TRY(Sub_32f_C1R, B, A, PLAIN(calibrated), size);
        TRY(Div_32f_C1IR, PLAIN(c.in[2]), PLAIN(calibrated), size);
        TRY(FilterGaussBorder_32f_C1R, WINDOWED(calibrated), PLAIN(height), size, NPP_MASK_SIZE_3_X_3, EDGE);
        TRY(FilterBoxBorder_32f_C1R, WINDOWED(calibrated), PLAIN(other), size, {9, 9}, {4, 4}, EDGE);
        TRY(Sub_32f_C1IR, PLAIN(other), PLAIN(height), size);
        TRY(Dilate3x3Border_32f_C1R, WINDOWED(height), PLAIN(other), size, EDGE);
        TRY(Threshold_LT_32f_C1IR, PLAIN(other), size, 30);
        TRY(Compare_32f_C1R, PLAIN(height), PLAIN(other), OUT, size, NPP_CMP_GREATER_EQ);
        TRY(CountInRange_8u_C1R, OUT, size, c.out[1], 1, 255, c.scratch);
        return NPP_SUCCESS;
    };
}

// One call gives the sum of the two derivatives' magnitudes.
npp_step cartoon(npp_call &c)
{
    const NppiSize size = c.in[0].size;
    const npp_image gray = temporary(size, 1), magnitude = temporary(size, 2);
    return [=, &c] {
        const Npp8u bits[] = {0xe0, 0xe0, 0xe0}, black[3] = {};
        TRY(ColorToGray_8u_C3C1R, A, PLAIN(gray), size, bgr_weights);
        TRY(GradientVectorSobelBorder_8u16s_C1R, WINDOWED(gray), nullptr, 0, nullptr, 0, PLAIN(magnitude), nullptr, 0,
            size, NPP_MASK_SIZE_3_X_3, nppiNormL1, EDGE);
        TRY(CompareC_16s_C1R, PLAIN(magnitude), 100, PLAIN(gray), size, NPP_CMP_GREATER);
        TRY(AndC_8u_C3R, A, bits, OUT, size);
        TRY(Set_8u_C3MR, black, OUT, size, PLAIN(gray));
        return NPP_SUCCESS;
    };
}

// Two windows of one row and one column cost NPP less than a square.
npp_step documents(npp_call &c)
{
    const NppiSize size = c.in[0].size;
    const npp_image gray = temporary(size, 1), a = temporary(size, 1), b = temporary(size, 1);
    return [=, &c] {
        TRY(ColorToGray_8u_C3C1R, A, PLAIN(gray), size, bgr_weights);
        TRY(FilterMaxBorder_8u_C1R, WINDOWED(gray), PLAIN(a), size, {7, 1}, {3, 0}, EDGE);
        TRY(FilterMaxBorder_8u_C1R, WINDOWED(a), PLAIN(b), size, {1, 7}, {0, 3}, EDGE);
        TRY(FilterMinBorder_8u_C1R, WINDOWED(b), PLAIN(a), size, {7, 1}, {3, 0}, EDGE);
        TRY(FilterMinBorder_8u_C1R, WINDOWED(a), PLAIN(b), size, {1, 7}, {0, 3}, EDGE);
        TRY(Sub_8u_C1IRSfs, PLAIN(gray), PLAIN(b), size, 0);
        TRY(CompareC_8u_C1R, PLAIN(b), 3, OUT, size, NPP_CMP_GREATER);
        TRY(CountInRange_8u_C1R, OUT, size, c.out[1], 1, 255, c.scratch);
        return NPP_SUCCESS;
    };
}

npp_step inspection(npp_call &c)
{
    const NppiSize size = c.in[0].size;
    const npp_image high = temporary(size, 1), low = temporary(size, 1), above = temporary(size, 1);
    return [=, &c] {
        TRY(Dilate3x3Border_8u_C1R, WINDOWED(c.in[1]), PLAIN(high), size, EDGE);
        TRY(Erode3x3Border_8u_C1R, WINDOWED(c.in[1]), PLAIN(low), size, EDGE);
        TRY(Sub_8u_C1RSfs, PLAIN(high), A, PLAIN(above), size, 0);
        TRY(Sub_8u_C1IRSfs, A, PLAIN(low), size, 0);
        TRY(Add_8u_C1IRSfs, PLAIN(low), PLAIN(above), size, 0);
        TRY(FilterBoxBorder_8u_C1R, WINDOWED(above), PLAIN(low), size, {3, 3}, {1, 1}, EDGE);
        TRY(CompareC_8u_C1R, PLAIN(low), 20, OUT, size, NPP_CMP_GREATER);
        TRY(CountInRange_8u_C1R, OUT, size, c.out[1], 1, 255, c.scratch);
        return NPP_SUCCESS;
    };
}

npp_step find_pipeline(npp_call &c)
{
    const std::pair<std::string, npp_step (*)(npp_call &)> pipelines[] = {
        {"motion", motion}, {"network", network}, {"colour", colour},       {"radiograph", radiograph},
        {"stars", stars},   {"cartoon", cartoon}, {"documents", documents}, {"inspection", inspection}};
    for (const auto &[name, make] : pipelines)
        if (name == c.task.name)
            return make(c);
    return {};
}

struct replay {
    std::unique_ptr<npp_call> call;
    cudaGraphExec_t graph;
};

void *prepare(const peer_task *task, const char *)
{
    std::unique_ptr<npp_call> call = npp_prepare(task, find_pipeline);
    npp_forget_inputs();
    if (!call)
        return nullptr;
    const cudaGraphExec_t graph = npp_capture(call->step);
    if (!graph)
        printf("NPP's %s cannot be captured (%s), and is timed as calls on a stream\n", task->name,
               cudaGetErrorName(cudaGetLastError()));
    // The results that are checked must be the graph's.
    for (const npp_image &out : call->out)
        cudaMemsetAsync(out, 0, size_t(out.step) * (out.size.height - 1) + out.size.width, stream.hStream);
    return new replay{std::move(call), graph};
}

double time_frames(void *prepared, int frames, bool waits)
{
    const replay &r = *static_cast<replay *>(prepared);
    const auto start = std::chrono::steady_clock::now();
    for (int i = 1; i <= frames; i++) {
        if (r.graph)
            cudaGraphLaunch(r.graph, stream.hStream);
        else
            r.call->step();
        if (waits || i == frames)
            cudaStreamSynchronize(stream.hStream);
    }
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / frames;
}

void read_output(void *prepared, size_t output, void *pixels)
{
    const npp_call &c = *static_cast<replay *>(prepared)->call;
    const npp_image &out = c.out[output];
    const clkiln_type type = clkiln_mat_type(c.task.outputs[output]);
    const size_t width = out.size.width * clkiln_type_size(type);
    cudaMemcpy2D(pixels, width, out, out.step, width, out.size.height, cudaMemcpyDeviceToHost);
    // NPP's count is an int.
    if (type == CLKILN_F64C1) {
        int count;
        memcpy(&count, pixels, sizeof count);
        *static_cast<double *>(pixels) = count;
    }
}

void release(void *prepared)
{
    const std::unique_ptr<replay> r(static_cast<replay *>(prepared));
    if (r->graph)
        cudaGraphExecDestroy(r->graph);
}

} // namespace

extern "C" const pipeline_peer npp_pipeline_peer = {prepare, time_frames, read_output, release};
