// clkiln.hpp. Leaks and double releases show under the sanitizers.
#include <clkiln.hpp>
#include <cstdlib>
#include <iostream>
#include <vector>

#define EXPECT(condition) ((condition) ? void() : throw std::logic_error("not so: " #condition))

namespace
{

template <class T> std::vector<T> values_of(const clkiln::Queue &queue, const clkiln::Mat &mat)
{
    std::vector<T> values(mat.rows() * mat.cols());
    queue.read(mat, values.data());
    return values;
}

template <class Work> clkiln::Error error_of(Work work)
{
    try {
        work();
    } catch (const clkiln::Error &error) {
        return error;
    }
    throw std::logic_error("nothing was thrown");
}

void every_kind_of_argument_arrives(const clkiln::Context &context, const clkiln::Queue &queue)
{
    const struct {
        int whole;
        float part;
    } pair = {5, 0.5F};
    clkiln::Kernel kernel(context, "k", clkiln::ProgramSource(R"(
        typedef struct { int whole; float part; } pair;
        kernel void k(global float *out, char a, ulong b, float c, int2 d, pair e, global int *none, uchar flag) {
            const float all[] = {a, b >> 63, c, d.y, e.whole + e.part, !none, flag, get_local_size(0)};
            out[get_global_id(0)] = all[get_global_id(0)];
        })"));
    const clkiln::Mat out(context, 1, 8, CLKILN_F32C1);
    kernel.launch(queue, clkiln::global(8).with_local(2), clkiln_arg_mat(out, CLKILN_PTR_ONLY), -3, UINT64_MAX, 2.5,
                  std::array<double, 2>{6, 7}, clkiln::bytes(pair), nullptr, true);
    EXPECT(values_of<float>(queue, out) == (std::vector<float>{-3, 1, 2.5, 7, 5.5, 1, 1, 2}));
}

void arguments_are_set_one_by_one_on_a_view(const clkiln::Context &context, const clkiln::Queue &queue)
{
    const int zeros[6] = {};
    const clkiln::Mat whole(context, 2, 3, CLKILN_S32C1, zeros), view = whole.view(1, 1, 2, 1);
    clkiln::Kernel kernel(context, "k", clkiln::ProgramSource(R"(#include <clkiln/mat.clh>
        kernel void k(MAT_OUT(int, m), int n) {
            if (get_global_id(0) < m_cols && !get_global_id(1)) AT(m, 0, get_global_id(0)) = n * N;
        })"),
                          "-D N=2");
    EXPECT(kernel.set(kernel.set(0, view), 21) == 6);
    kernel.launch(queue, clkiln::over(view));
    EXPECT(view.offset() == 16 && view.step() == 12);
    EXPECT(values_of<int>(queue, whole) == (std::vector<int>{0, 0, 0, 0, 42, 42}));
}

void arrays_and_slices_go_as_pointers(const clkiln::Context &context, const clkiln::Queue &queue)
{
    const struct {
        int a, b;
    } pairs[] = {{1, 2}, {3, 4}, {5, 6}};
    const clkiln::Mat all = clkiln::Mat::structs(context, 3, pairs), out = clkiln::Mat::array(context, CLKILN_S32C1, 2);
    const clkiln::Kernel kernel(context, "k", clkiln::ProgramSource(R"(
        kernel void k(global const int2 *p, global int *out, int n) {
            int i = get_global_id(0);
            if (i < n) out[i] = p[i].x * p[i].y;
        })"));
    kernel.launch(queue, clkiln::at_least(2), all.slice(1, 2), out, 2);
    EXPECT(values_of<int>(queue, out) == (std::vector<int>{12, 30}));
}

void primitives_and_maps_make_their_outputs(const clkiln::Context &context, const clkiln::Queue &queue)
{
    const uint8_t pixels[] = {1, 2, 9};
    const clkiln::Mat a(context, 1, 3, CLKILN_U8C1, pixels);
    const clkiln::Mat apart = queue.apply(clkiln_absdiff, a, queue.apply(clkiln_mirror, a));
    clkiln::Mat y;
    queue.map("a * k", {clkiln::in("a", apart), clkiln::scalar("k", -0.25), clkiln::out("y", y, CLKILN_F32)});
    EXPECT(y.type() == CLKILN_F32C1 && values_of<float>(queue, y) == (std::vector<float>{-2, 0, -2}));
    const int64_t odd = (int64_t{1} << 62) + 1;
    clkiln::Mat longs;
    queue.map("k - a", {clkiln::in("a", apart), clkiln::scalar("k", odd), clkiln::out("y", longs, CLKILN_S64)});
    EXPECT(values_of<int64_t>(queue, longs) == (std::vector<int64_t>{odd - 8, odd, odd - 8}));
}

void errors_are_thrown_whole(const clkiln::Context &context, const clkiln::Queue &)
{
    const clkiln::Error build =
        error_of([&] { return clkiln::Kernel(context, "k", clkiln::ProgramSource("kernel void k() { typo; }")); });
    EXPECT(build.status() == CLKILN_ERROR_BUILD && build.driver_code() == -11);
    EXPECT(std::string(build.driver_name()) == "CL_BUILD_PROGRAM_FAILURE");
    EXPECT(std::string(build.build_log()).find("typo") != std::string::npos);
    const clkiln::Error missing = error_of([] { return clkiln::ProgramSource::from_file("/nowhere/a.cl"); });
    EXPECT(missing.status() == CLKILN_ERROR_IO && std::string(missing.what()).find("a.cl") != std::string::npos);
}

void the_last_copy_releases(const clkiln::Context &context, const clkiln::Queue &)
{
    clkiln_context_trim(context);
    clkiln::Mat kept;
    {
        clkiln::Mat first(context, 64, 64, CLKILN_U8C1), copy = first;
        kept = std::move(copy);
    }
    EXPECT(kept.rows() == 64 && clkiln_context_count(context, CLKILN_COUNT_POOL_BYTES) == 0);
    kept = {};
    EXPECT(!kept && clkiln_context_count(context, CLKILN_COUNT_POOL_BYTES) >= 4096);
}

void a_graph_runs_with_swaps_and_explains_itself(const clkiln::Context &context, const clkiln::Queue &queue)
{
    const uint8_t pixels[] = {1, 2, 9}, others[] = {7, 0, 4};
    const clkiln::Mat a(context, 1, 3, CLKILN_U8C1, pixels), b(context, 1, 3, CLKILN_U8C1, others);
    const clkiln::Mat flag(context, 1, 1, CLKILN_U8C1);
    const clkiln::Kernel kernel(context, "k",
                                clkiln::ProgramSource("kernel void k(global uchar *p, int n) { *p = n; }"));
    clkiln::Mat y;
    clkiln::Recording recording(queue);
    const clkiln::Mat inverse = queue.apply(clkiln_invert, a);
    queue.map("a - k", {clkiln::in("a", inverse), clkiln::scalar("k", 200), clkiln::out("y", y)});
    const size_t step = recording.last_step();
    kernel.launch(queue, clkiln::global(1), clkiln_arg_mat(flag, CLKILN_PTR_ONLY), 5);
    const clkiln::Graph graph = recording.end({y});

    graph.run(queue, {clkiln::replace(a, b), clkiln::set(step, "k", 240), clkiln::set(0, "n", clkiln::arg(6))});
    EXPECT(step == 2 && values_of<uint8_t>(queue, y) == (std::vector<uint8_t>{8, 15, 11}));
    EXPECT(values_of<uint8_t>(queue, flag)[0] == 6);
    graph.run(queue);
    EXPECT(values_of<uint8_t>(queue, y) == (std::vector<uint8_t>{54, 53, 46}));
    const clkiln::Error too_many = error_of([&] { graph.run(queue, {clkiln::set(step, "k", {1, 2})}); });
    EXPECT(too_many.status() == CLKILN_ERROR_INVALID);
    EXPECT(graph.count(CLKILN_GRAPH_STEPS) == 3 && graph.explain().find("invert") != std::string::npos);
    EXPECT(graph.explain(CLKILN_GRAPH_DOT).find("digraph") != std::string::npos);
    EXPECT(std::string(error_of([&] { values_of<uint8_t>(queue, inverse); }).what()).find("CLKILN_KEEP") !=
           std::string::npos);
}

void a_recording_ends_whatever_is_thrown(const clkiln::Context &context, const clkiln::Queue &queue)
{
    const uint8_t pixels[] = {1, 2, 9};
    const clkiln::Mat a(context, 1, 3, CLKILN_U8C1, pixels), wider(context, 1, 4, CLKILN_U8C1);
    const uint64_t compiles = clkiln_context_count(context, CLKILN_COUNT_COMPILES);
    const clkiln::Error refusal = error_of([&] {
        const clkiln::Recording recording(queue);
        // A second recording is refused, and must not end the first.
        error_of([&] { clkiln::Recording{queue}; });
        queue.apply(clkiln_add, queue.apply(clkiln_mirror, a), wider);
    });
    EXPECT(std::string(refusal.what()).find("step 2") != std::string::npos);
    EXPECT(values_of<uint8_t>(queue, a)[2] == 9 && clkiln_context_count(context, CLKILN_COUNT_COMPILES) == compiles);

    clkiln::Recording recording(queue);
    error_of([&] { recording.end({nullptr}); });
    queue.finish();
    error_of([&] { recording.end(); });
}

} // namespace

int main()
try {
    auto settings = clkiln::desc<clkiln_context_desc>();
    settings.cache_mode = CLKILN_CACHE_OFF;
    const clkiln::Context context(settings);
    for (auto test :
         {every_kind_of_argument_arrives, arguments_are_set_one_by_one_on_a_view, arrays_and_slices_go_as_pointers,
          primitives_and_maps_make_their_outputs, errors_are_thrown_whole, the_last_copy_releases,
          a_graph_runs_with_swaps_and_explains_itself, a_recording_ends_whatever_is_thrown})
        test(context, clkiln::Queue(context));
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
}
