#include "tune/space.h"

#include "worker/message.h"

#include <clkiln/options.h>
#include <stdlib.h>

/* One combination, while its expressions are evaluated. */
typedef struct point {
    const clkiln_space *space;
    size_t combination;
    clkiln_variant variant;
} point;

static size_t choice_in(const kiln_axis *axis, size_t combination)
{
    return combination / axis->stride % axis->count;
}

static bool find_define(const kiln_file *defines, kiln_bytes name, kiln_term *term)
{
    for (size_t i = 0; i < kiln_directive_count(defines); i++) {
        const kiln_directive *directive = kiln_directive_at(defines, i);
        if (directive->kind == KILN_DEFINE && kiln_bytes_are(name, kiln_word(defines, directive->name))) {
            const char *value = defines->text.data + directive->start + strlen("#define ") + name.size + 1;
            *term = kiln_term_of((kiln_bytes){value, strcspn(value, "\n")});
            return true;
        }
    }
    return false;
}

static bool look_up(const void *user, kiln_bytes name, kiln_term *term)
{
    static const char *const local_names[] = {"local_x", "local_y", "local_z"};
    const point *p = user;
    for (const kiln_axis *axis = p->space->axes; axis < p->space->axes + p->space->axis_count; axis++) {
        if (kiln_bytes_are(name, axis->name)) {
            *term = axis->choices[choice_in(axis, p->combination)].term;
            return true;
        }
    }
    for (size_t i = 0; i < KILN_COUNT(local_names); i++) {
        if (kiln_bytes_are(name, local_names[i])) {
            size_t size = p->variant.local[0] && !p->variant.local[i] ? 1 : p->variant.local[i];
            *term = (kiln_term){.is_number = true, .number = (int64_t)size};
            return true;
        }
    }
    return find_define(p->space->parsed.defines, name, term);
}

/* "64x4". */
static bool read_plain_sizes(const char *text, size_t sizes[3])
{
    size_t read[3] = {0};
    for (size_t axis = 0; axis < 3 && *text >= '1' && *text <= '9'; axis++) {
        char *end;
        read[axis] = strtoul(text, &end, 10);
        if (!*end)
            return memcpy(sizes, read, sizeof read);
        text = *end == 'x' ? end + 1 : "";
    }
    return false;
}

/* Sizes that are not positive are left as zeros, and *is_valid says so. */
static clkiln_status evaluate_sizes(const point *p, const char *text, size_t sizes[3], bool *is_valid,
                                    clkiln_error **error)
{
    const int64_t absent = INT64_MIN;
    int64_t values[3] = {absent, absent, absent};
    if (!text || read_plain_sizes(text, sizes))
        return CLKILN_OK;
    clkiln_status status = kiln_evaluate(text, look_up, p, values, 3, error);
    for (size_t axis = 0; axis < 3 && values[axis] != absent; axis++) {
        sizes[axis] = values[axis] > 0 ? (size_t)values[axis] : 0;
        *is_valid &= values[axis] > 0;
    }
    return status;
}

/* The work-group comes first, for the constraints may name it; the other sizes only if those are met. */
static clkiln_status evaluate(point *p, const char *const *constraints, size_t count, bool *met, clkiln_error **error)
{
    const clkiln_space *space = p->space;
    bool is_valid = true;
    for (const kiln_axis *axis = space->axes; axis < space->axes + space->axis_count; axis++)
        if (axis->is_local)
            memcpy(p->variant.local, axis->choices[choice_in(axis, p->combination)].local, sizeof p->variant.local);
    clkiln_status status = evaluate_sizes(p, space->local, p->variant.local, &is_valid, error);
    int64_t holds = 1;
    for (size_t i = 0; status == CLKILN_OK && holds && i < count; i++)
        status = kiln_evaluate(constraints[i] ? constraints[i] : "", look_up, p, &holds, 1, error);
    *met = holds != 0;
    if (status == CLKILN_OK && *met)
        status = evaluate_sizes(p, space->per_item, p->variant.per_item, &is_valid, error);
    if (status == CLKILN_OK && *met)
        status = evaluate_sizes(p, space->global, p->variant.global, &is_valid, error);
    if (status == CLKILN_OK && *met && !is_valid)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "for some values a launch size is not positive; rule those out with a constraint");
    return status;
}

