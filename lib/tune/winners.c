/* The key leaves out the driver's version, because a winner is nearly always still good after an upgrade. */
#include "tune/winners.h"

#include "base/file.h"
#include "program/record.h"
#include "tune/space.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_FILE_BYTES = 1 << 20
};

static void name_file(kiln_winners *winners)
{
    snprintf(winners->name, sizeof winners->name, "%s" KILN_WINNERS_SUFFIX, kiln_hash_to_name(winners->key).text);
}

kiln_winners kiln_winners_of(clkiln_context *context, const char *kernel, clkiln_program_source *source,
                             const char *options, clkiln_error **error)
{
    kiln_winners winners = {.context = context};
    kiln_request request = {0};
    if (kiln_unit_new(source, options, &request.unit, error) == CLKILN_OK) {
        kiln_buffer_printf(&request.identity, "kernel=%s\ndevice=%s\n", kernel, clkiln_device_name(context->device));
        kiln_entry entry = kiln_request_entry(&request);
        if (request.identity.failed || !kiln_entry_key(&entry, &winners.key))
            kiln_raise_memory(error);
        name_file(&winners);
    }
    kiln_request_free(&request);
    return winners;
}

kiln_winners kiln_winners_of_rig(clkiln_context *context, const clkiln_rig_desc *rig, clkiln_error **error)
{
    return kiln_winners_of(context, rig->kernel, rig->source, rig->space->options, error);
}

static bool is_same_grid(const size_t a[3], const size_t b[3])
{
    for (size_t axis = 0; axis < 3; axis++)
        if (a[axis] + !a[axis] != b[axis] + !b[axis])
            return false;
    return a[0] && b[0];
}

/* A grid that the caller gives is never changed. Without one, something else must show that the work is the same. */
static bool suits_grid(const kiln_winner *w, const kiln_launch_shape *shape, const size_t global[3])
{
    if (global)
        return is_same_grid(w->global, global) && (shape->arg_count || !kiln_has_over(&w->swept));
    if (kiln_has_over(shape))
        return true;
    return w->global[0] ? w->swept.arg_count && shape->arg_count : !kiln_has_over(&w->swept);
}

/* The first line that was swept on exactly this shape, or else the first that serves it. Gives where that line ends. */
static const char *find_in(const kiln_winners *winners, const kiln_buffer *file, const kiln_launch_shape *shape,
                           const size_t global[3], kiln_winner *found)
{
    for (int only_swept = 1; only_swept >= 0; only_swept--) {
        for (kiln_winner_reader reader = kiln_winners_open(file); kiln_winners_next(&reader, found);) {
            size_t passed = only_swept ? 0 : found->passed;
            if (winners->is_builtin
                    ? !found->global[0] && kiln_size_class(&found->swept) == kiln_size_class(shape)
                    : suits_grid(found, shape, global) && !(kiln_shape_difference(&found->swept, shape) & ~passed))
                return file->data + file->size - reader.rest.size;
        }
    }
    return NULL;
}

static clkiln_status read_file(kiln_winners *winners, size_t folder, kiln_buffer *file, clkiln_error **error)
{
    kiln_buffer_free(file);
    if (folder < winners->context->cache.folder_count)
        kiln_cache_read_file(&winners->context->cache, folder, winners->name, file);
    return kiln_buffer_check(file, error);
}

bool kiln_winners_find(kiln_winners *winners, const kiln_launch_shape *shape, const size_t global[3],
                       kiln_winner *found, clkiln_error **error)
{
    for (size_t folder = 0; folder < winners->context->cache.folder_count; folder++) {
        if (read_file(winners, folder, &winners->file, error) != CLKILN_OK)
            return false;
        if (find_in(winners, &winners->file, shape, global, found))
            return true;
    }
    return false;
}

/* A sweep with no .over and a winner of format 1 have only their grid in common. */
static const size_t *grid_of_rival(const kiln_winner *winner)
{
    return !kiln_has_over(&winner->swept) && winner->global[0] ? winner->global : NULL;
}

bool kiln_winners_find_rival(kiln_winners *winners, const kiln_winner *winner, kiln_winner *found, clkiln_error **error)
{
    return kiln_winners_find(winners, &winner->swept, NULL, found, error) ||
           (grid_of_rival(winner) && kiln_winners_find(winners, &winner->swept, winner->global, found, error));
}

