// NPP's camera formats, and the steps that make a tensor. Its YUV has other coefficients than ours, at the same cost.
#include "peers/npp.cuh"

#include <array>

namespace
{

npp_step formats(npp_call &c, const std::string &name)
{
    const NppiSize size = c.in[0].size;
    const int step = c.in[0].step, rows = size.height / 3 * 2;
    const Npp8u *luma = c.in[0], *chroma = luma + size_t(step) * rows;
    const std::array<const Npp8u *, 3> planes = {luma, chroma, chroma + size_t(step) * rows / 4};
    WHEN("nv12-to-rgb", U8C1, nppiNV12ToRGB_8u_P2C3R_Ctx(planes.data(), step, OUT, ROI, stream));
    WHEN("nv12-to-bgr", U8C1, nppiNV12ToBGR_8u_P2C3R_Ctx(planes.data(), step, OUT, ROI, stream));
    WHEN("nv12-to-gray", U8C1, nppiCopy_8u_C1R_Ctx(A, OUT, ROI, stream));
    WHEN("i420-to-rgb", U8C1,
         nppiYUV420ToRGB_8u_P3C3R_Ctx(planes.data(), std::array<int, 3>{step, step / 2, step / 2}.data(), OUT, ROI,
                                      stream));
    WHEN("yuyv-to-rgb", U8C2, nppiYCbCr422ToRGB_8u_C2C3R_Ctx(A, OUT, ROI, stream));
    WHEN("rgb-to-i420", U8C3,
         nppiRGBToYCbCr420_8u_C3P3R_Ctx(A, std::array<Npp8u *, 3>{c.out[0], c.out[1], c.out[2]}.data(),
                                        std::array<int, 3>{c.out[0].step, c.out[1].step, c.out[2].step}.data(), ROI,
                                        stream));
    WHEN("bayer-to-rgb", U8C1,
         nppiCFAToRGB_8u_C1C3R_Ctx(A, size, {0, 0, size.width, size.height}, OUT, NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED,
                                   stream));
    return {};
}

// As a CUDA graph. The letterbox's fill is not timed, since it can stay in its buffer from one frame to the next.
npp_step tensor(npp_call &c, bool is_nv12)
{
    const NppiSize size = {c.in[0].size.width, is_nv12 ? c.in[0].size.height / 3 * 2 : c.in[0].size.height};
    const NppiSize plane = {TENSOR_SIDE, TENSOR_SIDE};
    const int area = TENSOR_SIDE * TENSOR_SIDE, height = size.height * TENSOR_SIDE / size.width;
    const npp_image rgb = npp_allocate(size_t(size.width) * size.height * 3), boxed = npp_allocate(area * 3);
    const npp_image bytes = npp_allocate(area * 3);
    const auto graph = std::make_shared<cudaGraphExec_t>();
    const npp_step steps = [=, &c] {
        Npp8u *const first = bytes, *const planes[] = {first, first + area, first + 2 * area};
        const Npp8u *luma = c.in[0], *const frame[] = {luma, luma + size_t(c.in[0].step) * size.height};
        if (is_nv12)
            TRY(NV12ToRGB_8u_P2C3R, frame, c.in[0].step, rgb, size.width * 3, size);
        TRY(Resize_8u_C3R, is_nv12 ? rgb : c.in[0], is_nv12 ? size.width * 3 : c.in[0].step, size,
            {0, 0, size.width, size.height}, static_cast<Npp8u *>(boxed) + (TENSOR_SIDE - height) / 2 * TENSOR_SIDE * 3,
            TENSOR_SIDE * 3, {TENSOR_SIDE, height}, {0, 0, TENSOR_SIDE, height}, NPPI_INTER_LINEAR);
        TRY(Copy_8u_C3P3R, boxed, TENSOR_SIDE * 3, planes, TENSOR_SIDE, plane);
        for (int i = 0; i < 3; i++)
            TRY(Scale_8u32f_C1R, planes[i], TENSOR_SIDE, static_cast<Npp32f *>(c.out[0]) + i * area, TENSOR_SIDE * 4,
                plane, -2.f + 0.1f * i, 2.f);
        return NPP_SUCCESS;
    };
    return [=] {
        if (*graph)
            return NppStatus(-cudaGraphLaunch(*graph, stream.hStream));
        const NppStatus status = steps();
        *graph = npp_capture(steps);
        return *graph ? status : NPP_ERROR;
    };
}

} // namespace

npp_step npp_camera(npp_call &c)
{
    const std::string name = c.task.name;
    const bool is_wide = c.in.size() && c.in[0].size.width >= c.in[0].size.height;
    if (is_wide && (name == NV12_TENSOR_NAME || (name == "to-tensor" && c.type == CLKILN_U8C3)))
        return tensor(c, name == NV12_TENSOR_NAME);
    return c.task.op && strcmp(c.task.op->family, "camera") == 0 ? formats(c, name) : npp_step();
}
