#include "graph/item-writer.h"

#include "manifest/manifest.h"

#include <math.h>

enum {
    MAX_EXACT_SIZE = 64,
    ALIGNMENT = 16
};

typedef struct named_mat {
    const clkiln_mat *mat;
    bool is_made;
} named_mat;

void kiln_write_key(kiln_item_writer *w, json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        kiln_raise_memory(&w->error);
}

void kiln_write_item(kiln_item_writer *w, json_t *list, json_t *value)
{
    if (json_array_append_new(list, value) != 0)
        kiln_raise_memory(&w->error);
}

json_t *kiln_exact_text(kiln_item_writer *w, const char *key, const char *text)
{
    if (kiln_utf8_span(kiln_bytes_of(text)) < strlen(text))
        kiln_raise(&w->error, CLKILN_ERROR_UNSUPPORTED, "a manifest holds only UTF-8, and the text of its %s is not",
                   key);
    return kiln_json_text(text);
}

void kiln_write_text(kiln_item_writer *w, json_t *object, const char *key, const char *text)
{
    if (text)
        kiln_write_key(w, object, key, kiln_exact_text(w, key, text));
}

/* An outline keeps a large size's highest bit, and whether it is aligned. */
static size_t shown_size(const kiln_item_writer *w, size_t size)
{
    if (!w->is_outline || size <= MAX_EXACT_SIZE)
        return size;
    return ((size_t)1 << (63 - __builtin_clzll(size))) + (size % ALIGNMENT != 0);
}

void kiln_write_size(kiln_item_writer *w, json_t *object, const char *key, size_t size)
{
    if (size)
        kiln_write_key(w, object, key, json_integer((json_int_t)shown_size(w, size)));
}

void kiln_write_flag(kiln_item_writer *w, json_t *object, const char *key, bool flag)
{
    if (flag)
        kiln_write_key(w, object, key, json_true());
}

void kiln_write_word(kiln_item_writer *w, json_t *object, const char *key, const char *const *words, size_t value)
{
    for (size_t i = 1; value && words[i]; i++)
        if (i == value)
            kiln_write_text(w, object, key, words[i]);
}

void kiln_write_type(kiln_item_writer *w, json_t *object, const char *key, uint32_t type)
{
    const char *name = clkiln_type_name(type < 256 ? clkiln_type_make((clkiln_depth)type, 1) : (clkiln_type)type);
    if (type && name)
        kiln_write_key(w, object, key, json_stringn(name, strcspn(name, type < 256 ? "c" : "")));
}

static bool is_small_integer(double number)
{
    return fabs(number) <= 0x1p53 && number == trunc(number) && (number != 0 || !signbit(number));
}

/* As a string, since JSON has no infinity or NaN, and since Jansson writes 0.1 with 17 digits. */
static json_t *spell_numbers(const double *numbers, size_t count, clkiln_depth depth)
{
    kiln_buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        kiln_buffer_puts(&text, i ? "," : "");
        if (depth != CLKILN_F64)
            kiln_buffer_puts(&text, kiln_number_text_of(depth, &numbers[i]).text);
        else if (is_small_integer(numbers[i]))
            kiln_buffer_printf(&text, "%lld", (long long)numbers[i]);
        else
            kiln_spell_float(&text, numbers[i]);
    }
    json_t *spelled = text.failed ? NULL : json_string(text.data);
    kiln_buffer_free(&text);
    return spelled;
}