/* NULL stays NULL. */
static const char *own_text(clkiln_space *space, const char *text, clkiln_error **error)
{
    char *copy = text ? kiln_arena_allocate(&space->arena, strlen(text) + 1) : NULL;
    if (text && !copy)
        kiln_raise_memory(error);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static clkiln_status add_choice(clkiln_options *options, const kiln_axis *axis, size_t choice, clkiln_error **error)
{
    const char *value = axis->choices[choice].term.text.data;
    if (axis->is_local)
        return CLKILN_OK;
    return axis->is_options ? clkiln_options_add(options, value, error)
                            : clkiln_options_define(options, axis->name, value, error);
}

static clkiln_status read_values(clkiln_space *space, kiln_axis *axis, const clkiln_axis *given, clkiln_error **error)
{
    clkiln_options *scratch = clkiln_options_new(error);
    for (size_t i = 0; !*error && i < axis->count; i++) {
        const char *value = own_text(space, given->values[i] ? given->values[i] : "", error);
        if (!value)
            break;
        axis->choices[i] = (kiln_choice){.term = kiln_term_of(kiln_bytes_of(value))};
        if (axis->is_local && strcmp(value, "auto") != 0 && !read_plain_sizes(value, axis->choices[i].local))
            kiln_raise(error, CLKILN_ERROR_INVALID, "'%.60s' is not a work-group such as 64x4, or auto", value);
        add_choice(scratch, axis, i, error);
    }
    clkiln_options_unref(scratch);
    return kiln_stuck(error);
}

static clkiln_status add_axis(clkiln_space *space, const clkiln_axis *given, size_t *combinations, clkiln_error **error)
{
    if (!given->name || !given->values || !given->value_count)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "each axis needs a name and at least one value");
    for (size_t i = 0; i < space->axis_count; i++)
        if (strcmp(space->axes[i].name, given->name) == 0)
            return KILN_FAIL(error, CLKILN_ERROR_INVALID, "%s is varied twice; list all its values at once",
                             given->name);
    if (given->value_count > CLKILN_MAX_COMBINATIONS / *combinations)
        return KILN_FAIL(error, CLKILN_ERROR_LIMIT, "with %s, the axes multiply to more than %zu combinations",
                         given->name, CLKILN_MAX_COMBINATIONS);
    *combinations *= given->value_count;
    kiln_axis axis = {.name = own_text(space, given->name, error),
                      .choices = kiln_arena_allocate(&space->arena, given->value_count * sizeof(kiln_choice)),
                      .count = given->value_count,
                      .stride = 1,
                      .is_local = strcmp(given->name, "local") == 0,
                      .is_options = strcmp(given->name, "options") == 0};
    if (!axis.name || !axis.choices)
        return KILN_FAIL_MEMORY(error);
    if (axis.is_local && space->local)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "the work-group is both an axis and given; keep one");
    for (size_t i = 0; i < space->axis_count; i++)
        space->axes[i].stride *= axis.count;
    space->axes[space->axis_count] = axis;
    return read_values(space, &space->axes[space->axis_count++], given, error);
}

/* If `known` has data, it holds the combinations that meet the constraints. error must not be NULL. */
static clkiln_status fill(clkiln_space *space, const clkiln_space_desc *desc, kiln_bytes known, clkiln_error **error)
{
    if (desc->axis_count > CLKILN_MAX_AXES)
        return KILN_FAIL(error, CLKILN_ERROR_LIMIT, "a space has at most %d axes", CLKILN_MAX_AXES);
    if (desc->global && desc->per_item)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "a space has .per_item or .global, not both");
    space->options = own_text(space, desc->options ? desc->options : "", error);
    space->per_item = own_text(space, desc->per_item, error);
    space->local = own_text(space, desc->local, error);
    space->global = own_text(space, desc->global, error);
    size_t combinations = 1;
    clkiln_status status = *error ? kiln_stuck(error) : kiln_options_parse(space->options, &space->parsed, error);
    for (size_t i = 0; status == CLKILN_OK && i < desc->axis_count; i++)
        status = add_axis(space, &desc->axes[i], &combinations, error);
    if (known.data)
        kiln_buffer_add(&space->combinations, known.data, known.size);
    for (uint32_t combination = 0; !known.data && status == CLKILN_OK && combination < combinations; combination++) {
        bool met = false;
        status = evaluate(&(point){.space = space, .combination = combination}, desc->constraints,
                          desc->constraint_count, &met, error);
        if (met)
            kiln_buffer_add(&space->combinations, &combination, sizeof combination);
    }
    if (status == CLKILN_OK)
        status = kiln_buffer_check(&space->combinations, error);
    if (status == CLKILN_OK && !space->combinations.size)
        return KILN_FAIL(error, CLKILN_ERROR_INVALID, "no combination meets the constraints");
    return status;
}

static clkiln_space *new_space(const clkiln_space_desc *desc, kiln_bytes known, clkiln_error **error)
{
    clkiln_space *space = calloc(1, sizeof *space);
    if (!space) {
        kiln_raise_memory(error);
        return NULL;
    }
    atomic_init(&space->refs, 1);
    clkiln_error *trouble = NULL;
    fill(space, desc, known, &trouble);
    if (kiln_forward(error, trouble) == CLKILN_OK)
        return space;
    clkiln_space_unref(space);
    return NULL;
}

clkiln_space *clkiln_space_new_sized(const clkiln_space_desc *desc, size_t axis_size, clkiln_error **error)
{
    clkiln_space_desc ours;
    void *axes = NULL;
    clkiln_space *space = NULL;
    if (!kiln_stuck(error) && KILN_DESC_READ(&ours, desc, error) == CLKILN_OK &&
        KILN_ENTER(error, (ours.axes || !ours.axis_count) && (ours.constraints || !ours.constraint_count),
                   "as many axes and constraints as it counts") == CLKILN_OK &&
        KILN_ARRAY_READ(&ours.axes, ours.axis_count, axis_size, &axes, error) == CLKILN_OK)
        space = new_space(&ours, (kiln_bytes){0}, error);
    free(axes);
    return space;
}

