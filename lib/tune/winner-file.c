#include "tune/winner-file.h"

#include "tune/space.h"

#include <stdlib.h>
#include <xxhash.h>

#define MAGIC "clkiln tuned "

static const char *const heads[] = {MAGIC "1\n", KILN_WINNERS_HEAD};

static int format_of(const kiln_buffer *file)
{
    for (size_t i = 0; i < KILN_COUNT(heads); i++)
        if (kiln_bytes_start_with(kiln_buffer_bytes(file), heads[i]))
            return (int)i + 1;
    return 0;
}

kiln_winner_reader kiln_winners_open(const kiln_buffer *file)
{
    int format = format_of(file);
    if (!format || file->data[file->size - 1] != '\n')
        return (kiln_winner_reader){.rest = kiln_bytes_of("")};
    size_t head = strlen(heads[format - 1]);
    return (kiln_winner_reader){.format = format, .rest = {file->data + head, file->size - head}};
}

clkiln_status kiln_winners_check_format(const kiln_buffer *file, clkiln_error **error)
{
    if (kiln_bytes_start_with(kiln_buffer_bytes(file), MAGIC) && !format_of(file))
        return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED,
                         "this kernel's winners were stored by a newer clkiln, and are left as they are");
    return kiln_buffer_check(file, error);
}

_Static_assert(sizeof(kiln_arg_shape) == 7 * sizeof(size_t) && offsetof(kiln_winner, swept.args) == 18 * sizeof(size_t),
               "the fields of these structs are the format");

/* Reads the numbers that fill so many bytes. */
static bool read_numbers(kiln_bytes *line, void *numbers, size_t size)
{
    for (size_t i = 0; i < size / sizeof(size_t); i++) {
        kiln_bytes word;
        if (!kiln_bytes_split(line, ' ', &word) || !word.size || strspn(word.data, "0123456789") != word.size)
            return false;
        ((size_t *)numbers)[i] = strtoul(word.data, NULL, 10);
    }
    return true;
}

static bool read_format_1(kiln_bytes *line, kiln_winner *w)
{
    size_t size_class;
    w->passed = w->swept.arg_count = 0;
    w->swept.over = (kiln_arg_shape){0};
    return read_numbers(line, &size_class, sizeof size_class) &&
           read_numbers(line, w->swept.over.sides, sizeof w->swept.over.sides) &&
           read_numbers(line, w->per_item, sizeof w->per_item) && read_numbers(line, w->local, sizeof w->local) &&
           read_numbers(line, w->global, sizeof w->global);
}

static bool read_format_2(kiln_bytes *line, kiln_winner *w)
{
    return read_numbers(line, w, offsetof(kiln_winner, swept.args)) && w->passed <= KILN_ALL_SHAPES &&
           w->swept.arg_count <= KILN_MAX_SHAPE_ARGS &&
           read_numbers(line, w->swept.args, w->swept.arg_count * sizeof *w->swept.args);
}

bool kiln_winners_next(kiln_winner_reader *reader, kiln_winner *winner)
{
    for (kiln_bytes line; kiln_bytes_split(&reader->rest, '\n', &line); reader->is_damaged = true) {
        if (reader->format == 1 ? read_format_1(&line, winner) : read_format_2(&line, winner)) {
            winner->options = line.size ? line : kiln_bytes_of("");
            return true;
        }
    }
    return false;
}

void kiln_winner_write(kiln_buffer *file, const kiln_winner *winner)
{
    const void *end = winner->swept.args + winner->swept.arg_count;
    for (const size_t *number = (const void *)winner; number != end; number++)
        kiln_buffer_printf(file, "%zu ", *number);
    kiln_buffer_printf(file, "%.*s\n", KILN_SHOW(winner->options));
}

clkiln_status kiln_check_line_fits(const clkiln_rig_desc *harness, clkiln_error **error)
{
    if (harness->arg_count > KILN_MAX_SHAPE_ARGS)
        return KILN_FAIL(error, CLKILN_ERROR_LIMIT,
                         "a winner cannot be stored for a kernel with more than %d arguments", KILN_MAX_SHAPE_ARGS);
    for (const kiln_axis *axis = harness->space->axes; axis < harness->space->axes + harness->space->axis_count; axis++)
        for (size_t i = 0; i < axis->count; i++)
            if (strpbrk(axis->choices[i].term.text.data, "\n\r"))
                return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                                 "a winner cannot be stored, because a value of %s has more than one line", axis->name);
    return CLKILN_OK;
}

void kiln_winner_of_variant(const clkiln_variant *variant, kiln_winner *winner)
{
    winner->passed = 0;
    memcpy(winner->per_item, variant->per_item, sizeof winner->per_item);
    memcpy(winner->local, variant->local, sizeof winner->local);
    memcpy(winner->global, variant->global, sizeof winner->global);
    winner->options = kiln_bytes_of(variant->own_options);
}

uint64_t kiln_winner_id(const kiln_winner *winner)
{
    uint64_t id = XXH3_64bits(winner->options.data, winner->options.size);
    id = XXH3_64bits_withSeed(winner->per_item, sizeof winner->per_item, id);
    id = XXH3_64bits_withSeed(winner->local, sizeof winner->local, id);
    return XXH3_64bits_withSeed(winner->global, sizeof winner->global, id) | 1;
}

bool kiln_winner_covers(const kiln_winner *winner, const kiln_winner *older)
{
    return !(older->passed & ~winner->passed) && kiln_has_over(&winner->swept) == kiln_has_over(&older->swept) &&
           (kiln_has_over(&older->swept) || older->swept.arg_count ||
            memcmp(winner->global, older->global, sizeof older->global) == 0) &&
           !(kiln_shape_difference(&winner->swept, &older->swept) & ~winner->passed);
}
