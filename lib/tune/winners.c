/* Stored winners, in the format of docs/tuning.md. The key leaves out the driver's version, for a winner outlasts an
 * upgrade well enough. */
#include "base/file.h"
#include "memory/mat.h"
#include "program/build.h"
#include "tune/space.h"

#include <clkiln/tune.h>
#include <stdio.h>
#include <stdlib.h>

#define MAGIC "clkiln tuned "
#define HEAD MAGIC "1\n"

typedef struct winner {
    size_t size_class, shape[3], per_item[3], local[3], global[3];
} winner;

enum {
    NUMBERS = sizeof(winner) / sizeof(size_t)
};

typedef struct file_name {
    kiln_hash key;
    char text[64];
} file_name;

static clkiln_status name_file(clkiln_context *context, const char *kernel, clkiln_program_source *source,
                               const char *options, file_name *name, clkiln_error **error)
{
    kiln_request request = {0};
    clkiln_status status = kiln_unit_new(source, options, &request.unit, error);
    if (status == CLKILN_OK) {
        kiln_buffer_printf(&request.identity, "kernel=%s\ndevice=%s\n", kernel, clkiln_device_name(context->device));
        kiln_entry entry = kiln_request_entry(&request);
        if (request.identity.failed || !kiln_entry_key(&entry, &name->key))
            status = KILN_FAIL_MEMORY(error);
        else
            snprintf(name->text, sizeof name->text, "%s.tuned", kiln_hash_to_name(name->key).text);
    }
    kiln_request_free(&request);
    return status;
}

static winner winner_for(const clkiln_mat *mat)
{
    winner w = {.shape = {clkiln_mat_slices(mat), clkiln_mat_rows(mat), clkiln_mat_cols(mat)}};
    for (size_t pixels = w.shape[0] * w.shape[1] * w.shape[2]; pixels >= 4; pixels /= 4)
        w.size_class++;
    return w;
}

/* Leaves the options in *line. */
static bool read_line(kiln_bytes *line, winner *w)
{
    size_t numbers[NUMBERS];
    for (size_t i = 0; i < NUMBERS; i++) {
        kiln_bytes word;
        if (!kiln_bytes_split(line, ' ', &word) || !word.size || strspn(word.data, "0123456789") != word.size)
            return false;
        numbers[i] = strtoul(word.data, NULL, 10);
    }
    memcpy(w, numbers, sizeof *w);
    return true;
}

/* The lines of a file that is of this format and whole, or nothing. */
static kiln_bytes lines_of(const kiln_buffer *file)
{
    bool sound = kiln_bytes_start_with(kiln_buffer_bytes(file), HEAD) && file->data[file->size - 1] == '\n';
    return sound ? (kiln_bytes){file->data + strlen(HEAD), file->size - strlen(HEAD)} : kiln_bytes_of("");
}

static clkiln_status write_file(const kiln_buffer *old, const winner *w, const char *options, kiln_buffer *file,
                                clkiln_error **error)
{
    if (kiln_bytes_start_with(kiln_buffer_bytes(old), MAGIC) && !kiln_bytes_start_with(kiln_buffer_bytes(old), HEAD))
        return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED,
                         "this kernel's winners were stored by a newer clkiln, and are left as they are");
    if (strpbrk(options, "\n\r"))
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "a winner's options must be one line");
    kiln_buffer_puts(file, HEAD);
    for (kiln_bytes rest = lines_of(old), line; kiln_bytes_split(&rest, '\n', &line);) {
        winner other;
        if (read_line(&(kiln_bytes){line.data, line.size}, &other) && other.size_class != w->size_class)
            kiln_buffer_printf(file, "%.*s\n", KILN_SHOW(line));
    }
    size_t numbers[NUMBERS];
    memcpy(numbers, w, sizeof numbers);
    for (size_t i = 0; i < NUMBERS; i++)
        kiln_buffer_printf(file, "%zu ", numbers[i]);
    kiln_buffer_printf(file, "%s\n", options);
    return kiln_buffer_check(file, error);
}

static clkiln_status store(kiln_cache *cache, const file_name *name, const winner *w, const char *options,
                           clkiln_error **error)
{
    kiln_buffer old = {0}, file = {0};
    int claim = kiln_cache_claim(cache, name->key, true);
    kiln_cache_read_file(cache, 0, name->text, &old);
    clkiln_status status = kiln_buffer_check(&old, error);
    if (status == CLKILN_OK)
        status = write_file(&old, w, options, &file, error);
    if (status == CLKILN_OK)
        status = kiln_cache_write_file(cache, name->text, kiln_buffer_bytes(&file), error);
    kiln_unlock(claim);
    kiln_buffer_free(&old);
    kiln_buffer_free(&file);
    return status;
}