void kiln_put_space(kiln_buffer *out, const clkiln_space *space)
{
    const char *const texts[] = {space->options, space->per_item, space->local, space->global};
    for (size_t i = 0; i < KILN_COUNT(texts); i++)
        kiln_put_string(out, texts[i]);
    kiln_put_number(out, space->axis_count);
    for (const kiln_axis *axis = space->axes; axis < space->axes + space->axis_count; axis++) {
        kiln_put_string(out, axis->name);
        kiln_put_number(out, axis->count);
        for (size_t i = 0; i < axis->count; i++)
            kiln_put_text(out, axis->choices[i].term.text);
    }
    kiln_put_text(out, kiln_buffer_bytes(&space->combinations));
}

clkiln_space *kiln_get_space(kiln_reader *in, clkiln_error **error)
{
    clkiln_axis axes[CLKILN_MAX_AXES] = {{0}};
    kiln_buffer values[CLKILN_MAX_AXES] = {{0}};
    clkiln_space_desc desc = {.axes = axes};
    const char **texts[] = {&desc.options, &desc.per_item, &desc.local, &desc.global};
    for (size_t i = 0; i < KILN_COUNT(texts); i++)
        *texts[i] = kiln_get_string(in);
    desc.axis_count = kiln_get_number(in);
    bool has_failed = false;
    for (size_t axis = 0; axis < desc.axis_count && axis < CLKILN_MAX_AXES; axis++) {
        axes[axis].name = kiln_get_string(in);
        axes[axis].value_count = kiln_get_number(in);
        for (size_t i = 0; i < axes[axis].value_count; i++)
            kiln_buffer_add(&values[axis], &(const char *){kiln_get_text(in).data}, sizeof(char *));
        axes[axis].values = KILN_ITEMS(&values[axis], const char *);
        has_failed |= kiln_buffer_check(&values[axis], error) != CLKILN_OK;
    }
    clkiln_space *space = has_failed ? NULL : new_space(&desc, kiln_get_text(in), error);
    for (size_t axis = 0; axis < CLKILN_MAX_AXES; axis++)
        kiln_buffer_free(&values[axis]);
    return space;
}

clkiln_space *clkiln_space_ref(clkiln_space *space)
{
    if (space)
        kiln_ref(&space->refs);
    return space;
}

void clkiln_space_unref(clkiln_space *space)
{
    if (!space || !kiln_unref(&space->refs))
        return;
    kiln_arena_release(&space->arena);
    kiln_buffer_free(&space->combinations);
    kiln_options_free(&space->parsed);
    free(space);
}

size_t clkiln_space_count(const clkiln_space *space)
{
    return space ? KILN_ITEM_COUNT(&space->combinations, uint32_t) : 0;
}

size_t clkiln_space_choice(const clkiln_space *space, size_t variant, size_t axis)
{
    bool exists = variant < clkiln_space_count(space) && axis < space->axis_count;
    return exists ? choice_in(&space->axes[axis], KILN_ITEMS(&space->combinations, uint32_t)[variant]) : 0;
}

size_t kiln_space_build(const clkiln_space *space, size_t variant)
{
    size_t build = 0;
    for (size_t axis = 0; axis < space->axis_count; axis++)
        if (!space->axes[axis].is_local)
            build = build * space->axes[axis].count + clkiln_space_choice(space, variant, axis);
    return build;
}

clkiln_variant *clkiln_space_variant(const clkiln_space *space, size_t variant, clkiln_error **error)
{
    if (KILN_ENTER(error, variant < clkiln_space_count(space), "a space and one of its variants") != CLKILN_OK)
        return NULL;
    clkiln_error *trouble = NULL;
    point p = {space,
               KILN_ITEMS(&space->combinations, uint32_t)[variant],
               {.struct_size = sizeof p.variant, .build = kiln_space_build(space, variant)}};
    evaluate(&p, NULL, 0, &(bool){false}, &trouble);
    clkiln_options *options = clkiln_options_new(&trouble);
    for (size_t axis = 0; axis < space->axis_count; axis++)
        add_choice(options, &space->axes[axis], clkiln_space_choice(space, variant, axis), &trouble);
    char *all = trouble ? NULL : kiln_format("%s %s", space->options, clkiln_options_text(options));
    p.variant.options = all;
    p.variant.own_options = clkiln_options_text(options);
    static const size_t texts[] = {offsetof(clkiln_variant, options), offsetof(clkiln_variant, own_options)};
    clkiln_variant *packed = all ? kiln_pack(&p.variant, sizeof p.variant, texts, KILN_COUNT(texts)) : NULL;
    if (!packed)
        kiln_raise_memory(&trouble);
    free(all);
    clkiln_options_unref(options);
    kiln_forward(error, trouble);
    return packed;
}