void kiln_write_numbers(kiln_item_writer *w, json_t *object, const char *key, clkiln_arg vector, bool are_sizes)
{
    const double *numbers = vector.value.lanes;
    size_t count = vector.size;
    clkiln_depth depth = kiln_carrier_depth(vector.flags);
    if (!numbers || !count)
        return;
    if (w->is_outline) {
        size_t sizes[2] = {0};
        for (size_t i = 0; are_sizes && count <= KILN_COUNT(sizes) && i < count; i++)
            sizes[i] = shown_size(w, (size_t)fmin(fabs(kiln_load_depth(depth, &numbers[i])), 0x1p31));
        kiln_write_key(w, object, key, json_sprintf("%zu %zu %zu", count, sizes[0], sizes[1]));
    } else {
        bool is_integer = count == 1 && depth == CLKILN_F64 && is_small_integer(*numbers);
        kiln_write_key(w, object, key,
                       is_integer ? json_integer((json_int_t)*numbers) : spell_numbers(numbers, count, depth));
    }
}

static size_t count_named(const kiln_item_writer *w)
{
    return KILN_ITEM_COUNT(&w->mats, named_mat);
}

static named_mat *named_at(const kiln_item_writer *w, size_t index)
{
    return &KILN_ITEMS(&w->mats, named_mat)[index];
}

/* Gives a matrix a number at its first mention, and its surroundings too. */
static size_t index_of(kiln_item_writer *w, const clkiln_mat *mat)
{
    size_t index = 0;
    while (index < count_named(w) && named_at(w, index)->mat != mat)
        index++;
    if (index == count_named(w)) {
        kiln_buffer_add(&w->mats, &(named_mat){mat, false}, sizeof(named_mat));
        if (kiln_buffer_check(&w->mats, &w->error) == CLKILN_OK && mat->surroundings)
            index_of(w, mat->surroundings);
    }
    return index;
}

static json_t *name_at(size_t index)
{
    return json_sprintf("m%zu", index + 1);
}

static json_t *name_of(kiln_item_writer *w, const clkiln_mat *mat)
{
    kiln_graph_mat *entry = NULL;
    if (w->steps)
        HASH_FIND_PTR(w->steps->by_handle, &mat, entry);
    return name_at(index_of(w, entry ? &entry->now : mat));
}

json_t *kiln_name_matrices(kiln_item_writer *w, clkiln_mat *const *mats, size_t count)
{
    if (count == 1)
        return name_of(w, *mats);
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++)
        kiln_write_item(w, names, name_of(w, mats[i]));
    return names;
}

void kiln_write_matrices(kiln_item_writer *w, json_t *object, const char *key, clkiln_mat *const *mats, size_t count)
{
    if (mats && count && *mats)
        kiln_write_key(w, object, key, kiln_name_matrices(w, mats, count));
}

void kiln_note_made(kiln_item_writer *w, const clkiln_mat *mat)
{
    size_t index = index_of(w, mat);
    if (!w->error)
        named_at(w, index)->is_made = true;
}

/* Where the matrices that share one buffer lie in it. */
typedef struct sharers {
    size_t first, parent; /* indexes; the parent spans all the others, and is SIZE_MAX if none does */
    size_t end;
} sharers;

static size_t position_of(const clkiln_mat *mat)
{
    return mat->layout.offset + (mat->storage ? mat->storage->misalignment : 0);
}

static bool share_a_buffer(const clkiln_mat *a, const clkiln_mat *b)
{
    return a == b || (a->storage && a->storage == b->storage);
}

static sharers find_sharers(kiln_item_writer *w, const clkiln_mat *mat)
{
    sharers found = {SIZE_MAX, SIZE_MAX, 0};
    for (size_t i = count_named(w); i-- > 0;) {
        const clkiln_mat *other = named_at(w, i)->mat;
        if (share_a_buffer(mat, other)) {
            size_t end = position_of(other) + other->layout.span;
            found.first = i;
            found.end = end > found.end ? end : found.end;
        } else if (clkiln_mat_overlap(mat, other) != CLKILN_APART) {
            kiln_raise(&w->error, CLKILN_ERROR_UNSUPPORTED,
                       "two of its matrices overlap, but they are not views of one buffer");
        }
    }
    for (size_t i = count_named(w); i-- > found.first;) {
        const clkiln_mat *other = named_at(w, i)->mat;
        if (share_a_buffer(mat, other) && !position_of(other) && other->layout.span == found.end &&
            !other->surroundings)
            found.parent = i;
    }
    return found;
}

