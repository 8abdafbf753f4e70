#include "kernel/findings.h"

#include "memory/mat.h"
#include "memory/set-bytes.h"

#include <clkiln/arg.h>
#include <stdlib.h>

#define EACH_ARG(arg, args) \
    for (const kiln_checked_arg *(arg) = (args)->items; (arg) < (args)->items + (args)->count; (arg)++)
#define NOWHERE SIZE_MAX

static bool is_write_only(const kiln_checked_arg *arg)
{
    return arg->is_output && (arg->flags & CLKILN_WRITE_ONLY);
}

/* Masks only those bytes of a stretch of the argument's shadow that nobody has set. */
static void keep_set_bytes(const kiln_checked_arg *arg, size_t at, size_t size)
{
    const unsigned char *flags = kiln_set_flags(arg->mat->storage);
    unsigned char *mask = arg->snapshot->mask + at;
    flags = flags ? flags + (at - arg->buffer->copy.root_offset) : NULL;
    if (!flags || !memchr(flags, 0, size))
        memset(mask, 0, size);
    else
        for (size_t i = 0; i < size; i++)
            mask[i] = flags[i] ? 0 : 0xFF;
}

void kiln_choose_inverted_bytes(const kiln_checked_args *args)
{
    /* A kernel may read around a view that it reads, as a filter does. */
    EACH_ARG(arg, args)
        if (!is_write_only(arg) || (arg->flags & CLKILN_IGNORE_OFFSET))
            keep_set_bytes(arg, arg->buffer->copy.root_offset, arg->buffer->copy.size);
    EACH_ARG(arg, args)
        for (size_t row = 0; is_write_only(arg) && row < kiln_row_count(&arg->layout); row++)
            memset(arg->snapshot->mask + kiln_row_offset(&arg->layout, row), 0xFF, kiln_row_bytes(&arg->layout));
    EACH_ARG(arg, args)
        for (size_t row = 0; !is_write_only(arg) && row < kiln_row_count(&arg->layout); row++)
            keep_set_bytes(arg, kiln_row_offset(&arg->layout, row), kiln_row_bytes(&arg->layout));
}

static void put_parameter(kiln_buffer *text, const kiln_checked_args *args, const kiln_checked_arg *arg)
{
    kiln_param_cite(text, args->signature, arg->param);
}

static bool is_indexed(const kiln_checked_arg *arg)
{
    return arg->is_pointer_only && kiln_row_count(&arg->layout) == 1;
}

static void put_position(kiln_buffer *text, const kiln_checked_arg *arg, size_t byte)
{
    const kiln_layout *layout = &arg->layout;
    if (!is_indexed(arg))
        kiln_put_position(text, layout, byte);
    if (arg->is_pointer_only && kiln_is_contiguous(layout))
        kiln_buffer_printf(text, is_indexed(arg) ? "index %td" : " (index %td)", kiln_index_at(layout, byte));
}

/* How far a byte lies from the stretch between an argument's first pixel and its last. */
static size_t distance_to(const kiln_checked_arg *arg, size_t byte)
{
    size_t start = arg->layout.offset, end = start + arg->layout.span;
    return byte < start ? start - byte : byte >= end ? byte - end + 1 : 0;
}

/* The argument through which a byte was most likely reached: the nearest output, or else the nearest input. */
static const kiln_checked_arg *nearest_arg(const kiln_checked_args *args, const kiln_snapshot *snapshot, size_t byte)
{
    const kiln_checked_arg *best = NULL;
    EACH_ARG(arg, args)
        if (arg->snapshot == snapshot &&
            (!best ||
             (arg->is_output != best->is_output ? arg->is_output : distance_to(arg, byte) < distance_to(best, byte))))
            best = arg;
    return best;
}

static void describe_outside(kiln_buffer *text, const kiln_checked_args *args, const kiln_checked_arg *arg, size_t byte)
{
    const kiln_layout *layout = &arg->layout;
    kiln_buffer_puts(text, "outside ");
    put_parameter(text, args, arg);
    kiln_buffer_puts(text, ", first at ");
    put_position(text, arg, byte);
    kiln_buffer_printf(text, ", which is %s of ",
                       byte < layout->offset        ? "before the start"
                       : distance_to(arg, byte) > 0 ? "past the end"
                                                    : "between the rows");
    if (is_indexed(arg))
        kiln_buffer_printf(text, "its %zu element%s", layout->cols, layout->cols == 1 ? "" : "s");
    else
        kiln_buffer_printf(text, "the %s matrix", kiln_layout_name(layout).text);
}

static void describe_stray(kiln_buffer *text, const kiln_checked_args *args, const kiln_snapshot *snapshot, size_t byte)
{
    const kiln_checked_arg *nearest = nearest_arg(args, snapshot, byte);
    kiln_buffer_printf(text, "kernel %s wrote ", args->signature->name);
    EACH_ARG(input, args) {
        if (input->snapshot == snapshot && kiln_rest_of_row(&input->layout, byte)) {
            kiln_buffer_puts(text, "to ");
            put_parameter(text, args, input);
            kiln_buffer_puts(text, ", which is an input, first at ");
            put_position(text, input, byte);
            if (!nearest->is_output)
                return;
            kiln_buffer_puts(text, ". That shares its buffer with an output, so the kernel may have written ");
            break;
        }
    }
    describe_outside(text, args, nearest, byte);
}

