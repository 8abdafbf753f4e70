#include "cli/replay.h"

#include "cli/paths.h"
#include "cli/runner.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void will_read_in(const char *folder, const char *part, const char *name, clkiln_error **error)
{
    char *path = cli_format("%s/%s%s%s", folder, part, name, *name ? ".npy" : "");
    cli_will_read(path, error);
    free(path);
}

clkiln_program_source *cli_replay_open(cli_invocation *call, const char *options, clkiln_error **error)
{
    call->capture = clkiln_capture_new(call->replay, error);
    const clkiln_capture_info *info = clkiln_capture_get_info(call->capture);
    if (!info)
        return NULL;
    call->kernel = info->kernel;
    will_read_in(call->replay, "capture.json", "", error);
    for (size_t i = 0; i < info->arg_count; i++) {
        will_read_in(call->replay, "before/", info->names[i], error);
        will_read_in(call->replay, "after/", info->names[i], error);
    }
    if (!call->replay_source)
        return clkiln_capture_source_for(call->capture, options, error);
    clkiln_program_source_desc desc = *clkiln_program_source_contents(info->source);
    desc.pieces = &(clkiln_text){.path = call->replay_source};
    desc.piece_count = 1;
    return clkiln_program_source_new_pieces(&desc, error);
}

cli_replay cli_replay_send(clkiln_capture *capture, clkiln_context *context, clkiln_error **error)
{
    cli_replay sent = {.replay = clkiln_replay_new(context, capture, error),
                       .args = cli_alloc(clkiln_capture_get_info(capture)->arg_count, sizeof(clkiln_arg)),
                       .launch.struct_size = sizeof sent.launch};
    clkiln_replay_describe(sent.replay, &sent.launch, sent.args, error);
    return sent;
}

void cli_replay_free(cli_replay *replay)
{
    clkiln_replay_unref(replay->replay);
    free(replay->args);
}

static bool may_be_written(const clkiln_arg *arg)
{
    return arg->kind == CLKILN_ARG_IMAGE || (arg->kind == CLKILN_ARG_MAT && !(arg->flags & CLKILN_READ_ONLY));
}

static clkiln_mat *copy_of_image(clkiln_queue *queue, clkiln_image *image, clkiln_error **error)
{
    const clkiln_image_desc *shape = clkiln_image_shape(image);
    clkiln_mat *mat = clkiln_mat_new(
        clkiln_queue_context(queue),
        CLKILN_MAT(.slices = shape->slices, .rows = shape->rows, .cols = shape->cols, .type = shape->type), error);
    clkiln_image_copy_to(queue, image, mat, error);
    return mat;
}

/* An array of structs gets a row of bytes for each. */
static cli_array read_pixels(clkiln_queue *queue, const clkiln_arg *arg, const char *name, clkiln_error **error)
{
    clkiln_mat *mat =
        arg->kind == CLKILN_ARG_IMAGE ? copy_of_image(queue, arg->value.image, error) : clkiln_mat_ref(arg->value.mat);
    size_t element = clkiln_array_element_size(mat);
    cli_array array = {.slices = clkiln_mat_dims(mat) == 3 ? clkiln_mat_slices(mat) : 0,
                       .rows = clkiln_mat_rows(mat),
                       .cols = clkiln_mat_cols(mat),
                       .type = clkiln_mat_type(mat),
                       .is_1d = element != 0};
    if (!array.type)
        array = (cli_array){.rows = array.cols, .cols = element, .type = CLKILN_U8C1};
    if (!*error && cli_array_alloc(&array, name, error))
        clkiln_mat_read(queue, mat, array.data, 0, error);
    clkiln_mat_unref(mat);
    return array;
}

/* Without a queue, it only declares the files, so that a mistake is reported before any work. */
static void save(const char *folder, const clkiln_capture_info *info, const clkiln_arg *args, clkiln_queue *queue,
                 clkiln_error **error)
{
    if (!*error && !queue && mkdir(folder, 0700) != 0 && errno != EEXIST)
        cli_fail(error, CLKILN_ERROR_IO, "cannot make %s: %s", folder, strerror(errno));
    for (size_t i = 0; !*error && i < info->arg_count; i++) {
        char *path = cli_format("%s/%s.npy", folder, info->names[i]);
        if (may_be_written(&args[i]) && !queue) {
            cli_will_write(path, error);
        } else if (may_be_written(&args[i])) {
            cli_output output;
            cli_array array = read_pixels(queue, &args[i], path, error);
            if (cli_output_open(&output, path, error))
                cli_array_write(&output, &array, error);
            cli_output_close(&output, error);
            cli_array_free(&array);
        }
        free(path);
    }
}

static void print_comparison(const clkiln_capture_info *info, clkiln_replay *replay, clkiln_queue *queue,
                             clkiln_error **error)
{
    char *lines = info->has_results ? clkiln_replay_compare(queue, replay, error) : NULL;
    if (*error)
        return;
    if (!lines)
        puts("  results: the capture has none to compare with, because its launch did not finish");
    else
        printf("  results: %s when captured on %s\n", *lines ? "not as they were" : "the same bytes as", info->device);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n")) && *line;)
        printf("    %s\n", line);
    fflush(stdout);
    clkiln_free(lines);
}