static clkiln_status read_own_file(kiln_winners *winners, kiln_buffer *file, clkiln_error **error)
{
    const kiln_cache *cache = &winners->context->cache;
    if (!kiln_cache_writes(cache))
        return KILN_FAIL(error, CLKILN_ERROR_IO, "a winner cannot be stored, because %s",
                         cache->mode == CLKILN_CACHE_ON ? "there is no folder for the cache; give a binary path"
                                                        : "the cache is off or read-only");
    clkiln_status status = read_file(winners, 0, file, error);
    return status == CLKILN_OK ? kiln_winners_check_format(file, error) : status;
}

static clkiln_status write_own_file(kiln_winners *winners, const kiln_buffer *file, clkiln_error **error)
{
    clkiln_error *trouble = NULL;
    if (kiln_buffer_check(file, error) != CLKILN_OK)
        return CLKILN_ERROR_MEMORY;
    clkiln_status status =
        kiln_cache_write_file(&winners->context->cache, winners->name, kiln_buffer_bytes(file), &trouble);
    if (trouble)
        kiln_raise(error, status, "a winner cannot be stored: %s", clkiln_error_message(trouble));
    clkiln_error_free(trouble);
    return status;
}

/* Only writing the file shows that it can be written. */
clkiln_status kiln_winners_check_storable(clkiln_context *context, const clkiln_rig_desc *rig, clkiln_error **error)
{
    kiln_winners winners = kiln_winners_of_rig(context, rig, error);
    if (kiln_has_offset(rig))
        kiln_raise(error, CLKILN_ERROR_INVALID,
                   "a winner cannot be stored, because none serves a launch with an offset");
    if (*error || kiln_check_line_fits(rig, error) != CLKILN_OK)
        return kiln_stuck(error);
    int claim = kiln_cache_claim(&context->cache, winners.key, true);
    if (read_own_file(&winners, &winners.file, error) == CLKILN_OK &&
        write_own_file(&winners, &winners.file, error) == CLKILN_OK && !winners.file.size) {
        char *empty = kiln_format("%s/%s", context->cache.folders[0].path, winners.name);
        if (empty)
            unlink(empty);
        free(empty);
    }
    kiln_unlock(claim);
    kiln_buffer_free(&winners.file);
    return kiln_stuck(error);
}

/* The new line goes just before its rival's, so that it takes no shapes from an earlier line that it was not timed
 * against. If the rival served only one shape, the new line goes last, for the same reason. */
static void write_with_winner(const kiln_winners *winners, const kiln_buffer *old, const kiln_winner *winner,
                              unsigned failed, bool rival_is_wrong, kiln_buffer *file)
{
    kiln_winner line;
    const char *rival = find_in(winners, old, &winner->swept, NULL, &line);
    if (!rival && grid_of_rival(winner))
        rival = find_in(winners, old, &winner->swept, winner->global, &line);
    bool is_written = false;
    kiln_buffer_puts(file, KILN_WINNERS_HEAD);
    for (kiln_winner_reader reader = kiln_winners_open(old); kiln_winners_next(&reader, &line);) {
        bool is_rival = old->data + old->size - reader.rest.size == rival;
        if (kiln_winner_id(&line) == kiln_winner_id(winner) &&
            kiln_size_class(&line.swept) == kiln_size_class(&winner->swept))
            line.passed &= ~(size_t)failed;
        bool is_replaced = is_rival && (rival_is_wrong || winners->is_builtin || kiln_winner_covers(winner, &line));
        if (is_rival && (line.passed || !is_replaced || winners->is_builtin)) {
            kiln_winner_write(file, winner);
            is_written = true;
        }
        if (!is_replaced)
            kiln_winner_write(file, &line);
    }
    if (!is_written)
        kiln_winner_write(file, winner);
}

clkiln_status kiln_winners_store(kiln_winners *winners, const kiln_winner *winner, unsigned failed, bool rival_is_wrong,
                                 clkiln_error **error)
{
    kiln_buffer old = {0}, file = {0};
    clkiln_status status = read_own_file(winners, &old, error);
    if (status == CLKILN_OK) {
        write_with_winner(winners, &old, winner, failed, rival_is_wrong, &file);
        status = write_own_file(winners, &file, error);
    }
    kiln_buffer_free(&old);
    kiln_buffer_free(&file);
    return status;
}

/* Whether a file has a winner that covers this one, and with same_variant is the same variant. */
static bool is_covered_by(const kiln_buffer *file, const kiln_winner *winner, bool same_variant)
{
    kiln_winner line;
    for (kiln_winner_reader reader = kiln_winners_open(file); kiln_winners_next(&reader, &line);)
        if (kiln_winner_covers(&line, winner) && (!same_variant || kiln_winner_id(&line) == kiln_winner_id(winner)))
            return true;
    return false;
}

