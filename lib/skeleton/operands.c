#include "skeleton/operands.h"

#include "base/scalar.h"

enum {
    MAX_TAPS_AS_ARGUMENTS = 32
};

static clkiln_depth depth_in(uint32_t type)
{
    return (clkiln_depth)(type % 256);
}

static bool read_values(kiln_call *call, const clkiln_operand *operand, clkiln_depth given, kiln_term *term)
{
    term->depth = operand->type ? depth_in(operand->type) : CLKILN_F32;
    term->channels = term->role == KILN_SCALAR ? operand->value_count : 1;
    if (term->role == KILN_TAPS && operand->value_count > MAX_TAPS_AS_ARGUMENTS)
        term->role = KILN_TABLE;
    if (!operand->values || !operand->value_count)
        return KILN_REFUSE(call, "%s has no values", term->name);
    if (!clkiln_type_make(term->depth, term->channels))
        return KILN_REFUSE(call, "%s has %zu values; a scalar has one, or one for each channel", term->name,
                           operand->value_count);
    const kiln_scalar_info *info = &kiln_scalars[term->depth];
    for (size_t i = 0; info->is_integer && i < operand->value_count; i++) {
        const double *value = &operand->values[i];
        if (given == CLKILN_F64 && kiln_is_too_coarse(term->depth, *value))
            return KILN_REFUSE(call, "for %s, " KILN_TOO_COARSE "; give it as an integer", term->name, *value);
        if (!kiln_holds(term->depth, given, value))
            return KILN_REFUSE(call, "%s is of type %s, which cannot hold %s", term->name, info->name,
                               kiln_number_text_of(given, value).text);
    }
    return true;
}

static bool read_operand(kiln_call *call, const clkiln_operand *original, unsigned roles, kiln_term *term)
{
    clkiln_operand plain = *original;
    const clkiln_operand *operand = &plain;
    plain.type -= CLKILN_VALUES_ARE(kiln_integers_in(original));
    *term = (kiln_term){.name = operand->name,
                        .role = (kiln_role)operand->role,
                        .is_untyped = !operand->type,
                        .mats = operand->mats,
                        .values = operand->values,
                        .value_count = operand->value_count};
    if (!operand->name || operand->role < CLKILN_ROLE_IN || operand->role > CLKILN_ROLE_TAPS)
        return KILN_REFUSE(call, "each operand needs a name and a role");
    if (operand->type && !clkiln_type_make(depth_in(operand->type), operand->type < 256 ? 1 : operand->type / 256))
        return KILN_REFUSE(call, "%s has the unknown type %#x", term->name, (unsigned)operand->type);
    if ((term->role == KILN_SOURCE || term->role == KILN_PARTIAL) && !(roles & KILN_ROLE(term->role)))
        return KILN_REFUSE(call, "takes no %s, and %s is one", term->role == KILN_SOURCE ? "source" : "partial",
                           term->name);
    if (term->role == KILN_PARTIAL) {
        term->mats = NULL, term->values = NULL;
        term->depth = operand->type && depth_in(operand->type) != CLKILN_F16 ? depth_in(operand->type) : CLKILN_F32;
        return true;
    }
    if (term->role == KILN_SCALAR || term->role == KILN_TAPS || (term->role == KILN_TABLE && !term->mats))
        return read_values(call, operand, kiln_carrier_depth(kiln_integers_in(original)), term);
    if (!term->mats || (!*term->mats && term->role != KILN_OUT))
        return KILN_REFUSE(call, "%s is NULL", term->name);
    if (*term->mats && !clkiln_mat_type(*term->mats))
        return KILN_REFUSE(call, "%s is an array of structs, and a formula takes only numbers", term->name);
    clkiln_type type = operand->type && term->role == KILN_OUT ? operand->type : clkiln_mat_type(*term->mats);
    term->depth = depth_in(type);
    term->channels = term->role == KILN_TABLE ? 1 : type / 256;
    term->values = NULL;
    return true;
}