clkiln_status clkiln_winner_store(clkiln_context *context, const clkiln_rig_desc *rig, size_t variant,
                                  clkiln_error **error)
{
    clkiln_rig_desc ours;
    file_name name;
    clkiln_status status = kiln_stuck(error) ? kiln_stuck(error) : KILN_DESC_READ(&ours, rig, error);
    if (status == CLKILN_OK)
        status = KILN_ENTER(error, context && ours.source && ours.kernel && ours.space,
                            "a context, a source, a kernel's name and a space");
    if (status == CLKILN_OK && !kiln_cache_writes(&context->cache))
        return KILN_FAIL(error, CLKILN_ERROR_IO, "the winner is not stored, for no cache is written");
    if (status == CLKILN_OK)
        status = name_file(context, ours.kernel, ours.source, ours.space->options, &name, error);
    if (status != CLKILN_OK)
        return status;
    clkiln_error *trouble = NULL;
    clkiln_variant *best = clkiln_space_variant(ours.space, variant, &trouble);
    if (best) {
        winner w = winner_for(ours.over);
        memcpy(w.per_item, best->per_item, sizeof w.per_item);
        memcpy(w.local, best->local, sizeof w.local);
        memcpy(w.global, best->global, sizeof w.global);
        store(&context->cache, &name, &w, best->own_options, &trouble);
    }
    free(best);
    return kiln_forward(error, trouble);
}

/* Appends the winner's options, and replaces *w, which has the size to look for. */
static bool find(kiln_cache *cache, const file_name *name, winner *w, kiln_buffer *options)
{
    bool found = false;
    for (size_t folder = 0; !found && folder < cache->folder_count; folder++) {
        kiln_buffer file = {0};
        kiln_cache_read_file(cache, folder, name->text, &file);
        options->failed |= file.failed;
        for (kiln_bytes rest = lines_of(&file), line; !found && kiln_bytes_split(&rest, '\n', &line);) {
            winner stored;
            found = read_line(&line, &stored) && stored.size_class == w->size_class &&
                    (!stored.global[0] || memcmp(stored.shape, w->shape, sizeof w->shape) == 0);
            if (found) {
                *w = stored;
                kiln_buffer_printf(options, " %.*s", KILN_SHOW(line));
            }
        }
        kiln_buffer_free(&file);
    }
    return found;
}

char *clkiln_winner_options(clkiln_context *context, const char *name, clkiln_program_source *source,
                            const char *options, clkiln_launch_desc *launch, clkiln_error **error)
{
    file_name file;
    if (KILN_ENTER_CL(
            error, context && name && source && launch && launch->struct_size >= offsetof(clkiln_launch_desc, offset),
            "a context, a name, a source and a launch's descriptor") != CLKILN_OK ||
        name_file(context, name, source, options, &file, error) != CLKILN_OK)
        return NULL;
    winner w = winner_for(launch->over);
    kiln_buffer all = {0};
    kiln_buffer_puts(&all, options ? options : "");
    bool found = find(&context->cache, &file, &w, &all);
    if (kiln_buffer_check(&all, error) != CLKILN_OK || !found) {
        kiln_buffer_free(&all);
        return NULL;
    }
    memcpy(launch->per_item, w.per_item, sizeof w.per_item);
    memcpy(launch->local, w.local, sizeof w.local);
    memcpy(launch->global, w.global, sizeof w.global);
    launch->over = w.global[0] ? NULL : launch->over;
    return kiln_buffer_take(&all);
}

clkiln_kernel *clkiln_kernel_new_tuned(clkiln_context *context, const char *name, clkiln_program_source *source,
                                       const char *options, clkiln_launch_desc *launch, bool *is_tuned,
                                       clkiln_error **error)
{
    clkiln_error *trouble = NULL;
    char *tuned = kiln_stuck(error) ? NULL : clkiln_winner_options(context, name, source, options, launch, &trouble);
    clkiln_kernel *kernel = kiln_forward(error, trouble) == CLKILN_OK
                                ? clkiln_kernel_new(context, name, source, tuned ? tuned : options, error)
                                : NULL;
    if (is_tuned)
        *is_tuned = kernel && tuned;
    free(tuned);
    return kernel;
}