/* The lines of one file, and then those of another that they do not cover. */
static void merge(const kiln_buffer *first, const kiln_buffer *second, kiln_buffer *file)
{
    kiln_winner line;
    kiln_buffer_puts(file, KILN_WINNERS_HEAD);
    for (kiln_winner_reader reader = kiln_winners_open(first); kiln_winners_next(&reader, &line);)
        kiln_winner_write(file, &line);
    for (kiln_winner_reader reader = kiln_winners_open(second); kiln_winners_next(&reader, &line);)
        if (!is_covered_by(first, &line, false))
            kiln_winner_write(file, &line);
}

static clkiln_status add_to_recording(const void *winner, const kiln_buffer *old, kiln_buffer *rewritten,
                                      clkiln_error **error)
{
    kiln_buffer used = {0};
    kiln_buffer_puts(&used, KILN_WINNERS_HEAD);
    kiln_winner_write(&used, winner);
    clkiln_status status = used.failed ? KILN_FAIL_MEMORY(error) : kiln_winners_check_format(old, error);
    if (status == CLKILN_OK)
        merge(&used, old, rewritten);
    kiln_buffer_free(&used);
    return status == CLKILN_OK ? kiln_buffer_check(rewritten, error) : status;
}

void kiln_winners_record(const kiln_winners *winners, const kiln_winner *winner)
{
    kiln_record_winner(winners->context, winners->name, add_to_recording, winner);
}

static clkiln_status read_for_import(kiln_winners *winners, const char *path, clkiln_error **error)
{
    const char *name = kiln_base_name(path);
    if (!kiln_hash_from_name(name, &winners->key) || strcmp(name + 2 * sizeof winners->key, KILN_WINNERS_SUFFIX) != 0)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "%s is not named as a file of winners is, with its key of 32 hexadecimal digits", path);
    name_file(winners);
    if (!kiln_read_file(path, MAX_FILE_BYTES, &winners->file))
        return KILN_FAIL_ERRNO(error, "cannot read %s", path);
    kiln_winner line;
    kiln_winner_reader reader = kiln_winners_open(&winners->file);
    while (kiln_winners_next(&reader, &line))
        continue;
    if (!reader.format || reader.is_damaged)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "%s is damaged, or was written by a newer clkiln", path);
    return CLKILN_OK;
}

static clkiln_status check_imported(kiln_winners *winners, const char *path, clkiln_error **error)
{
    const kiln_cache *cache = &winners->context->cache;
    kiln_buffer file = {0};
    kiln_winner line;
    clkiln_status status = CLKILN_OK;
    for (kiln_winner_reader reader = kiln_winners_open(&winners->file);
         status == CLKILN_OK && kiln_winners_next(&reader, &line);) {
        bool is_there = false;
        for (size_t folder = 0; status == CLKILN_OK && !is_there && folder < cache->folder_count; folder++) {
            status = read_file(winners, folder, &file, error);
            is_there = is_covered_by(&file, &line, cache->shared);
        }
        if (status == CLKILN_OK && !is_there)
            status = KILN_FAIL(error, CLKILN_ERROR_NOT_FOUND, "the cache lacks a winner of %s", path);
    }
    kiln_buffer_free(&file);
    return status;
}

static clkiln_status import(kiln_winners *winners, clkiln_error **error)
{
    kiln_cache *cache = &winners->context->cache;
    kiln_buffer old = {0}, file = {0};
    int claim = kiln_cache_claim(cache, winners->key, true);
    clkiln_status status = read_own_file(winners, &old, error);
    if (status == CLKILN_OK) {
        merge(cache->shared ? &winners->file : &old, cache->shared ? &old : &winners->file, &file);
        status = write_own_file(winners, &file, error);
    }
    kiln_unlock(claim);
    kiln_buffer_free(&old);
    kiln_buffer_free(&file);
    return status;
}

clkiln_status clkiln_winners_import(clkiln_context *context, const char *path, bool check, clkiln_error **error)
{
    kiln_winners winners = {.context = context};
    clkiln_status status = KILN_ENTER(error, context && path, "a context and a path");
    if (status == CLKILN_OK)
        status = read_for_import(&winners, path, error);
    if (status == CLKILN_OK)
        status = check ? check_imported(&winners, path, error) : import(&winners, error);
    kiln_buffer_free(&winners.file);
    return status;
}
