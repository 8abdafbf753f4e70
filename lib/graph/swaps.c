#include "graph/swaps.h"

#include "kernel/bind.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 16 /* the most that generated code relies on */
};

static const char function[] = "clkiln_graph_run";

#define REFUSE_SWAP(error, number, format, ...) \
    KILN_FAIL(error, CLKILN_ERROR_INVALID, "%s: swap %zu " format, function, number, __VA_ARGS__)

static void undo_swaps(kiln_steps *steps)
{
    for (size_t i = 0; steps->has_swapped_mats && i < kiln_graph_mat_count(steps); i++) {
        kiln_graph_mat *entry = kiln_graph_mat_at(steps, i);
        if (entry->is_swapped)
            kiln_graph_mat_set(entry, entry->recorded);
        entry->is_swapped = false;
    }
    for (size_t i = 0; steps->has_swapped_scalars && i < kiln_step_count(steps); i++) {
        kiln_graph_step *step = kiln_step_at(steps, i);
        memcpy(step->scalars_now, step->scalars, step->scalar_count * sizeof *step->scalars);
        step->scalars_hash_now = step->scalars_hash;
    }
    steps->has_swapped_mats = steps->has_swapped_scalars = false;
    steps->layout_key = 0;
}

/* Where a view starts in a matrix that has its steps. */
typedef struct corner {
    size_t slice, row, byte;
} corner;

static bool is_rectangle_of(const kiln_layout *view, const kiln_layout *parent, corner *at)
{
    size_t distance = view->offset - parent->offset;
    at->slice = parent->slices > 1 ? distance / parent->slice_step : 0;
    distance -= at->slice * parent->slice_step;
    at->row = parent->rows > 1 ? distance / parent->step : 0;
    at->byte = distance - at->row * parent->step;
    return (view->rows == 1 || view->step == parent->step) &&
           (view->slices == 1 || view->slice_step == parent->slice_step) &&
           at->byte + kiln_row_bytes(view) <= kiln_row_bytes(parent) && at->row + view->rows <= parent->rows &&
           at->slice + view->slices <= parent->slices;
}

static bool lies_inside(const clkiln_mat *view, const clkiln_mat *parent)
{
    const kiln_layout *v = &view->layout, *p = &parent->layout;
    corner at;
    return view->storage == parent->storage && v->span && v->offset >= p->offset &&
           v->offset + v->span <= p->offset + p->span && (kiln_is_contiguous(p) || is_rectangle_of(v, p, &at));
}

/* Makes a view of `from` the same view of `to`. False if there is none, as for a reshaped one and a `to` with gaps. */
static bool move_view(clkiln_mat *view, const clkiln_mat *from, const clkiln_mat *to)
{
    kiln_layout *v = &view->layout;
    const kiln_layout *f = &from->layout, *t = &to->layout;
    corner at;
    view->storage = to->storage;
    if ((kiln_is_contiguous(f) && kiln_is_contiguous(t)) || (f->step == t->step && f->slice_step == t->slice_step)) {
        v->offset += t->offset - f->offset;
        return true;
    }
    if (!is_rectangle_of(v, f, &at))
        return false;
    v->offset = t->offset + at.slice * t->slice_step + at.row * t->step + at.byte;
    v->step = t->step;
    v->slice_step = t->slice_step;
    kiln_layout_measure(v);
    return true;
}

static bool is_view_of(const clkiln_mat *view, const clkiln_mat *from)
{
    return lies_inside(view, from) &&
           (!view->surroundings || view->surroundings == from->surroundings || lies_inside(view->surroundings, from));
}

static bool follow(kiln_graph_mat *entry, const clkiln_mat *from, clkiln_mat *to)
{
    const clkiln_mat *view = entry->recorded;
    if (!move_view(&entry->now, from, to))
        return false;
    if (!view->surroundings)
        return true;
    if (view->surroundings != from->surroundings && view->surroundings != from)
        return move_view(&entry->surroundings_now, from, to);
    /* It reads whatever is around `from`, so now it reads whatever is around `to`. */
    clkiln_mat moved = {.context = to->context, .storage = to->storage, .layout = entry->now.layout};
    moved.surroundings = clkiln_mat_surroundings(to, &moved.x, &moved.y);
    moved.x += view->x - from->x;
    moved.y += view->y - from->y;
    kiln_graph_mat_set(entry, &moved);
    return true;
}