bool kiln_find_stray_write(const kiln_checked_args *args, const kiln_snapshot *s, kiln_buffer *message)
{
    kiln_buffer outputs = {0};
    EACH_ARG(arg, args)
        if (arg->snapshot == s && arg->is_output)
            kiln_buffer_add(&outputs, &arg->layout, sizeof arg->layout);
    const kiln_layout *layouts = KILN_ITEMS(&outputs, kiln_layout);
    size_t count = KILN_ITEM_COUNT(&outputs, kiln_layout);
    size_t first = kiln_first_stray(s->before, s->after, s->size, layouts, count);
    size_t other = s->inverted ? kiln_first_stray(s->before, s->inverted, s->size, layouts, count) : first;
    first = other < first ? other : first;
    message->failed |= outputs.failed;
    if (first < s->size)
        describe_stray(message, args, s, first);
    kiln_buffer_free(&outputs);
    return first < s->size;
}

/* A struct counts as one value, since nothing need write its padding. */
static size_t value_size(const kiln_layout *layout)
{
    return layout->type ? layout->pixel_size / clkiln_type_channels(layout->type) : layout->pixel_size;
}

static inline bool is_written(const kiln_snapshot *s, size_t at, size_t size)
{
    for (size_t end = at + size; at < end; at++)
        if (s->after[at] != s->before[at] || s->inverted[at] != s->before[at])
            return true;
    return false;
}

static inline bool is_unwritten(const kiln_snapshot *s, size_t at, size_t size)
{
    return s->mask[at] && !is_written(s, at, size);
}

static inline bool differs_between_runs(const kiln_snapshot *s, size_t at, size_t size)
{
    for (size_t i = at; i < at + size; i++)
        if (s->after[i] != (s->inverted[i] ^ s->mask[i]) && is_written(s, i, 1))
            return true;
    return false;
}

/* Counts the values that pass a test, and tells where the first is. */
static inline size_t count_values(const kiln_checked_arg *arg, bool (*test)(const kiln_snapshot *, size_t, size_t),
                                  size_t *first)
{
    const kiln_layout *layout = &arg->layout;
    const kiln_snapshot s = *arg->snapshot;
    size_t size = value_size(layout), count = 0;
    for (size_t row = 0; row < kiln_row_count(layout); row++)
        for (size_t at = kiln_row_offset(layout, row), end = at + kiln_row_bytes(layout); at < end; at += size)
            if (test(&s, at, size) && !count++)
                *first = at;
    return count;
}

static void put_count(kiln_buffer *text, const kiln_checked_args *args, const kiln_checked_arg *arg, size_t count)
{
    kiln_buffer_printf(text, "%zu of the %zu values of ", count,
                       kiln_pixel_bytes(&arg->layout) / value_size(&arg->layout));
    put_parameter(text, args, arg);
}

bool kiln_find_unwritten(const kiln_checked_args *args, const kiln_checked_arg *output, kiln_buffer *message)
{
    size_t first = 0, count = count_values(output, is_unwritten, &first);
    if (!count)
        return false;
    kiln_buffer_printf(message, "kernel %s left ", args->signature->name);
    put_count(message, args, output, count);
    kiln_buffer_puts(message, " unwritten, first at ");
    put_position(message, output, first);
    return true;
}

static size_t first_masked(const kiln_checked_arg *arg)
{
    const unsigned char *mask = arg->snapshot->mask;
    for (size_t row = 0; row < kiln_row_count(&arg->layout); row++) {
        const unsigned char *found =
            memchr(mask + kiln_row_offset(&arg->layout, row), 0xFF, kiln_row_bytes(&arg->layout));
        if (found)
            return (size_t)(found - mask);
    }
    return NOWHERE;
}

/* The runs do not tell which of the inverted bytes was read, so this names what the kernel could have read. */
static void suggest_source(kiln_buffer *text, const kiln_checked_args *args)
{
    EACH_ARG(arg, args) {
        size_t first = arg->is_output ? NOWHERE : first_masked(arg);
        if (first != NOWHERE) {
            kiln_buffer_puts(text, ". The input in ");
            put_parameter(text, args, arg);
            kiln_buffer_puts(text, " has not been set, first at ");
            put_position(text, arg, first);
            return;
        }
    }
    kiln_buffer_puts(text, ". The kernel may read outside an argument, or read an output before it has written it");
}

bool kiln_find_unset_source(const kiln_checked_args *args, kiln_buffer *message)
{
    EACH_ARG(arg, args) {
        size_t first = 0, count = arg->is_output ? count_values(arg, differs_between_runs, &first) : 0;
        if (count) {
            kiln_buffer_printf(message,
                               "kernel %s gave results that depend on memory that nobody set: ", args->signature->name);
            put_count(message, args, arg, count);
            kiln_buffer_puts(message, ", first at ");
            put_position(message, arg, first);
            suggest_source(message, args);
            return true;
        }
    }
    return false;
}

bool kiln_has_changed(const kiln_checked_arg *output)
{
    const kiln_snapshot *s = output->snapshot;
    for (size_t row = 0; row < kiln_row_count(&output->layout); row++) {
        size_t at = kiln_row_offset(&output->layout, row);
        if (memcmp(s->before + at, s->after + at, kiln_row_bytes(&output->layout)) != 0)
            return true;
    }
    return false;
}

void kiln_mark_written(const kiln_checked_arg *output)
{
    const kiln_snapshot s = *output->snapshot;
    const kiln_layout *layout = &output->layout;
    unsigned char *flags = s.inverted ? kiln_set_flags(output->mat->storage) : NULL;
    size_t size = value_size(layout), start = output->buffer->copy.root_offset, first = 0;
    if (!flags || !count_values(output, is_unwritten, &first)) {
        kiln_mark_set(output->mat->storage, &output->mat->layout);
        return;
    }
    for (size_t row = 0; row < kiln_row_count(layout); row++)
        for (size_t at = kiln_row_offset(layout, row), end = at + kiln_row_bytes(layout); at < end; at += size)
            if (is_written(&s, at, size))
                memset(flags + (at - start), 1, size);
}
