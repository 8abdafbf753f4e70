/* A program for the headers of 0.1.0 that fills each kind of struct by hand, and walks each array that it is given.
 * It prints nothing unless something is wrong. Do not adapt it to later versions. */
#include <clkiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static clkiln_error *err;
static clkiln_context *ctx;
static clkiln_queue *queue;

static void expect(bool holds, int line)
{
    if (holds && !err)
        return;
    fprintf(stderr, "line %d: %s\n", line, clkiln_error_message(err));
    exit(1);
}
#define EXPECT(condition) expect(condition, __LINE__)

static bool holds(clkiln_mat *mat, int first, int second)
{
    int pixels[2] = {0};
    clkiln_mat_read(queue, mat, pixels, 0, &err);
    return pixels[0] == first && pixels[1] == second;
}

static clkiln_program_source *make_source(void)
{
    const clkiln_text pieces[] = {
        {"first", "#include \"also.h\"", 0, NULL, NULL},
        {"second", "kernel void k(global int *y, int a, int b) { y[get_global_id(0)] = a * TEN + b; }", 0, NULL, NULL}};
    const clkiln_text headers[] = {{.name = "ten.h", .text = "#define TEN 10"}, {.name = "also.h", .same_as = "ten.h"}};
    const clkiln_program_source_desc desc = {sizeof desc, pieces, 2, headers, 2};
    clkiln_program_source *first = clkiln_program_source_new_pieces(&desc, &err);
    EXPECT(first);
    const clkiln_program_source_desc contents = *clkiln_program_source_contents(first);
    EXPECT(!strcmp(contents.pieces[1].name, "second") && !strcmp(contents.headers[1].same_as, "ten.h"));
    clkiln_program_source *again = clkiln_program_source_new_pieces(&contents, &err);
    clkiln_program_source_unref(first);
    return again;
}

static clkiln_status launch_again(void *kernel, clkiln_queue *on, clkiln_error **error)
{
    return clkiln_launch(on, kernel, CLKILN_LAUNCH(.global = {2}), error);
}

static void launch(clkiln_program_source *source, clkiln_mat *y, const clkiln_arg *args)
{
    clkiln_kernel *kernel = clkiln_kernel_new(ctx, "k", source, NULL, &err);
    clkiln_launch_desc desc = {.struct_size = sizeof desc};
    desc.args = args;
    desc.arg_count = 3;
    desc.global[0] = 2;
    clkiln_launch(queue, kernel, &desc, &err);
    EXPECT(holds(y, 42, 42) && clkiln_kernel_get_info(kernel)->max_work_group >= 1);

    clkiln_kernel_set(kernel, 0, &args[0], &err);
    clkiln_kernel_set(kernel, 1, &args[2], &err);
    clkiln_kernel_set(kernel, 2, &args[1], &err);
    const clkiln_queue_desc timed = {sizeof timed, true};
    clkiln_queue *other = clkiln_queue_new(ctx, &timed, &err);
    clkiln_timing timing;
    clkiln_queue_benchmark(other, CLKILN_BENCHMARK(.run = launch_again, .user = kernel, .samples = 1), &timing, &err);
    EXPECT(holds(y, 24, 24) && timing.runs >= 1);
    clkiln_queue_unref(other);
    clkiln_kernel_unref(kernel);
}

static void use_the_cache(clkiln_program_source *source)
{
    const clkiln_planned_launch launches[] = {{"k", {1, 1, 1}, false}, {"absent", {2, 1, 1}, true}};
    clkiln_error *refusal = NULL;
    clkiln_free(
        clkiln_precompile(ctx, CLKILN_PRECOMPILE(.source = source, .launches = launches, .launch_count = 2), &refusal));
    EXPECT(strstr(clkiln_error_message(refusal), "absent"));
    clkiln_error_free(refusal);

    clkiln_cache_totals totals[2];
    const clkiln_cache_prune_desc all = {sizeof all, 0, 0, true};
    clkiln_cache_verify(NULL, NULL, NULL, &totals[1], &err);
    clkiln_cache_prune(NULL, &all, &totals[0], &err);
    EXPECT(totals[1].kept >= 1 && totals[0].removed == totals[1].kept);
}

static void tune(clkiln_program_source *source, clkiln_mat *y, const clkiln_arg *args)
{
    static const char *const groups[] = {"1", "2"}, *const unused[] = {"7"};
    const clkiln_axis axes[] = {{"UNUSED", unused, 1}, {"local", groups, 2}};
    clkiln_space *space = clkiln_space_new(CLKILN_SPACE(.axes = axes, .axis_count = 2, .global = "2"), &err);
    clkiln_variant *second = clkiln_space_variant(space, 1, &err);
    EXPECT(second && second->local[0] == 2);
    clkiln_free(second);

    clkiln_rig_desc desc = {.struct_size = sizeof desc, .source = source, .kernel = "k", .space = space, .over = y};
    desc.args = args;
    desc.arg_count = 3;
    clkiln_rig *rig = clkiln_rig_new(ctx, &desc, &err);
    clkiln_search *search = clkiln_search_new(space, NULL, &err);
    clkiln_trial trials[2];
    for (size_t count; (count = clkiln_search_ask(search, trials, 2, &err));) {
        for (size_t i = 0; i < count; i++) {
            clkiln_rig_run(rig, &trials[i], clkiln_search_reference(search), &err);
            clkiln_search_tell(search, &trials[i], &err);
        }
    }
    size_t count;
    const clkiln_result *ranking = clkiln_search_ranking(search, &count);
    EXPECT(count == 2 && ranking[1].verdict == CLKILN_VERDICT_OK && ranking[0].variant + ranking[1].variant == 1);
    clkiln_winner_store(ctx, &desc, 1, &err);

    bool is_tuned = false;
    clkiln_launch_desc tuned = {.struct_size = sizeof tuned, .args = args, .arg_count = 3, .over = y};
    clkiln_kernel *kernel = clkiln_kernel_new_tuned(ctx, "k", source, NULL, &tuned, &is_tuned, &err);
    clkiln_launch(queue, kernel, &tuned, &err);
    EXPECT(is_tuned && tuned.local[0] == 2 && holds(y, 42, 42));
    clkiln_kernel_unref(kernel);
    clkiln_search_unref(search);
    clkiln_rig_unref(rig);
    clkiln_space_unref(space);
}

