// NPP as a peer, in a module that the benchmarks load: its copies of the matrices, and running a call.
#include "peers/npp.cuh"

#include <cstdio>
#include <map>

NppStreamContext stream;

npp_image npp_allocate(size_t bytes, const void *contents)
{
    void *memory = nullptr;
    if (cudaMalloc(&memory, bytes) != cudaSuccess ||
        (contents && cudaMemcpy(memory, contents, bytes, cudaMemcpyHostToDevice) != cudaSuccess))
        abort();
    return {std::shared_ptr<void>(memory, cudaFree), 0, 0, {}};
}

namespace
{

std::map<const clkiln_mat *, npp_image> inputs;

void open_stream()
{
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    stream.nMultiProcessorCount = device.multiProcessorCount;
    stream.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
    stream.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
    stream.nSharedMemPerBlock = device.sharedMemPerBlock;
    stream.nCudaDevAttrComputeCapabilityMajor = device.major;
    stream.nCudaDevAttrComputeCapabilityMinor = device.minor;
    cudaStreamCreateWithFlags(&stream.hStream, stream.nStreamFlags = cudaStreamNonBlocking);
}

npp_image laid_out_as(clkiln_mat *mat, clkiln_queue *to_read_on)
{
    const size_t offset = clkiln_mat_offset(mat), step = clkiln_mat_step(mat),
                 bytes = offset + step * clkiln_mat_rows(mat);
    std::vector<char> pixels(to_read_on ? bytes : 0);
    if (to_read_on)
        clkiln_mat_read(to_read_on, mat, &pixels[offset], step, nullptr);
    return {npp_allocate(bytes, to_read_on ? pixels.data() : nullptr).memory,
            offset,
            int(step),
            {int(clkiln_mat_cols(mat)), int(clkiln_mat_rows(mat))}};
}

npp_step find_primitive(npp_call &c)
{
    npp_step step;
    // These are all that the calls tell apart.
    if (c.type == CLKILN_U8C1 || c.type == CLKILN_U8C3 || c.type == CLKILN_F32C1 || strstr(c.task.name, "yuyv") ||
        strcmp(c.task.name, "inverse-fft") == 0)
        for (auto find : {npp_camera, npp_pointwise, npp_statistics, npp_neighbourhood})
            step = step ? step : find(c);
    return step;
}

void *prepare(const peer_task *task)
{
    return npp_prepare(task, find_primitive).release();
}

void run(void *call, int count)
{
    for (int i = 0; i < count; i++)
        static_cast<npp_call *>(call)->step();
    cudaStreamSynchronize(stream.hStream);
}

void release(void *call)
{
    delete static_cast<npp_call *>(call);
}

} // namespace

std::unique_ptr<npp_call> npp_prepare(const peer_task *task, npp_step (*find)(npp_call &c))
{
    static const npp_image scratch = (open_stream(), npp_allocate(size_t(8) << 30));
    auto call = std::make_unique<npp_call>();
    call->task = *task;
    call->type = clkiln_mat_type(task->input_count ? task->inputs[0] : task->outputs[0]);
    call->scratch = scratch;
    for (size_t i = 0; i < task->input_count; i++) {
        if (!inputs.count(task->inputs[i]))
            inputs[task->inputs[i]] = laid_out_as(task->inputs[i], task->queue);
        call->in.push_back(inputs[task->inputs[i]]);
    }
    call->step = find(*call);
    if (!call->step)
        return nullptr;
    for (size_t i = 0; i < task->output_count; i++)
        call->out.push_back(laid_out_as(task->outputs[i], nullptr));
    // The copies of the inputs are on another stream.
    cudaDeviceSynchronize();
    const NppStatus status = call->step();
    const cudaError_t fault = cudaDeviceSynchronize();
    if (status >= NPP_SUCCESS && fault == cudaSuccess)
        return call;
    fprintf(stderr, "NPP fails on %s (%d, %s), and is left out\n", task->name, status, cudaGetErrorName(fault));
    return nullptr;
}

cudaGraphExec_t npp_capture(const npp_step &step)
{
    cudaGraph_t captured = nullptr;
    cudaGraphExec_t graph = nullptr;
    cudaStreamBeginCapture(stream.hStream, cudaStreamCaptureModeRelaxed);
    const NppStatus status = step();
    if (cudaStreamEndCapture(stream.hStream, &captured) == cudaSuccess && status >= NPP_SUCCESS)
        cudaGraphInstantiate(&graph, captured, 0);
    if (captured)
        cudaGraphDestroy(captured);
    return graph;
}

void npp_forget_inputs()
{
    inputs.clear();
}

extern "C" const primitive_peer npp_peer = {prepare, run, nullptr, release, npp_forget_inputs};
