#include "graph/bindings.h"

#include "skeleton/operands.h"

#include <float.h>
#include <stdio.h>

enum {
    /* Sides and integer scalars up to this share a program, in which the product of two of them fits an int. The margin
     * is for a work-item that runs past the edge. */
    SMALL = 32000,
    SMALL_BOUND = 32767
};

static double side_bound(size_t side)
{
    return side <= SMALL ? SMALL_BOUND : INT32_MAX;
}

static void assume_values(const kiln_term *term, bool by_value, kiln_assumptions *assumed, size_t index)
{
    kiln_interval given = KILN_NO_VALUE;
    bool are_integers = true;
    for (size_t i = 0; i < term->value_count; i++) {
        double value = kiln_load_depth(kiln_carrier_depth(term->depth), &term->values[i]), size = fabs(value);
        given = kiln_hull(given, kiln_exactly(value));
        are_integers &= value == trunc(value) && size <= 0x1p53 && !kiln_is_too_coarse(term->depth, value);
        assumed->terms[index].exceeds_float |=
            isfinite(size) && (size > (double)FLT_MAX || (size > 0 && size < (double)FLT_MIN));
    }
    kiln_interval *values = &assumed->terms[index].values;
    if (by_value && are_integers && term->role == KILN_SCALAR) {
        *values = given;
        assumed->terms[index].is_integral = true;
        assumed->terms[index].exceeds_float = kiln_magnitude(given) > 0x1p24;
    } else if (term->depth >= CLKILN_U32 && !kiln_is_float_depth(term->depth) && kiln_magnitude(given) <= SMALL) {
        *values = kiln_intersection(*values, (kiln_interval){-SMALL_BOUND, SMALL_BOUND});
    }
}

/* Without doubles a scan is refused if floats are too narrow, so there the count must be close. */
static double summand_bound(const kiln_call *call, size_t side)
{
    return call->has_doubles ? side_bound(side) : exp2(ceil(log2((double)side + 1)));
}

size_t kiln_assume(const kiln_call *call, const kiln_node *node, bool by_value, kiln_assumptions *assumed)
{
    const kiln_operands *o = node->operands;
    const kiln_formula *f = &o->formula;
    const kiln_window *w = node->skeleton == &kiln_stencil ? &o->params.window : NULL;
    size_t size = offsetof(kiln_assumptions, terms) + f->term_count * sizeof *assumed->terms;
    size_t rows = o->shape.rows * (o->shape.slices ? o->shape.slices : 1);
    memset(assumed, 0, size);
    assumed->locations[0].max = side_bound(o->shape.cols);
    assumed->locations[1].max = side_bound(rows);
    if (w) {
        assumed->has_window = true;
        assumed->window[0] = (kiln_interval){0 - (double)w->left, (double)w->right};
        assumed->window[1] = (kiln_interval){0 - (double)w->above, (double)w->below};
    }
    assumed->interpolates = o->params.interpolation != CLKILN_NEAREST;
    if (node->skeleton == &kiln_scan)
        assumed->summand_count = (o->params.direction != CLKILN_DOWN_COLUMNS ? summand_bound(call, o->shape.cols) : 1) *
                                 (o->params.direction != CLKILN_ALONG_ROWS ? summand_bound(call, rows) : 1);
    KILN_EACH_TERM(term, f) {
        size_t i = (size_t)(term - f->terms), length = term->role == KILN_TABLE ? kiln_table_length(term) : 0;
        assumed->terms[i].values = kiln_interval_of(kiln_scalar_for(term->depth));
        assumed->terms[i].length = length >= 65536 ? 65536 : length >= 256 ? 256 : 1;
        if (term->values)
            assume_values(term, by_value, assumed, i);
    }
    return size;
}

static kiln_binding *add(kiln_bindings *to, const char *name, kiln_scalar type, kiln_interval values)
{
    bool is_int128 = type == KILN_INT128;
    to->items[to->count] =
        (kiln_binding){.name = name, .type = is_int128 ? KILN_LONG : type, .values = values, .is_int128 = is_int128};
    return &to->items[to->count++];
}

