/* clkiln inspect */
#include "cli/flags.h"
#include "cli/resources.h"

enum {
    KEY_JSON = 0x3000,
    KEY_ASM
};

typedef struct flags {
    cli_context_flags context;
    clkiln_options *options;
    const char *file, *kernel;
    bool json, assembly;
} flags;

static error_t parse(int key, char *arg, struct argp_state *state)
{
    flags *f = state->input;
    if (key == KEY_JSON) {
        f->json = true;
    } else if (key == KEY_ASM) {
        f->assembly = true;
    } else if (key == ARGP_KEY_ARG && !f->kernel) {
        *(f->file ? &f->kernel : &f->file) = arg;
    } else if (key == ARGP_KEY_END && !f->file) {
        argp_error(state, "name a file of OpenCL C, and if you like a kernel in it");
    } else if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &f->context;
        state->child_inputs[1] = &f->options;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void print_parameters(const clkiln_kernel *kernel, clkiln_error **error)
{
    size_t count = clkiln_kernel_param_count(kernel);
    if (!count)
        printf("  %-16snone\n", "parameters");
    for (size_t i = 0; i < count; i++) {
        clkiln_parameter *parameter = clkiln_kernel_parameter(kernel, i, error);
        if (parameter)
            printf("  %-16s%2zu  %s\n", i ? "" : "parameters", i, parameter->declaration);
        clkiln_free(parameter);
    }
}

static void print_work_group(const clkiln_kernel_info *info)
{
    const size_t *required = info->required_work_group;
    printf("  %-16s", "work-group");
    if (required[0])
        printf("must be %zux%zux%zu\n", required[0], required[1], required[2]);
    else
        printf("at most %zu, and best a multiple of %zu\n", info->max_work_group, info->work_group_multiple);
}

static void print_kernel(const clkiln_kernel *kernel, const int64_t *resources, clkiln_error **error)
{
    static const struct {
        clkiln_resource resource;
        const char *label, *unit;
    } rows[] = {
        {CLKILN_RESOURCE_LOCAL_MEMORY, "local memory", "bytes a work-group"},
        {CLKILN_RESOURCE_PRIVATE_MEMORY, "private memory", "bytes a work-item"},
        {CLKILN_RESOURCE_REGISTERS, "registers", "a work-item"},
        {CLKILN_RESOURCE_SPILLS, "spills", "bytes"},
    };
    printf("\n%s\n", clkiln_kernel_name(kernel));
    print_parameters(kernel, error);
    print_work_group(clkiln_kernel_get_info(kernel));
    for (size_t i = 0; i < CLI_COUNT(rows); i++) {
        printf("  %-16s%s", rows[i].label,
               cli_resource_text(resources, rows[i].resource, "the driver does not tell").text);
        if (cli_resource_is_known(resources, rows[i].resource))
            printf(" %s", rows[i].unit);
        if (rows[i].resource == CLKILN_RESOURCE_SPILLS && resources[CLKILN_RESOURCE_SPILL_LOADS] > 0)
            printf(" stored, %s bytes loaded", cli_resource_text(resources, CLKILN_RESOURCE_SPILL_LOADS, "").text);
        putchar('\n');
    }
}

static json_t *text_or_null(const char *text)
{
    return text && *text ? cli_json_text(text) : json_null();
}

static json_t *parameters_json(const clkiln_kernel *kernel, clkiln_error **error)
{
    json_t *list = cli_need(json_array());
    for (size_t i = 0; i < clkiln_kernel_param_count(kernel); i++) {
        clkiln_parameter *p = clkiln_kernel_parameter(kernel, i, error);
        if (p)
            json_array_append_new(list,
                                  json_pack("{so so so so}", "name", text_or_null(p->name), "type",
                                            text_or_null(p->type), "address_space", text_or_null(p->address_space),
                                            "declaration", text_or_null(p->declaration)));
        clkiln_free(p);
    }
    return list;
}

/* What the driver cannot tell is null, as for the other fields, and a warning says why. */
static json_t *assembly_json(const clkiln_kernel *kernel, clkiln_error **error)
{
    clkiln_error *trouble = NULL;
    char *text = clkiln_program_assembly(clkiln_kernel_program(kernel), clkiln_kernel_name(kernel), &trouble);
    if (clkiln_error_status(trouble) == CLKILN_ERROR_UNSUPPORTED)
        fprintf(stderr, "clkiln: warning: %s\n", clkiln_error_message(trouble));
    else if (trouble)
        cli_fail(error, clkiln_error_status(trouble), "%s", clkiln_error_message(trouble));
    json_t *assembly = text_or_null(text);
    clkiln_free(text);
    clkiln_error_free(trouble);
    return assembly;
}

static json_t *kernel_json(const clkiln_kernel *kernel, const int64_t *resources, bool with_assembly,
                           clkiln_error **error)
{
    const clkiln_kernel_info *info = clkiln_kernel_get_info(kernel);
    json_t *object =
        cli_need(json_pack("{so so so sI}", "name", cli_json_text(clkiln_kernel_name(kernel)), "parameters",
                           parameters_json(kernel, error), "required_work_group",
                           info->required_work_group[0] ? cli_json_sizes(info->required_work_group) : json_null(),
                           "work_group_multiple", (json_int_t)info->work_group_multiple));
    cli_resources_to_json(resources, object);
    if (with_assembly)
        json_object_set_new(object, "assembly", assembly_json(kernel, error));
    return object;
}

static void describe(const flags *f, clkiln_program *program, clkiln_error **error)
{
    const char *device = clkiln_device_name(clkiln_context_device(clkiln_program_context(program)));
    size_t count = f->kernel ? 1 : clkiln_program_kernel_count(program);
    json_t *kernels = cli_need(json_array());
    if (!count && !f->json)
        printf("%s has no kernels\n", f->file);
    for (size_t i = 0; !*error && i < count; i++) {
        int64_t resources[CLKILN_MAX_RESOURCES];
        clkiln_kernel *kernel =
            clkiln_program_kernel_new(program, f->kernel ? f->kernel : clkiln_program_kernel_name(program, i), error);
        clkiln_kernel_resources(kernel, resources, error);
        if (!*error && !f->json && i == 0)
            printf("%s on %s\n", f->file, device);
        if (!*error && f->json)
            json_array_append_new(kernels, kernel_json(kernel, resources, f->assembly, error));
        else if (!*error)
            print_kernel(kernel, resources, error);
        clkiln_kernel_unref(kernel);
    }
    if (f->json && !*error)
        cli_print_json(json_pack("{so so sO}", "file", cli_json_text(f->file), "device", cli_json_text(device),
                                 "kernels", kernels));
    json_decref(kernels);
}

static void inspect(const flags *f, clkiln_program *program, clkiln_error **error)
{
    fputs(clkiln_program_log(program), stderr);
    if (f->json || !f->assembly) {
        describe(f, program, error);
        return;
    }
    char *text = clkiln_program_assembly(program, f->kernel, error);
    fputs(text ? text : "", stdout);
    clkiln_free(text);
}

int cli_inspect(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"json", KEY_JSON, NULL, 0, "Print JSON, with null for what the driver cannot tell", 0},
        {"asm", KEY_ASM, NULL, 0, "Print the assembly instead, or with --json add it to each kernel", 0},
        {0},
    };
    static const struct argp_child children[] = {{.argp = &cli_context_argp}, {.argp = &cli_build_argp}, {0}};
    flags f = {0};
    cli_parse(&(struct argp){.options = options,
                             .parser = parse,
                             .args_doc = "FILE [KERNEL]",
                             .children = children,
                             .doc = "Prints the parameters, work-group limits, local and private memory, registers and "
                                    "spills of one kernel or of all, as far as the driver can tell.\v"
                                    "Example: clkiln inspect blur.cl blur -D RADIUS=3"},
              argc, argv, &f);
    clkiln_error *error = NULL;
    clkiln_program_source *source = clkiln_program_source_new_file(f.file, &error);
    clkiln_context *context = cli_open_context(&f.context, &error);
    clkiln_program *program = clkiln_program_new(context, source, clkiln_options_text(f.options), &error);
    clkiln_program_source_unref(source);
    clkiln_options_unref(f.options);
    if (program)
        inspect(&f, program, &error);
    fflush(stdout);
    clkiln_program_unref(program);
    clkiln_context_unref(context);
    return cli_finish(error);
}
