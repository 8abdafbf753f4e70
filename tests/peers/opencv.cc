// OpenCV as a peer: its copies of the matrices, and running a call.
#include "peers/opencv.h"

#include <map>
#include <memory>
#include <opencv2/core/ocl.hpp>

namespace
{

int type_of(const clkiln_mat *mat)
{
    const int depths[] = {-1, CV_8U, CV_8S, CV_16U, CV_16S, -1, CV_32S, -1, CV_32F, CV_64F};
    const int depth = depths[clkiln_type_depth(clkiln_mat_type(mat))];
    return depth < 0 ? -1 : CV_MAKETYPE(depth, int(clkiln_type_channels(clkiln_mat_type(mat))));
}

// A view as near to the given one's layout as whole pixels allow.
template <class M> M laid_out_as(const clkiln_mat *mat)
{
    const size_t pixel = clkiln_type_size(clkiln_mat_type(mat)), step = clkiln_mat_step(mat);
    const int rows = int(clkiln_mat_rows(mat)), cols = int(clkiln_mat_cols(mat));
    const int width = int(step / pixel), x = std::min(int(clkiln_mat_offset(mat) % step / pixel), width - cols);
    const int y = int(clkiln_mat_offset(mat) / step);
    return M(rows + y, width, std::max(type_of(mat), 0))(cv::Rect(x, y, cols, rows));
}

std::map<const clkiln_mat *, cv::Mat> &host_inputs()
{
    static std::map<const clkiln_mat *, cv::Mat> kept;
    return kept;
}

std::map<const clkiln_mat *, cv::UMat> &device_inputs()
{
    static std::map<const clkiln_mat *, cv::UMat> kept;
    return kept;
}

void add_input(opencv_call &call, clkiln_mat *mat)
{
    cv::Mat &host = host_inputs()[mat];
    if (host.empty()) {
        host = laid_out_as<cv::Mat>(mat);
        CV_Assert(clkiln_mat_read(call.task.queue, mat, host.data, host.step, nullptr) == CLKILN_OK);
    }
    call.host_in.push_back(host);
    if (call.on_device && device_inputs()[mat].empty())
        host.copyTo(device_inputs()[mat] = laid_out_as<cv::UMat>(mat));
    if (call.on_device)
        call.device_in.push_back(device_inputs()[mat]);
}

std::function<void()> find_one_call(opencv_call &c)
{
    std::function<void()> step;
    for (auto find : {opencv_camera, opencv_pointwise, opencv_statistics, opencv_neighbourhood})
        step = step ? step : find(c);
    return step;
}

template <bool on_device> void *prepare(const peer_task *task)
{
    return opencv_prepare(task, on_device, find_one_call);
}

void run(void *prepared, int count)
{
    auto *call = static_cast<opencv_call *>(prepared);
    for (int i = 0; i < count; i++)
        call->step();
    if (call->on_device)
        cv::ocl::finish();
}

bool result(void *prepared, double *values, size_t count)
{
    auto *call = static_cast<opencv_call *>(prepared);
    cv::Mat wide(call->numbers);
    if (wide.empty())
        call->out().getMat().convertTo(wide, CV_64F);
    if (wide.total() * wide.channels() != count)
        return false;
    std::copy_n(wide.ptr<double>(), count, values);
    return true;
}

void release(void *call)
{
    delete static_cast<opencv_call *>(call);
}

void forget_inputs()
{
    host_inputs().clear();
    device_inputs().clear();
}

} // namespace

// OpenCV says that it does not take a type by throwing.
void *opencv_prepare(const peer_task *task, bool on_device, std::function<void()> (*find)(opencv_call &))
{
    auto call = std::make_unique<opencv_call>();
    call->task = *task;
    call->on_device = on_device;
    for (size_t i = 0; i < task->input_count + task->output_count; i++) {
        const clkiln_mat *mat = i < task->input_count ? task->inputs[i] : task->outputs[i - task->input_count];
        if (!clkiln_mat_rows(mat) || (type_of(mat) < 0 && strcmp(task->name, "histogram") != 0) ||
            (i == 0 && type_of(mat) < 0))
            return nullptr;
    }
    for (size_t i = 0; i < task->input_count; i++)
        add_input(*call, task->inputs[i]);
    for (size_t i = 0; i < task->output_count; i++) {
        call->host_out.push_back(on_device ? cv::Mat() : laid_out_as<cv::Mat>(task->outputs[i]));
        call->device_out.push_back(on_device ? laid_out_as<cv::UMat>(task->outputs[i]) : cv::UMat());
    }
    if (task->input_count && !on_device)
        call->mask = cv::Mat::ones(call->host_in[0].size(), CV_8U);
    if (task->mask && task->input_count)
        CV_Assert(clkiln_mat_read(task->queue, task->mask, call->mask.data, 0, nullptr) == CLKILN_OK);
    call->step = find(*call);
    try {
        if (call->step)
            call->step();
        if (on_device)
            cv::ocl::finish(); // or it would share the device with whatever is timed next
    } catch (const cv::Exception &) {
        return nullptr;
    }
    return call->step ? call.release() : nullptr;
}

const primitive_peer opencv_on_host = {prepare<false>, run, result, release, forget_inputs};
const primitive_peer opencv_on_device = {prepare<true>, run, result, release, forget_inputs};
