#include "graph/program.h"

#include "base/embedded.h"
#include "codegen/program.h"
#include "context/context.h"
#include "device/driver.h"
#include "skeleton/operands.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The path of the user's copy of an embedded file, or NULL. */
static char *find_override(kiln_call *call, const kiln_embedded_file *file)
{
    const char *folder = call->context->kernel_path;
    char *path = folder ? kiln_format("%s/%s", folder, strchr(file->name, '/') + 1) : NULL;
    struct stat info;
    if (folder && !path)
        kiln_raise_memory(&call->error);
    else if (path && stat(path, &info) == 0)
        return path;
    else if (path && (errno != ENOENT || stat(folder, &info) != 0))
        kiln_raise_errno(&call->error, "cannot look for edited kernels in %s", folder);
    free(path);
    return NULL;
}

/* Any source finds the embedded files, and reads only those that it includes. For a recording they are given as the
 * source's own, so that it holds them and does not depend on this version. The key is the same either way. */
clkiln_program_source *kiln_source_with_kernels(kiln_call *call, const clkiln_text *pieces, size_t count)
{
    kiln_buffer headers = {0}, paths = {0};
    for (const kiln_embedded_file *file = kiln_embedded_files; file->name; file++) {
        char *path = find_override(call, file);
        if (!path && !call->context->record_path)
            continue;
        clkiln_text text = {.name = file->name, .path = path};
        if (!path)
            text = (clkiln_text){.name = file->name, .text = (const char *)file->text, .size = file->size};
        kiln_buffer_add(&headers, &text, sizeof text);
        kiln_buffer_add(&paths, &path, sizeof path);
        if (paths.failed)
            free(path);
    }
    kiln_buffer_check(&headers, &call->error);
    kiln_buffer_check(&paths, &call->error);
    clkiln_program_source *source = clkiln_program_source_new_pieces(
        CLKILN_PROGRAM_SOURCE(.pieces = pieces, .piece_count = count, .headers = KILN_ITEMS(&headers, clkiln_text),
                              .header_count = KILN_ITEM_COUNT(&headers, clkiln_text)),
        &call->error);
    for (size_t i = 0; i < KILN_ITEM_COUNT(&paths, char *); i++)
        free(KILN_ITEMS(&paths, char *)[i]);
    kiln_buffer_free(&paths);
    kiln_buffer_free(&headers);
    return source;
}

clkiln_program_source *kiln_dispatch_program(kiln_call *call, const kiln_dispatch *dispatch)
{
    if (dispatch->formula && !kiln_check_terms(call, dispatch->formula))
        return NULL;
    const kiln_program_desc desc = {call->title, dispatch->kernel->file, dispatch->formula, call->is_gpu,
                                    call->has_doubles};
    kiln_program_text text;
    clkiln_error *trouble = NULL;
    if (kiln_program_text_write(&desc, &text, &trouble) != CLKILN_OK)
        kiln_call_raise(call, clkiln_error_status(trouble), "%s", clkiln_error_message(trouble));
    clkiln_program_source *source = kiln_source_with_kernels(call, text.pieces, KILN_COUNT(text.pieces));
    clkiln_error_free(trouble);
    kiln_program_text_free(&text);
    return source;
}

char *kiln_dispatch_options(kiln_call *call, const kiln_dispatch *dispatch)
{
    kiln_buffer text = {0};
    for (const kiln_define *define = dispatch->defines; define < dispatch->defines + dispatch->define_count; define++) {
        if (define->text)
            kiln_buffer_printf(&text, "-D %s=%s ", define->name, define->text);
        else
            kiln_buffer_printf(&text, "-D %s=%" PRId64 " ", define->name, define->value);
    }
    if (call->context->device->driver->fails_optimised)
        kiln_buffer_puts(&text, "-cl-opt-disable -D KILN_INLINE=static ");
    kiln_buffer_puts(&text, dispatch->formula && dispatch->formula->options ? dispatch->formula->options : "");
    kiln_buffer_check(&text, &call->error);
    return kiln_buffer_take(&text);
}
