#include "precompile/replay.h"

#include "base/scalar.h"
#include "manifest/manifest.h"
#include "precompile/primitive.h"

#include <stdlib.h>

enum {
    MAX_VIEW_DEPTH = 16
};

void *kiln_replay_allocate(kiln_replay *r, size_t count, size_t size)
{
    clkiln_error **error = r->at_matrices->error;
    void *memory = *error ? NULL : kiln_allocated(kiln_arena_allocate(&r->arena, count * size + 1), error);
    return memory ? memset(memory, 0, count * size) : NULL;
}

/* Takes over the matrix. */
static clkiln_mat *add_matrix(kiln_replay *r, const char *name, clkiln_mat *mat)
{
    size_t index = KILN_ITEM_COUNT(&r->mats, clkiln_mat *);
    kiln_buffer_add(&r->mats, &mat, sizeof(clkiln_mat *));
    if (r->mats.failed)
        clkiln_mat_unref(mat);
    if (r->mats.failed || json_object_set_new(r->indexes, name, json_integer((json_int_t)index)) != 0)
        kiln_raise_memory(r->at_matrices->error);
    return r->mats.failed ? NULL : mat;
}

/* "u8c3", "480x640 u8c3" or "5x480x640 u8c3". */
static void read_short_form(const kiln_location *at, const char *text, clkiln_mat_desc *desc)
{
    size_t sizes[3], count = 0;
    const char *rest = text;
    for (bool has_more = *rest >= '0' && *rest <= '9'; has_more;) {
        char *end;
        sizes[count++] = strtoull(rest, &end, 10);
        has_more = *end == 'x' && count < KILN_COUNT(sizes);
        if (end == rest || (!has_more && (*end != ' ' || count < 2))) {
            kiln_refuse(at, "must be a type, or a shape and a type as in \"480x640 u8c3\", not \"%s\"", text);
            return;
        }
        rest = end + 1;
    }
    if (count)
        desc->slices = count == 3 ? sizes[0] : 0, desc->rows = sizes[count - 2], desc->cols = sizes[count - 1];
    clkiln_error *trouble = NULL;
    desc->type = clkiln_type_parse(rest, &trouble);
    kiln_relay(at, trouble);
}

static void read_long_form(const kiln_location *at, json_t *entry, clkiln_mat_desc *desc)
{
    if (!kiln_check_keys(at, entry, "is, step, slice_step, intermediate, view_of, offset, at, in_parent"))
        return;
    const char *text = kiln_read_text(at, entry, "is");
    if (text)
        read_short_form(KILN_AT_KEY(at, "is"), text, desc);
    else
        kiln_refuse(at, "needs \"is\", such as \"480x640 u8c3\"");
    desc->step = kiln_read_size(at, entry, "step");
    desc->slice_step = kiln_read_size(at, entry, "slice_step");
    desc->offset = kiln_read_size(at, entry, "offset");
}

static clkiln_mat *make_view(const kiln_location *at, json_t *entry, clkiln_mat *parent, const clkiln_mat_desc *desc)
{
    json_t *corner = json_object_get(entry, "at");
    json_int_t x = 0, y = 0;
    bool in_parent;
    kiln_read_flag(at, entry, "in_parent", &in_parent);
    if (corner && (json_unpack(corner, "[II!]", &x, &y) != 0 || x < 0 || y < 0))
        kiln_refuse(KILN_AT_KEY(at, "at"), "must be [X, Y]");
    if (corner ? desc->step || desc->slice_step || desc->offset : in_parent)
        kiln_refuse(at, "is either a rectangle, with \"at\" and perhaps \"in_parent\", or has steps and an offset");
    if (parent && corner && clkiln_mat_type(parent) != desc->type)
        kiln_refuse(at, "is a rectangle of a %s matrix, and must have that type",
                    clkiln_type_name(clkiln_mat_type(parent)));
    if (!parent || *at->error)
        return NULL;
    clkiln_error *trouble = NULL;
    clkiln_mat *view = !corner ? clkiln_mat_reshape(parent, desc, &trouble)
                               : (in_parent ? clkiln_mat_view_in_parent : clkiln_mat_view)(
                                     parent, (size_t)x, (size_t)y, desc->cols, desc->rows, &trouble);
    kiln_relay(at, trouble);
    return view;
}

static clkiln_mat *find_matrix(kiln_replay *r, const kiln_location *at, const char *name, int depth);

static clkiln_mat *make_declared(kiln_replay *r, const char *name, json_t *entry, int depth)
{
    const kiln_location *at = KILN_AT_KEY(r->at_matrices, name);
    clkiln_mat_desc desc = *CLKILN_MAT(.rows = r->rows, .cols = r->cols);
    bool is_intermediate;
    if (json_is_string(entry))
        read_short_form(at, json_string_value(entry), &desc);
    else
        read_long_form(at, entry, &desc);
    kiln_read_flag(at, entry, "intermediate", &is_intermediate);
    const char *parent = kiln_read_text(at, entry, "view_of");
    if (!parent && (desc.offset || json_object_get(entry, "at") || json_object_get(entry, "in_parent")))
        kiln_refuse(at, "needs \"view_of\", since only a view has a position");
    if (depth == MAX_VIEW_DEPTH)
        kiln_refuse(at, "is a view of itself, or of more than %d views in a row", MAX_VIEW_DEPTH);
    if (parent)
        return make_view(at, entry, find_matrix(r, KILN_AT_KEY(at, "view_of"), parent, depth + 1), &desc);
    if (!r->context || *at->error)
        return NULL;
    clkiln_error *trouble = NULL;
    clkiln_mat *mat = kiln_example_matrix(r->context, &desc, r->needs_pixels && !is_intermediate, &trouble);
    kiln_relay(at, trouble);
    return mat;
}