static clkiln_status check_mat_swap(const kiln_steps *steps, const clkiln_swap *swap, size_t number,
                                    clkiln_error **error)
{
    if (!swap->from || !swap->to || swap->name || swap->step || swap->values || swap->arg)
        return REFUSE_SWAP(error, number, "needs %s", "either .from and .to, or a .name and its value");
    const kiln_layout *from = &swap->from->layout, *to = &swap->to->layout;
    if (kiln_is_intermediate(swap->from))
        return REFUSE_SWAP(error, number,
                           "is of a %s intermediate, which has no pixels; name it in CLKILN_KEEP for clkiln_graph_end",
                           kiln_layout_name(from).text);
    if (from->type != to->type || from->pixel_size != to->pixel_size || from->is_3d != to->is_3d ||
        from->slices != to->slices || from->rows != to->rows || from->cols != to->cols)
        return REFUSE_SWAP(error, number, "gives a %s matrix for a %s one; the shape and the type must stay the same",
                           kiln_layout_name(to).text, kiln_layout_name(from).text);
    return kiln_mat_check(swap->to, steps->memory.context, 0, error);
}

/* The first of the run's two passes over its swaps takes the matrices that they name, and the second their views. */
static clkiln_status swap_named(kiln_steps *steps, const clkiln_swap *swap, size_t number, clkiln_error **error)
{
    clkiln_status status = check_mat_swap(steps, swap, number, error);
    if (status != CLKILN_OK)
        return status;
    kiln_graph_mat *entry;
    HASH_FIND_PTR(steps->by_handle, &swap->from, entry);
    steps->has_swapped_mats = true;
    if (entry && entry->is_swapped)
        return REFUSE_SWAP(error, number, "is of a %s matrix that an earlier swap has replaced already",
                           kiln_layout_name(&swap->from->layout).text);
    if (entry) {
        kiln_graph_mat_set(entry, swap->to);
        /* It fills the same parameters of a kernel as the recorded one. */
        entry->now.layout.is_array = swap->from->layout.is_array;
        entry->is_swapped = true;
        entry->swapped_by = 0;
    }
    return CLKILN_OK;
}

static clkiln_status swap_views(kiln_steps *steps, const clkiln_swap *swap, size_t number, clkiln_error **error)
{
    bool is_used = false;
    for (size_t i = 0; i < kiln_graph_mat_count(steps); i++) {
        kiln_graph_mat *entry = kiln_graph_mat_at(steps, i);
        const clkiln_mat *mat = entry->recorded;
        if (mat != swap->from && !is_view_of(mat, swap->from))
            continue;
        is_used = true;
        if (entry->is_swapped && entry->swapped_by)
            return REFUSE_SWAP(error, number, "and swap %zu both hold the same %s view; swap that view itself too",
                               entry->swapped_by, kiln_layout_name(&mat->layout).text);
        if (entry->is_swapped)
            continue;
        entry->is_swapped = true;
        entry->swapped_by = number;
        if (!follow(entry, swap->from, swap->to))
            return REFUSE_SWAP(error, number,
                               "gives a matrix with other steps, in which the reshaped %s view does not exist; swap "
                               "that view itself too",
                               kiln_layout_name(&mat->layout).text);
    }
    return is_used ? CLKILN_OK
                   : REFUSE_SWAP(error, number,
                                 "is of a %s matrix that no step was recorded with; .from is always the recorded "
                                 "matrix, and not the one from an earlier run",
                                 kiln_layout_name(&swap->from->layout).text);
}

/* A primitive's parameter may be spelled with underscores for its hyphens. */
static bool is_named(const char *name, const char *wanted)
{
    while (*name && (*name == *wanted || (*name == '-' && *wanted == '_')))
        name++, wanted++;
    return !*name && !*wanted;
}