static clkiln_status count_program(void *count, const clkiln_precompile_desc *program, clkiln_error **error)
{
    clkiln_precompile_desc copy = *program;
    copy.check = true;
    clkiln_free(clkiln_precompile(ctx, &copy, error));
    ++*(size_t *)count;
    return clkiln_error_status(*error);
}

static void use_formulas(clkiln_mat *a)
{
    const double three = 3;
    clkiln_mat *y = NULL;
    const clkiln_operand operands[] = {{"a", CLKILN_ROLE_IN, 0, &a, NULL, 0},
                                       {"k", CLKILN_ROLE_SCALAR, CLKILN_U8, NULL, &three, 1},
                                       {.name = "y", .role = CLKILN_ROLE_OUT, .mats = &y}};
    clkiln_map_desc map = {sizeof map, "y = a * k", NULL, NULL, operands, 3, false, NULL, 0, NULL};
    clkiln_map(queue, &map, &err);
    EXPECT(holds(y, 15, 21));
    size_t programs = 0;
    const clkiln_preparation prepare = {sizeof prepare, count_program, NULL, NULL, &programs};
    map.prepare = &prepare;
    clkiln_map(queue, &map, &err);
    EXPECT(programs == 1);

    clkiln_stencil(queue,
                   CLKILN_STENCIL(.code = "a(1, 0)", .width = 3, .height = 1, .border = CLKILN_BORDER_CONSTANT,
                                  .fill = {9}, CLKILN_OPERANDS(CLKILN_SOURCE("a", a), CLKILN_OUT("y", &y, 0))),
                   &err);
    EXPECT(holds(y, 7, 9));

    double results[2] = {0};
    const clkiln_total totals[] = {{"low", CLKILN_MIN, CLKILN_S32, NULL, NULL}, {"high", CLKILN_MAX, CLKILN_S32, 0, 0}};
    clkiln_reduce_desc reduce = {.struct_size = sizeof reduce, .code = "low = a; high = a * k", .to_host = results};
    reduce.operands = operands;
    reduce.operand_count = 2;
    reduce.totals = totals;
    reduce.total_count = 2;
    clkiln_reduce(queue, &reduce, &err);
    EXPECT(results[0] == 5 && results[1] == 21);
    clkiln_mat_unref(y);
}

static void use_a_primitive(clkiln_mat *a, const clkiln_mat_desc *shape)
{
    clkiln_mat_desc inputs[CLKILN_MAX_OP_MATS];
    size_t outputs;
    EXPECT(clkiln_op_shapes(clkiln_op_find("add", &err), shape, inputs, &outputs) == 2 && inputs[1].cols == 2);
    clkiln_mat *y = clkiln_mat_new(ctx, &inputs[1], &err);

    const clkiln_op *op = clkiln_op_find("threshold", &err);
    const double level = 6, value = 100;
    clkiln_value values[CLKILN_MAX_OP_PARAMS] = {{NULL, 0}};
    size_t count = 0;
    for (; op && op->params[count]; count++)
        if (!strcmp(op->params[count]->name, "level") || !strcmp(op->params[count]->name, "value"))
            values[count] = (clkiln_value){op->params[count]->name[0] == 'l' ? &level : &value, 1};
    const clkiln_op_desc desc = {sizeof desc, &a, 1, &y, 1, values, count, NULL, 0, NULL};
    clkiln_op_run(queue, op, &desc, &err);
    EXPECT(holds(y, 0, 100));
    clkiln_mat_unref(y);
}

int main(void)
{
    ctx = clkiln_context_new(NULL, &err);
    queue = clkiln_context_queue(ctx);
    clkiln_host_mat *host = clkiln_host_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = 2, .type = CLKILN_S32C1), &err);
    EXPECT(host);
    const int pixels[] = {5, 7};
    clkiln_mat_desc shape = *clkiln_host_mat_shape(host);
    clkiln_mat *y = clkiln_mat_new(ctx, &shape, &err);
    shape.data = pixels;
    clkiln_mat *a = clkiln_mat_new(ctx, &shape, &err);
    shape.data = NULL;

    const clkiln_arg args[] = {{CLKILN_ARG_MAT, CLKILN_PTR_ONLY | CLKILN_WRITE_ONLY, {y}, 0, 0, 0},
                               {.kind = CLKILN_ARG_INT, .value.i = 4},
                               clkiln_arg_int(2)};
    clkiln_program_source *source = make_source();
    launch(source, y, args);
    use_the_cache(source);
    tune(source, y, args);
    use_formulas(a);
    use_a_primitive(a, &shape);

    clkiln_program_source_unref(source);
    clkiln_mat_unref(a);
    clkiln_mat_unref(y);
    clkiln_host_mat_unref(host);
    clkiln_context_unref(ctx);
}