/* Matrices without a type hold structs, and are written as their bytes. */
static json_t *describe_shape(const kiln_item_writer *w, const kiln_layout *layout)
{
    return json_sprintf("%.*zu%s%zux%zu %s", layout->is_3d, layout->is_3d ? shown_size(w, layout->slices) : 0,
                        layout->is_3d ? "x" : "", shown_size(w, layout->rows),
                        shown_size(w, layout->type ? layout->cols : kiln_row_bytes(layout)),
                        clkiln_type_name(layout->type ? layout->type : CLKILN_U8C1));
}

/* Takes over the entry. One that has only a shape and a type is written as those. */
static void declare(kiln_item_writer *w, json_t *declared, json_t *name, json_t *entry)
{
    kiln_write_key(w, declared, json_string_value(name),
                   json_incref(json_object_size(entry) == 1 ? json_object_get(entry, "is") : entry));
    json_decref(entry);
}

static void describe_position(kiln_item_writer *w, json_t *declared, json_t *entry, const clkiln_mat *mat, sharers s)
{
    json_t *parent = s.parent != SIZE_MAX ? name_at(s.parent) : json_sprintf("buffer of m%zu", s.first + 1);
    if (s.parent == SIZE_MAX)
        declare(w, declared, parent,
                json_pack("{so so*}", "is", json_sprintf("1x%zu u8c1", w->is_outline ? 0 : s.end), "intermediate",
                          kiln_is_intermediate(mat) ? json_true() : NULL));
    kiln_write_key(w, entry, "view_of", parent);
    kiln_write_size(w, entry, "offset", w->is_outline ? position_of(mat) % ALIGNMENT != 0 : position_of(mat));
}

static void declare_matrix(kiln_item_writer *w, json_t *declared, size_t index, sharers s)
{
    const clkiln_mat *mat = named_at(w, index)->mat;
    const kiln_layout *layout = &mat->layout;
    json_t *name = name_at(index), *entry = json_pack("{so}", "is", describe_shape(w, layout));
    if (mat->surroundings) {
        kiln_write_key(w, entry, "view_of", name_at(index_of(w, mat->surroundings)));
        kiln_write_key(w, entry, "at",
                       json_pack("[II]", (json_int_t)shown_size(w, mat->x), (json_int_t)shown_size(w, mat->y)));
        kiln_write_flag(w, entry, "in_parent", true);
    } else {
        kiln_write_size(w, entry, "step", layout->step != kiln_row_bytes(layout) ? layout->step : 0);
        if (layout->is_3d && layout->slice_step != layout->rows * layout->step)
            kiln_write_size(w, entry, "slice_step", layout->slice_step);
        if (s.parent != index && layout->span)
            describe_position(w, declared, entry, mat, s);
        else
            kiln_write_flag(w, entry, "intermediate", kiln_is_intermediate(mat));
    }
    declare(w, declared, name, entry);
    json_decref(name);
}

/* An output that its step made is declared only if a run has swapped it for a matrix that is not like a new one. */
void kiln_declare_matrices(kiln_item_writer *w, json_t *item)
{
    json_t *kept = json_array();
    for (size_t i = 0; !w->error && i < count_named(w); i++) {
        const named_mat named = *named_at(w, i);
        const sharers s = find_sharers(w, named.mat);
        if (!named.is_made || s.first != i || s.parent != i || !kiln_is_contiguous(&named.mat->layout))
            declare_matrix(w, json_object_get(item, "matrices"), i, s);
        else if (named.mat->storage && !kiln_is_intermediate(named.mat))
            kiln_write_item(w, kept, name_at(i));
    }
    if (json_array_size(kept))
        kiln_write_key(w, item, "keep", json_incref(kept));
    json_decref(kept);
    kiln_buffer_free(&w->mats);
}