static clkiln_status refuse_name(const kiln_steps *steps, const clkiln_swap *swap, size_t number, clkiln_error **error)
{
    if (!swap->step)
        return REFUSE_SWAP(error, number, "sets \"%s\", and no step has a scalar of that name", swap->name);
    const kiln_graph_step *step = kiln_step_at(steps, swap->step - 1);
    kiln_buffer names = {0};
    for (size_t i = 0; i < step->scalar_count; i++)
        kiln_buffer_printf(&names, "%s%s", i ? ", " : "", step->names[i]);
    clkiln_status status = REFUSE_SWAP(error, number, "sets \"%s\", and step %zu (%s) has no such scalar; it has %s",
                                       swap->name, step->number, step->title, names.size ? names.data : "none");
    kiln_buffer_free(&names);
    return status;
}

static clkiln_status set_scalar(kiln_graph_step *step, size_t index, const clkiln_swap *swap, const clkiln_arg *value,
                                size_t number, clkiln_error **error)
{
    bool is_number = value->kind == CLKILN_ARG_INT || value->kind == CLKILN_ARG_UINT || value->kind == CLKILN_ARG_REAL;
    clkiln_arg vector;
    if (is_number && step->kind != KILN_STEP_LAUNCH) {
        clkiln_depth depth = value->kind == CLKILN_ARG_INT    ? CLKILN_S64
                             : value->kind == CLKILN_ARG_UINT ? CLKILN_U64
                                                              : CLKILN_F64;
        vector = kiln_vector_of(depth, &swap->arg->value, 1);
        value = &vector;
    }
    bool is_vector = value->kind == CLKILN_ARG_VECTOR && value->value.lanes && value->size;
    if (step->kind == KILN_STEP_LAUNCH ? value->kind == CLKILN_ARG_MAT : !is_vector)
        return REFUSE_SWAP(error, number,
                           "gives step %zu (%s) an .arg that it cannot take; a launch takes any but a matrix, and "
                           "other steps take a number or a vector",
                           step->number, step->title);
    if (step->kind == KILN_STEP_FORMULA && value->size != step->scalars[index].size)
        return REFUSE_SWAP(error, number, "gives %zu values for %s, which has %zu in step %zu (%s)", value->size,
                           swap->name, step->scalars[index].size, step->number, step->title);
    step->scalars_now[index] = *value;
    kiln_step_hash_scalars(step);
    return CLKILN_OK;
}

static clkiln_status swap_scalar(kiln_steps *steps, const clkiln_swap *swap, size_t number, size_t arg_size,
                                 clkiln_error **error)
{
    clkiln_arg value = clkiln_arg_vector(swap->values, swap->value_count);
    size_t count = kiln_step_count(steps), found = 0;
    if (!swap->name || !swap->arg == !(swap->values && swap->value_count))
        return REFUSE_SWAP(error, number, "needs %s", "either .from and .to, or a .name with .values or an .arg");
    if (swap->step > count)
        return REFUSE_SWAP(error, number, "is for step %zu, and the graph has %zu steps", swap->step, count);
    clkiln_status status =
        swap->arg ? kiln_struct_read(&value, sizeof value, swap->arg, arg_size, function, error) : CLKILN_OK;
    steps->has_swapped_scalars = true;
    for (size_t i = swap->step ? swap->step - 1 : 0; i < (swap->step ? swap->step : count); i++) {
        kiln_graph_step *step = kiln_step_at(steps, i);
        for (size_t j = 0; status == CLKILN_OK && j < step->scalar_count; j++) {
            if (is_named(step->names[j], swap->name)) {
                status = set_scalar(step, j, swap, &value, number, error);
                found++;
            }
        }
    }
    return status == CLKILN_OK && !found ? refuse_name(steps, swap, number, error) : status;
}

/* All that a plan may rely on about one matrix, besides its shape and type. */
typedef struct layout_facts {
    uint64_t step, slice_step, alignment, rows, cols, x, y;
} layout_facts;