static void describe_source(const kiln_call *call, const kiln_formula *f, const kiln_term *term,
                            const kiln_assumptions *assumed, kiln_binding *b)
{
    b->kind = KILN_BINDING_SOURCE;
    b->axes = term->role == KILN_SOURCE && f->offsets == KILN_BOTH_OFFSETS ? 2 : 1;
    b->has_window = assumed->has_window;
    b->window[0] = assumed->window[term->role == KILN_PARTIAL];
    b->window[1] = assumed->window[1];
    if (assumed->interpolates) {
        b->type = call->has_doubles ? kiln_scalar_for(kiln_work_depth(term->depth)) : KILN_FLOAT;
        b->values = KILN_ANY_VALUE;
    }
}

void kiln_bind_code(const kiln_call *call, const kiln_formula *f, const kiln_assumptions *assumed, kiln_bindings *to)
{
    if (f->offsets != KILN_ACROSS_ONLY) {
        add(to, "col", KILN_INT, assumed->locations[0]);
        add(to, "row", KILN_INT, assumed->locations[1]);
    }
    if (!f->per_pixel)
        add(to, "channel", KILN_INT, (kiln_interval){0, (double)f->channels - 1});
    KILN_EACH_TERM(term, f) {
        if (!kiln_is_variable(term) || (term->role == KILN_SOURCE && f->first))
            continue;
        size_t i = (size_t)(term - f->terms);
        kiln_binding *b = to->of_term[i] = add(to, term->name, kiln_scalar_for(term->depth), assumed->terms[i].values);
        b->length = f->per_pixel && term->channels > 1 ? term->channels : 0;
        b->is_untyped = term->is_untyped && term->values && kiln_is_float_depth(term->depth);
        b->stands_for_float =
            term->is_untyped && !kiln_is_float_depth(term->depth) && (term->values || term->role == KILN_PARTIAL);
        b->is_integral = assumed->terms[i].is_integral;
        if (b->is_untyped && assumed->terms[i].exceeds_float)
            b->type = KILN_DOUBLE;
        if (term->role == KILN_OUT || term->role == KILN_TOTAL) {
            b->kind = KILN_BINDING_TARGET;
        } else if (term->role == KILN_TAPS) {
            b->length = term->value_count;
        } else if (term->role == KILN_TABLE) {
            b->type = term->depth == CLKILN_F16 ? KILN_HALF : b->type;
            b->length = assumed->terms[i].length;
            b->length_code = to->length_codes[i];
            snprintf(to->length_codes[i], sizeof to->length_codes[i], "kiln_o->%s_length",
                     kiln_member_of(f, term).text);
        } else if (term->depth <= CLKILN_S16) {
            b->type = KILN_INT;
        }
        if (kiln_is_called(f, term))
            describe_source(call, f, term, assumed, b);
    }
}

static void add_result(const kiln_call *call, kiln_bindings *to, const char *name, kiln_scalar type)
{
    const kiln_interval sums = {-0x1p64 * KILN_MAX_SUMMANDS, 0x1p64 * KILN_MAX_SUMMANDS};
    add(to, name, type == KILN_DOUBLE && !call->has_doubles ? KILN_FLOAT : type,
        type == KILN_INT128 ? sums : kiln_interval_of(type));
}

void kiln_bind_results(const kiln_call *call, const kiln_formula *f, kiln_bindings *to)
{
    const kiln_scalar integers = (kiln_scalar)kiln_integer_results(f);
    add(to, "channel", KILN_INT, (kiln_interval){0, (double)f->channels - 1});
    if (integers)
        add(to, "count", KILN_LONG, (kiln_interval){0, KILN_MAX_SUMMANDS});
    else
        add_result(call, to, "count", KILN_DOUBLE);
    KILN_EACH_TERM(term, f) {
        if (term->total)
            add_result(call, to, term->name, kiln_type_in_results(f, term));
        if (kiln_has_location(term))
            kiln_buffer_printf(&to->names, "%s_col %s_row ", term->name, term->name);
    }
    char *rest = NULL;
    for (char *name = to->names.data; to->names.size && (name = strtok_r(name, " ", &rest)); name = NULL)
        add_result(call, to, name, integers ? integers : KILN_DOUBLE);
}

void kiln_bind_combiner(const kiln_term *total, kiln_bindings *to)
{
    const kiln_scalar type = kiln_scalar_for(total->depth);
    add(to, "a", type, kiln_interval_of(type));
    add(to, "b", type, kiln_interval_of(type));
}