static const clkiln_mat *first_matrix(const kiln_formula *f, kiln_role role)
{
    KILN_EACH_TERM(term, f)
        if (term->role == role && *term->mats)
            return *term->mats;
    return NULL;
}

static bool find_shape(kiln_call *call, const clkiln_mat_desc *size, unsigned roles, kiln_operands *o)
{
    const clkiln_mat *source = first_matrix(&o->formula, KILN_SOURCE),
                     *sized_by = roles & KILN_SIZED_BY_SOURCE ? source : NULL;
    sized_by = sized_by ? sized_by : first_matrix(&o->formula, KILN_IN);
    sized_by = sized_by ? sized_by : first_matrix(&o->formula, KILN_OUT);
    sized_by = sized_by ? sized_by : source;
    o->shape = size ? *size : kiln_shape_of(sized_by);
    o->shape.type = clkiln_mat_type(source ? source : sized_by);
    return sized_by || KILN_REFUSE(call, "needs an input, or an output that is not NULL, for its size");
}

static clkiln_mat_desc shape_for(const kiln_operands *o, const kiln_term *term)
{
    clkiln_mat_desc shape = o->shape;
    shape.type = clkiln_type_make(term->depth, term->channels);
    return shape;
}

static void infer_channels(kiln_call *call, kiln_operands *o)
{
    kiln_formula *f = &o->formula;
    size_t max_channels = 1, source_channels = 0;
    KILN_EACH_TERM(term, f) {
        max_channels = term->channels > max_channels ? term->channels : max_channels;
        source_channels =
            term->role == KILN_SOURCE && term->channels > source_channels ? term->channels : source_channels;
    }
    f->channels = f->per_pixel ? 1 : max_channels;
    for (kiln_term *term = f->terms; term < f->terms + f->term_count; term++) {
        if (term->role == KILN_PARTIAL)
            term->channels = source_channels ? source_channels : f->channels;
        term->depth = term->depth ? term->depth : clkiln_type_depth(o->shape.type);
        term->channels = term->channels ? term->channels
                         : f->per_pixel ? clkiln_type_channels(o->shape.type)
                                        : max_channels;
        if (!f->per_pixel && term->channels != max_channels && (term->channels > 1 || term->role == KILN_OUT))
            kiln_call_raise(
                call, CLKILN_ERROR_INVALID,
                "%s has %zu channel(s) and another operand has %zu; to mix them, make the formula run per pixel",
                term->name, term->channels, max_channels);
    }
}

static void check_matrices(kiln_call *call, const kiln_operands *o, const kiln_term *term)
{
    const clkiln_mat_desc shape = term->role == KILN_SOURCE ? kiln_shape_of(*term->mats) : shape_for(o, term);
    for (size_t i = 0; !call->error && i < (kiln_is_listed(term) ? o->list_length : 1); i++) {
        bool is_new = !term->mats[i];
        if (term->role != KILN_OUT)
            kiln_expect_shape(call, term->name, term->mats[i], &shape);
        else if (kiln_make_output(call, term->name, &term->mats[i], &shape) && is_new && o->mask)
            kiln_add_zero(call, term->mats[i]);
    }
}

/* The descriptor and what it points to may be gone by the time that the node is lowered. */
static void copy_term(kiln_call *call, const kiln_operands *o, kiln_term *term)
{
    term->name = kiln_call_copy_text(call, term->name);
    term->mats = kiln_call_copy(call, term->mats, (kiln_is_listed(term) ? o->list_length : 1) * sizeof(clkiln_mat *));
    term->values = kiln_call_copy(call, term->values, term->value_count * sizeof *term->values);
}

void kiln_operands_add(kiln_call *call, kiln_operands *o, kiln_term term)
{
    if (o->formula.term_count < KILN_MAX_TERMS ||
        KILN_REFUSE(call, "has more than %d operands and totals", KILN_MAX_TERMS))
        o->formula.terms[o->formula.term_count++] = term;
}