static layout_facts facts_of(const clkiln_mat *mat)
{
    if (!mat || !mat->storage)
        return (layout_facts){0};
    const kiln_layout *l = &mat->layout;
    size_t alignment = (l->offset % ALIGNMENT * ALIGNMENT + mat->storage->misalignment % ALIGNMENT) * 2 + !l->offset;
    /* A launch copies a slice of an array that the device cannot point at. */
    alignment = alignment * 2 + (l->is_array && l->offset % kiln_base_alignment(mat->context->device));
    return (layout_facts){l->step, l->is_3d ? l->slice_step : 0, alignment, l->rows, l->cols, mat->x, mat->y};
}

/* And about two. */
typedef struct pair_facts {
    uint64_t sharing, distance;
} pair_facts;

static pair_facts facts_of_pair(const clkiln_mat *a, const clkiln_mat *b)
{
    a = a->surroundings ? a->surroundings : a;
    b = b->surroundings ? b->surroundings : b;
    if (!a->storage || !b->storage)
        return (pair_facts){0};
    bool meet = kiln_spans_overlap(a, b);
    return (pair_facts){(a->storage == b->storage) + 2U * (a->storage->root == b->storage->root) + 4U * meet,
                        meet ? kiln_start_in_memory(a) - kiln_start_in_memory(b) : 0};
}

static uint64_t hash_if_changed(const void *now, const void *recorded, size_t size, uint64_t seed)
{
    return memcmp(now, recorded, size) != 0 ? XXH3_64bits_withSeed(now, size, seed) : 0;
}

/* A sum of the differences, so that only the swapped matrices need a look. */
static uint64_t layout_key_of(const kiln_steps *steps)
{
    size_t count = kiln_graph_mat_count(steps);
    uint64_t key = 0;
    for (size_t i = 0; i < count; i++) {
        const kiln_graph_mat *a = kiln_graph_mat_at(steps, i);
        if (!a->is_swapped)
            continue;
        const layout_facts now[] = {facts_of(&a->now), facts_of(a->now.surroundings)};
        const layout_facts recorded[] = {facts_of(a->recorded), facts_of(a->recorded->surroundings)};
        key += hash_if_changed(now, recorded, sizeof now, i);
        for (size_t j = 0; j < count; j++) {
            const kiln_graph_mat *b = kiln_graph_mat_at(steps, j);
            if ((b->is_swapped && j <= i) || kiln_is_intermediate(b->recorded))
                continue;
            const kiln_graph_mat *first = i < j ? a : b, *second = i < j ? b : a;
            const pair_facts pair = facts_of_pair(&first->now, &second->now);
            const pair_facts before = facts_of_pair(first->recorded, second->recorded);
            key += hash_if_changed(&pair, &before, sizeof pair, first->index * count + second->index);
        }
    }
    return key;
}

clkiln_status kiln_apply_swaps(kiln_steps *steps, const clkiln_swap *swaps, size_t count, size_t swap_size,
                               size_t arg_size, clkiln_error **error)
{
    undo_swaps(steps);
    if (!count)
        return CLKILN_OK;
    void *converted = NULL;
    clkiln_status status = kiln_enter(error, swaps, function, ".swaps if .swap_count is not 0");
    if (status == CLKILN_OK && swap_size != sizeof *swaps)
        status = kiln_array_read(&swaps, count, sizeof *swaps, swap_size, &converted, function, error);
    for (size_t i = 0; status == CLKILN_OK && i < count; i++)
        status = swaps[i].from || swaps[i].to ? swap_named(steps, &swaps[i], i + 1, error)
                                              : swap_scalar(steps, &swaps[i], i + 1, arg_size, error);
    for (size_t i = 0; status == CLKILN_OK && i < count; i++)
        if (swaps[i].from)
            status = swap_views(steps, &swaps[i], i + 1, error);
    if (status == CLKILN_OK && steps->has_swapped_mats)
        steps->layout_key = layout_key_of(steps);
    free(converted);
    return status;
}