static void replace_sizes(size_t sizes[3], const size_t given[3])
{
    if (given[0])
        memcpy(sizes, given, 3 * sizeof *sizes);
}

static void replace_grid(clkiln_launch_desc *launch, const cli_invocation *call, const clkiln_launch_desc *sizes)
{
    if (call->global || call->has_at_least) {
        launch->over = NULL;
        memcpy(launch->global, sizes->global, sizeof launch->global);
        memcpy(launch->at_least, call->at_least, sizeof launch->at_least);
    }
    if (call->global)
        memset(launch->per_item, 0, sizeof launch->per_item);
    replace_sizes(launch->per_item, sizes->per_item);
    replace_sizes(launch->local, sizes->local);
}

void cli_replay_run(cli_invocation *call, const clkiln_launch_desc *sizes, bool times, const char *output,
                    clkiln_error **error)
{
    clkiln_program_source *source = cli_replay_open(call, clkiln_options_text(call->options), error);
    if (!source)
        return;
    const clkiln_capture_info *info = clkiln_capture_get_info(call->capture);
    char *options = cli_format("%s %s", info->options, clkiln_options_text(call->options));
    clkiln_context *context = cli_open_context(&call->context, error);
    cli_replay sent = cli_replay_send(call->capture, context, error);
    replace_grid(&sent.launch, call, sizes);
    if (output)
        save(output, info, sent.args, NULL, error);

    cli_runner runner = {
        .context = context, .kernel_name = info->kernel, .options = options, .launch = sent.launch, .times = times};
    cli_runner_launch(&runner, source, error);
    if (output)
        save(output, info, sent.args, runner.queue, error);
    cli_runner_report(&runner, error);
    print_comparison(info, sent.replay, runner.queue, error);
    cli_runner_time(&runner, error);
    cli_runner_free(&runner);
    cli_replay_free(&sent);
    clkiln_context_unref(context);
    clkiln_program_source_unref(source);
    free(options);
}

/* NULL if they are all zeros. */
static const char *spell_sizes(const size_t sizes[3], cli_sizes_text *to)
{
    size_t count = sizes[2] ? 3 : sizes[1] ? 2 : sizes[0] != 0, length = 0;
    for (size_t axis = 0; axis < count; axis++)
        length += (size_t)snprintf(to->text + length, sizeof to->text - length, "%s%zu", axis ? "," : "",
                                   sizes[axis] + !sizes[axis]);
    return count ? to->text : NULL;
}

void cli_replay_prepare_sweep(cli_invocation *call, bool varies_local)
{
    const clkiln_capture_info *info = clkiln_capture_get_info(call->capture);
    clkiln_options *given = call->options;
    call->options = cli_need(clkiln_options_new(NULL));
    clkiln_options_add(call->options, info->untuned_options, NULL);
    clkiln_options_add(call->options, clkiln_options_text(given), NULL);
    clkiln_options_unref(given);
    if (!call->global && !call->has_at_least && info->untuned_over == info->arg_count) {
        call->global = spell_sizes(info->global, &call->captured_sizes[0]);
        call->has_at_least = info->at_least[0];
        memcpy(call->at_least, info->at_least, sizeof call->at_least);
    }
    if (!call->per_item && !call->global)
        call->per_item = spell_sizes(info->untuned_per_item, &call->captured_sizes[1]);
    if (!call->local && !varies_local)
        call->local = spell_sizes(info->untuned_local, &call->captured_sizes[2]);
}

void cli_replay_reference(clkiln_capture *capture, clkiln_context *context, void **pixels, clkiln_error **error)
{
    if (*error)
        return;
    const clkiln_capture_info *info = clkiln_capture_get_info(capture);
    clkiln_queue *queue = clkiln_context_queue(context);
    clkiln_error *trouble = NULL;
    cli_replay sent = cli_replay_send(capture, context, &trouble);
    clkiln_kernel *kernel = clkiln_kernel_new(context, info->kernel, info->source, info->options, &trouble);
    clkiln_launch(queue, kernel, &sent.launch, &trouble);
    for (size_t i = 0; !trouble && i < info->arg_count; i++)
        if (may_be_written(&sent.args[i]))
            pixels[i] = read_pixels(queue, &sent.args[i], info->names[i], &trouble).data;
    char *lines = info->has_results ? clkiln_replay_compare(queue, sent.replay, &trouble) : NULL;
    if (lines && *lines)
        fprintf(stderr,
                "clkiln: warning: the captured variant does not give the bytes that it gave on %s, so the variants "
                "are compared with what it gives here: %.*s\n",
                info->device, (int)strcspn(lines, "\n"), lines);
    if (trouble)
        cli_fail(error, clkiln_error_status(trouble), "the captured variant, which is the reference, fails here: %s",
                 clkiln_error_message(trouble));
    clkiln_free(lines);
    clkiln_error_free(trouble);
    clkiln_kernel_unref(kernel);
    cli_replay_free(&sent);
}