/* The 64-bit depth that holds all of a term's values exactly, or 0. */
static clkiln_depth integer_depth_of(const kiln_term *term, clkiln_depth given)
{
    for (size_t i = 0; given == CLKILN_F64 && i < term->value_count; i++)
        if (term->values[i] != rint(term->values[i]) || kiln_is_too_coarse(CLKILN_S64, term->values[i]))
            return 0;
    return given == CLKILN_F64 ? CLKILN_S64 : given;
}

void kiln_operands_settle_values(kiln_call *call, const kiln_skeleton_desc *desc, kiln_operands *o)
{
    bool has_longs = kiln_has_longs(&o->formula);
    for (size_t i = 0; !call->error && i < desc->operand_count; i++) {
        kiln_term *term = &o->formula.terms[i];
        clkiln_depth given = kiln_carrier_depth(kiln_integers_in(&desc->operands[i]));
        if (has_longs && term->values && term->is_untyped && integer_depth_of(term, given))
            term->depth = integer_depth_of(term, given);
        if (!term->values || given == kiln_carrier_depth(term->depth))
            continue;
        double *values = kiln_call_allocate(call, term->value_count * sizeof *values);
        clkiln_depth_convert(given, term->values, kiln_carrier_depth(term->depth), values, term->value_count,
                             &call->error);
        term->values = values;
    }
}

static void check_fill(kiln_call *call, const kiln_skeleton_params *params, const kiln_term *source)
{
    for (size_t c = 0; params->border == CLKILN_BORDER_CONSTANT && !params->fill_depth && c < KILN_COUNT(params->fill);
         c++)
        if (kiln_is_too_coarse(source->depth, params->fill[c]))
            kiln_call_raise(call, CLKILN_ERROR_INVALID, "for the fill, " KILN_TOO_COARSE "; give it as an integer",
                            params->fill[c]);
}

bool kiln_operands_read(kiln_call *call, const kiln_skeleton_desc *desc, unsigned roles, kiln_operands *o)
{
    kiln_formula *f = &o->formula;
    memset(f, 0, offsetof(kiln_formula, terms));
    f->code = kiln_call_copy_text(call, desc->code);
    f->first = kiln_call_copy_text(call, desc->first);
    f->header = kiln_call_copy_text(call, desc->header);
    f->options = kiln_call_copy_text(call, desc->options);
    f->per_pixel = desc->per_pixel;
    f->batch = 1;
    o->list_length = desc->list_length ? desc->list_length : 1;
    o->mask = desc->mask;
    o->params = desc->params;
    o->will_be_tuned = false;
    o->define_count = 0;
    if (!desc->code || (!desc->operands && desc->operand_count))
        return KILN_REFUSE(call, "needs code and its operands, and was given NULL");
    if (desc->operand_count > CLKILN_MAX_OPERANDS)
        kiln_call_raise(call, CLKILN_ERROR_LIMIT, "takes at most %d operands", CLKILN_MAX_OPERANDS);
    while (!call->error && f->term_count < desc->operand_count &&
           read_operand(call, &desc->operands[f->term_count], roles, &f->terms[f->term_count]))
        f->term_count++;
    if (call->error || !find_shape(call, desc->size, roles, o))
        return false;
    infer_channels(call, o);
    if (o->mask)
        kiln_operands_add(call, o, (kiln_term){"the mask", "mask", KILN_MASK, CLKILN_U8, 1, .mats = &o->mask});
    KILN_EACH_TERM(term, f)
        if (term->role == KILN_IN || term->role == KILN_MASK || term->role == KILN_SOURCE)
            check_matrices(call, o, term);
    KILN_EACH_TERM(term, f)
        if (term->role == KILN_OUT)
            check_matrices(call, o, term);
    for (kiln_term *term = f->terms; term < f->terms + f->term_count; term++) {
        copy_term(call, o, term);
        if (term->role == KILN_TABLE && desc->samples_tables)
            term->role = KILN_SAMPLED;
        if (term->role == KILN_SOURCE)
            check_fill(call, &o->params, term);
    }
    if (!desc->total_count)
        kiln_operands_settle_values(call, desc, o);
    return !call->error;
}

