#include "layer/input.h"

#include <stdio.h>
#include <stdlib.h>

#define SPACES " \t\n\r\f\v"

enum {
    MAX_TITLE_NAME = 60
};

void kiln_program_input_free(kiln_program_input *input)
{
    kiln_buffer_free(&input->bytes);
    kiln_buffer_free(&input->binaries);
}

kiln_bytes kiln_host_binary_for(const kiln_program_input *input, cl_device_id device)
{
    const kiln_host_binary *binaries = KILN_ITEMS(&input->binaries, kiln_host_binary);
    for (size_t i = 0; i < KILN_ITEM_COUNT(&input->binaries, kiln_host_binary); i++)
        if (binaries[i].device == device)
            return (kiln_bytes){input->bytes.data + binaries[i].offset, binaries[i].size};
    return (kiln_bytes){0};
}

static kiln_title title_of(const char *name, const char *suffix)
{
    kiln_title title;
    size_t length = kiln_identifier_length(name);
    snprintf(title.text, sizeof title.text, "%.*s%s", length < MAX_TITLE_NAME ? (int)length : MAX_TITLE_NAME, name,
             suffix);
    return title;
}

static kiln_title title_of_source(const char *text)
{
    for (const char *at = strstr(text, "kernel"); at; at = strstr(at, "kernel")) {
        size_t head = strcspn(at, ";{/");
        const char *name = memmem(at, head, "void", strlen("void"));
        at += head;
        if (!name)
            continue;
        name += strlen("void");
        name += strspn(name, SPACES);
        if (kiln_identifier_length(name) && *name != '_')
            return title_of(name, ".cl");
    }
    return title_of("program", ".cl");
}

kiln_title kiln_program_title(const kiln_program_input *input, cl_program built)
{
    if (input && input->kind == KILN_FROM_SOURCE)
        return title_of_source(kiln_buffer_text(&input->bytes));
    size_t size = 0;
    char *names = built && clGetProgramInfo(built, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size) == CL_SUCCESS
                      ? calloc(size + 1, 1)
                      : NULL;
    bool is_named =
        names && clGetProgramInfo(built, CL_PROGRAM_KERNEL_NAMES, size, names, NULL) == CL_SUCCESS && *names;
    kiln_title title = title_of(is_named ? names : "program", input && input->kind == KILN_FROM_BINARIES ? ".bin" : "");
    free(names);
    return title;
}

/* Quotes around a folder mean the same to every driver that takes them. Those in a macro's value do not. */
static bool quotes_a_value(const char *options)
{
    for (const char *at = options; *(at += strspn(at, SPACES));) {
        bool is_folder = strncmp(at, "-I", 2) == 0;
        at += is_folder ? 2 + strspn(at + 2, SPACES) : 0;
        const char *closing = is_folder && *at == '"' ? strchr(at + 1, '"') : NULL;
        at = closing ? closing + 1 : at + strcspn(at, SPACES "\"'\\");
        if (*at && !strchr(SPACES, *at))
            return true;
    }
    return false;
}

/* Drivers look in the working folder, some before the -I folders and some after them. clkiln does not look there. */
static bool is_in_working_folder(const kiln_edge *edge)
{
    struct stat here, found;
    if (stat(edge->spelling + 1, &here) != 0 || !S_ISREG(here.st_mode))
        return false;
    const char *path = edge->target ? edge->target->file->path : NULL;
    return !path || stat(path, &found) != 0 || found.st_dev != here.st_dev || found.st_ino != here.st_ino;
}

static clkiln_status check_headers(const kiln_unit *unit, clkiln_error **error)
{
    if (unit->uncacheable_reason)
        return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED, "%s", unit->uncacheable_reason);
    for (size_t i = 0; i < kiln_node_count(unit); i++) {
        const kiln_unit_file *node = kiln_node_at(unit, i);
        if (node->is_builtin)
            return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED, "it includes %s, of which clkiln has its own copy",
                             node->name);
        for (size_t j = 0; j < kiln_directive_count(node->file); j++)
            for (const kiln_edge *edge = &node->edges[j]; edge; edge = edge->next)
                if (edge->spelling && is_in_working_folder(edge))
                    return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED,
                                     "the working folder has a header %s, and drivers differ in when they look there",
                                     edge->spelling + 1);
    }
    return CLKILN_OK;
}

/* PyOpenCL ends a source with an unused constant that has a random name, because some drivers' caches overlook an
 * edited header. This cache does not. */
static kiln_bytes without_random_ending(kiln_bytes text)
{
    const char *line = memrchr(text.data, '\n', text.size);
    int length = 0;
    if (line)
        (void)sscanf(line, "\n__constant int pyopencl_defeat_cache_%*32[0-9a-f] = 0;%n", &length);
    return length && !line[length] ? (kiln_bytes){text.data, (size_t)(line - text.data)} : text;
}

static clkiln_status request_text(clkiln_context *context, const char *name, kiln_bytes text, const char *options,
                                  kiln_request *request, clkiln_error **error)
{
    const clkiln_text piece = {.name = name, .text = text.data, .size = text.size};
    clkiln_program_source *source =
        clkiln_program_source_new_pieces(CLKILN_PROGRAM_SOURCE(.pieces = &piece, .piece_count = 1), error);
    clkiln_status status = source ? kiln_request_make(context, source, options, request, error) : CLKILN_ERROR_INVALID;
    clkiln_program_source_unref(source);
    request->skips_types = true;
    return status == CLKILN_OK ? check_headers(request->unit, error) : status;
}

static clkiln_status request_binary(clkiln_context *context, kiln_bytes binary, const char *options,
                                    kiln_request *request, clkiln_error **error)
{
    const kiln_driver *driver = context->device->driver;
    if (!binary.size)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "it has no binary for this device");
    if (!driver->finish || (driver->is_finished && driver->is_finished(binary)))
        return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED, "its binary is as ready to launch as clkiln can make it");
    char comment[64];
    snprintf(comment, sizeof comment, "/* binary %s */", kiln_hash_to_name(kiln_hash_bytes(binary)).text);
    clkiln_status status =
        request_text(context, "a program's own binary", kiln_bytes_of(comment), options, request, error);
    request->binary = binary;
    return status;
}

clkiln_status kiln_host_request_make(clkiln_context *context, const kiln_program_input *input, const char *options,
                                     kiln_request *request, clkiln_error **error)
{
    *request = (kiln_request){0};
    if (input->bytes.failed || input->binaries.failed)
        return KILN_FAIL_MEMORY(error);
    if (input->kind == KILN_FROM_BINARIES)
        return request_binary(context, kiln_host_binary_for(input, context->device->id), options, request, error);
    if (quotes_a_value(options))
        return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED,
                         "its options have quotes or backslashes, which drivers read differently");
    return request_text(context, kiln_program_title(input, NULL).text,
                        without_random_ending(kiln_buffer_bytes(&input->bytes)), options, request, error);
}
