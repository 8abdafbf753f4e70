/* programs PRIMITIVE TYPE [PARAMETER=VALUE]...
 *
 * Prints each program that the primitive, or `all`, would have a GPU compile, as a line of JSON. Run it on the fake
 * driver, whose limits are those of AMD's GPUs. */
#include "device/device.h"
#include "precompile/primitive.h"

#include <clkiln/context.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static clkiln_status print_program(void *user, const clkiln_precompile_desc *program, clkiln_error **error)
{
    const kiln_manifest_primitive *primitive = user;
    const clkiln_program_source_desc *contents = clkiln_program_source_contents(program->source);
    json_t *pieces = json_array();
    for (const clkiln_text *piece = contents->pieces; piece < contents->pieces + contents->piece_count; piece++)
        json_array_append_new(pieces, json_stringn(piece->text, piece->size));
    json_t *line = json_pack("{ssssssso}", "primitive", primitive->name, "kernel", program->launches->kernel, "options",
                             program->options, "pieces", pieces);
    json_dumpf(line, stdout, 0);
    putchar('\n');
    json_decref(line);
    return CLKILN_OK;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    clkiln_error *error = NULL;
    clkiln_context *context = clkiln_context_new(CLKILN_CONTEXT(.cache_mode = CLKILN_CACHE_OFF), &error);
    if (context)
        kiln_device_set(clkiln_context_device(context), CLKILN_PROPERTY_DOUBLE_CONFIG, CL_FP_FMA);
    kiln_manifest_primitive primitive = {.rows = 1080, .cols = 1920, .type = clkiln_type_parse(argv[2], &error)};
    const clkiln_mat_desc *image = CLKILN_MAT(.rows = primitive.rows, .cols = primitive.cols, .type = primitive.type);
    kiln_buffer parameters = {0};
    for (int i = 3; i < argc; i++) {
        const char *name = strsep(&argv[i], "=");
        kiln_buffer_printf(&parameters, "%s%c%s%c", name, '\0', argv[i], '\0');
    }
    const clkiln_op *op;
    for (size_t i = 0; !error && (op = clkiln_op_at(i)); i++) {
        clkiln_mat_desc shapes[CLKILN_MAX_OP_MATS];
        bool is_named = strcmp(argv[1], "all") == 0 || strcmp(argv[1], op->name) == 0;
        bool is_ours = strcmp(op->family, "fft") != 0; /* VkFFT writes those for the very device */
        primitive.name = op->name;
        if (is_named && is_ours && clkiln_op_shapes(op, image, shapes, NULL))
            kiln_prepare_primitive(context, &primitive, kiln_buffer_bytes(&parameters), false,
                                   CLKILN_PREPARATION(.precompile = print_program, .user = &primitive), &error);
        if (clkiln_error_status(error) == CLKILN_ERROR_UNSUPPORTED) {
            fprintf(stderr, "left out: %s\n", clkiln_error_message(error));
            clkiln_error_free(error);
            error = NULL;
        }
    }
    int status = error ? EXIT_FAILURE : EXIT_SUCCESS;
    if (error)
        fprintf(stderr, "%s\n", clkiln_error_message(error));
    clkiln_error_free(error);
    kiln_buffer_free(&parameters);
    clkiln_context_unref(context);
    return status;
}