void kiln_operands_add_result(kiln_call *call, kiln_operands *o, clkiln_mat **mats, const clkiln_mat_desc *shape)
{
    kiln_term result = {"the result", "result", KILN_RESULT, clkiln_type_depth(shape->type), 1, .mats = mats};
    for (size_t i = 0; i < o->list_length; i++)
        kiln_make_output(call, result.name, mats + i, shape);
    copy_term(call, o, &result);
    kiln_operands_add(call, o, result);
}

static void check_term(kiln_call *call, const kiln_formula *f, const kiln_term *term)
{
    static const char letters[] = "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const char *name = term->name;
    kiln_require_depth(call, name, term->depth);
    if (!kiln_is_variable(term))
        return;
    if (!*name || name[strspn(name, letters)] || *name <= '9')
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "'%s' is not a name in C", name);
    if (strcmp(name, "col") == 0 || strcmp(name, "row") == 0 || strcmp(name, "channel") == 0 ||
        strncasecmp(name, "kiln_", 5) == 0 || (term->total && strcmp(name, "count") == 0))
        kiln_call_raise(call, CLKILN_ERROR_INVALID, "the name %s is the skeleton's own; choose another", name);
    for (const kiln_term *earlier = f->terms; earlier < term; earlier++)
        if (kiln_is_variable(earlier) && strcmp(earlier->name, name) == 0)
            kiln_call_raise(call, CLKILN_ERROR_INVALID,
                            "the name %s is given twice; to work in place, give the matrix under two names", name);
}

bool kiln_check_terms(kiln_call *call, const kiln_formula *f)
{
    KILN_EACH_TERM(term, f)
        check_term(call, f, term);
    return !call->error;
}

/* A table of the caller's values goes as constant bytes, with a step and an offset of 0. */
static void add_table_of_values(kiln_call *call, kiln_dispatch *dispatch, const kiln_term *term)
{
    size_t size = term->value_count * kiln_scalars[term->depth].size;
    void *table = kiln_call_allocate(call, size);
    clkiln_depth_convert(kiln_carrier_depth(term->depth), term->values, term->depth, table, term->value_count,
                         &call->error);
    kiln_dispatch_arg(dispatch, clkiln_arg_constant(table, size));
    kiln_dispatch_arg(dispatch, clkiln_arg_uint(0));
    kiln_dispatch_arg(dispatch, clkiln_arg_uint(0));
}

void kiln_dispatch_operands(kiln_call *call, kiln_dispatch *dispatch, clkiln_mat *(*mats)[KILN_MAX_TERMS], size_t rows,
                            size_t cols)
{
    const kiln_formula *f = dispatch->formula;
    kiln_dispatch_arg(dispatch, clkiln_arg_uint(rows));
    kiln_dispatch_arg(dispatch, clkiln_arg_uint(cols));
    KILN_EACH_TERM(term, f) {
        unsigned flags = CLKILN_NO_SIZE | CLKILN_MAY_BE_EMPTY | (kiln_is_written(term) ? 0U : CLKILN_READ_ONLY);
        for (size_t c = 0; c < kiln_number_count(term); c++)
            kiln_dispatch_arg(
                dispatch, kiln_vector_of(term->depth, &term->values[c], 1)); /* a graph's run finds it by its address */
        for (size_t entry = 0; term->mats && kiln_is_in_memory(term) && entry < (kiln_is_listed(term) ? f->batch : 1);
             entry++)
            kiln_dispatch_arg(dispatch, clkiln_arg_mat(mats[entry][term - f->terms], flags));
        if (term->role == KILN_TABLE && !term->mats)
            add_table_of_values(call, dispatch, term);
        if (term->passes_length)
            kiln_dispatch_arg(dispatch, clkiln_arg_uint(kiln_table_length(term)));
    }
}
