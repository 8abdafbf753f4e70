// Runs a kernel that was written for OpenCV on part of a cv::Mat. Where the device shares the host's memory, nothing is
// copied. Takes the path of copy.cl, and prints "[11, 12, 13, 21, 22, 23]".
#include <clkiln.hpp>
#include <iostream>
#include <opencv2/core.hpp>

// The cv::Mat must outlive the result.
static clkiln::Mat wrap(const clkiln::Context &context, cv::Mat &mat)
{
    const clkiln_depth depths[] = {CLKILN_U8,  CLKILN_S8,  CLKILN_U16, CLKILN_S16,
                                   CLKILN_S32, CLKILN_F32, CLKILN_F64, CLKILN_F16};
    return clkiln::Mat::wrap(context, mat.rows, mat.cols, clkiln_type_make(depths[mat.depth()], mat.channels()),
                             mat.data, mat.step);
}

int main(int argc, char **argv)
try {
    cv::Mat whole = (cv::Mat_<uchar>(3, 5) << 0, 1, 2, 3, 4, 10, 11, 12, 13, 14, 20, 21, 22, 23, 24);
    cv::Mat part = whole(cv::Rect(1, 1, 3, 2)), result(part.size(), CV_32FC1);

    const clkiln::Context context;
    const clkiln::Queue queue = context.queue();
    const clkiln::Kernel copy(context, "copy", clkiln::ProgramSource::from_file(argc > 1 ? argv[1] : "copy.cl"),
                              "-D rowsPerWI=4 -D cn=1 -D srcT1_C1=uchar -D dstT_C1=float");
    const clkiln::Mat src = wrap(context, part), dst = wrap(context, result);
    copy.launch(queue, clkiln::over(dst).with_per_item(1, 4), clkiln_arg_mat(src, CLKILN_READ_ONLY | CLKILN_NO_SIZE),
                dst);
    clkiln::call(clkiln_mat_sync_host, queue, dst);

    std::cout << result.reshape(1, 1) << '\n';
} catch (const std::exception &error) {
    std::cerr << "opencv-mat: " << error.what() << '\n';
    return 1;
}