static clkiln_mat *find_matrix(kiln_replay *r, const kiln_location *at, const char *name, int depth)
{
    if (*at->error)
        return NULL;
    json_t *index = json_object_get(r->indexes, name), *entry = json_object_get(r->declared, name);
    if (index)
        return KILN_ITEMS(&r->mats, clkiln_mat *)[json_integer_value(index)];
    if (entry)
        return add_matrix(r, name, make_declared(r, name, entry, depth));
    kiln_refuse(at, "\"%s\" is not under \"matrices\", and no earlier step makes it", name);
    return NULL;
}

clkiln_mat *kiln_replay_matrix(kiln_replay *r, const kiln_location *at, const json_t *name)
{
    if (name && !json_is_string(name))
        kiln_refuse(at, "must be a matrix's name, as a string");
    return name ? find_matrix(r, at, json_string_value(name), 0) : NULL;
}

static bool is_new(const kiln_replay *r, const json_t *name)
{
    const char *text = json_string_value(name);
    return text && !json_object_get(r->indexes, text) && !json_object_get(r->declared, text);
}

void kiln_replay_fill(kiln_replay *r, const kiln_location *at, json_t *names, bool is_output, clkiln_mat **slots,
                      size_t length)
{
    if (kiln_item_count(names) != length)
        kiln_refuse(at, "names %zu matrices, and must name %zu", kiln_item_count(names), length);
    for (size_t i = 0; !*at->error && i < length; i++)
        if (!is_output || !is_new(r, kiln_item_at(names, i)))
            slots[i] = kiln_replay_matrix(r, at, kiln_item_at(names, i));
}

void kiln_replay_adopt(kiln_replay *r, json_t *names, clkiln_mat **slots)
{
    for (size_t i = 0; slots && i < kiln_item_count(names); i++)
        if (is_new(r, kiln_item_at(names, i)))
            add_matrix(r, json_string_value(kiln_item_at(names, i)), slots[i]);
}

void kiln_replay_open(kiln_replay *r, const kiln_location *at_matrices, json_t *declared)
{
    r->at_matrices = at_matrices;
    r->declared = declared;
    r->indexes = kiln_allocated(json_object(), at_matrices->error);
    if (declared && !json_is_object(declared))
        kiln_refuse(at_matrices, "must be an object from names to matrices");
    /* The others are made at their first use, since a matrix that is made during a recording is an intermediate. */
    const char *name;
    json_t *entry;
    json_object_foreach(declared, name, entry)
        if (!json_object_get(entry, "view_of") && !json_is_true(json_object_get(entry, "intermediate")))
            find_matrix(r, at_matrices, name, 0);
}

void kiln_replay_close(kiln_replay *r)
{
    const char *name;
    json_t *entry;
    json_object_foreach(r->context ? NULL : r->declared, name, entry)
        find_matrix(r, r->at_matrices, name, 0);
    for (size_t i = 0; i < KILN_ITEM_COUNT(&r->mats, clkiln_mat *); i++)
        clkiln_mat_unref(KILN_ITEMS(&r->mats, clkiln_mat *)[i]);
    kiln_buffer_free(&r->mats);
    json_decref(r->indexes);
    kiln_arena_release(&r->arena);
}

clkiln_arg kiln_replay_numbers(kiln_replay *r, const kiln_location *at, json_t *value, const clkiln_op_param *param)
{
    static const clkiln_op_param plain = {.name = "it", .kind = CLKILN_PARAM_LIST, .example = "1,0.5"};
    size_t count = 0;
    if (!value || *at->error)
        return clkiln_arg_vector(NULL, 0);
    kiln_buffer text = {0};
    for (size_t i = 0; i < kiln_item_count(value); i++) {
        const json_t *item = kiln_item_at(value, i);
        if (!json_is_number(item) && !json_is_string(item))
            kiln_refuse(at, "must be a number, a string, or a list of those");
        kiln_buffer_puts(&text, i ? "," : "");
        kiln_spell_value(&text, item);
    }
    clkiln_error *trouble = NULL;
    kiln_buffer_check(&text, &trouble);
    double *numbers = clkiln_op_param_parse(param ? param : &plain, kiln_buffer_text(&text), &count, &trouble);
    void *kept = kiln_relay(at, trouble) ? kiln_replay_allocate(r, count, sizeof *numbers) : NULL;
    clkiln_depth depth = clkiln_parse_large_integers(kiln_buffer_text(&text), kept, count);
    if (kept && !depth)
        memcpy(kept, numbers, count * sizeof *numbers);
    free(numbers);
    kiln_buffer_free(&text);
    return kiln_vector_of(depth, kept, kept ? count : 0);
}
