/* Lowers calls: on a source, on OpenCL's built-in functions, and on those of the header. */
#include "codegen/builtins.h"
#include "codegen/lower.h"
#include "codegen/types.h"

/* A position this far out has the border's value wherever it is, but for a border that repeats. */
static const kiln_interval reachable = {-0x1p30, 0x1p30};

static void lower_position(kiln_translator *t, kiln_ast *position, const kiln_binding *source)
{
    if (!source->has_window && kiln_is_float(position->type)) {
        kiln_lower(t, position, KILN_EXACT);
        return;
    }
    bool may_leave = source->has_window && !position->info->is_in_bounds;
    t->code->leaves_window |= may_leave;
    kiln_lower(t, position, KILN_EXACT);
    if (!position->info->work && !source->has_window)
        return;
    if (!kiln_work_bits(position->info->work) && may_leave) {
        kiln_wrap(t, position, "convert_int_sat((", "))");
        position->info->work = KILN_WORK_INT;
    }
    if (!kiln_is_within(kiln_values_of(position), reachable))
        kiln_clamp_to(t, position, reachable, NULL);
    kiln_convert(t, position, KILN_WORK_INT);
}

static void lower_read(kiln_translator *t, kiln_ast *node)
{
    const kiln_binding *source = kiln_binding_for(node->symbol);
    size_t axis = 0;
    for (kiln_ast *argument = node->a; argument; argument = argument->next) {
        if (axis++ < source->axes) {
            lower_position(t, argument, source);
        } else {
            kiln_lower_index(t, argument, source);
            kiln_convert(t, argument, KILN_WORK_INT);
        }
    }
}

/* A built-in function that was left to C takes scalars as the elements of its vectors. */
static void lower_arguments(kiln_translator *t, kiln_ast *node)
{
    const kiln_symbol *parameter = node->symbol ? node->symbol->members : NULL;
    for (kiln_ast *argument = node->a; argument; argument = argument->next) {
        kiln_c_type type = parameter && !parameter->type.indirection ? parameter->type : (kiln_c_type){0};
        if (node->info->builtin && node->a->type.lanes && !kiln_scalars[node->a->type.scalar].is_integer &&
            node->info->builtin->kind != KILN_BUILTIN_EXPONENT && kiln_is_number(argument->type))
            type = node->a->type;
        kiln_lower_as(t, argument, type);
        parameter = parameter ? parameter->next_member : NULL;
    }
}

static void rename_to(kiln_ast *call, const char *name)
{
    call->sign->text = kiln_bytes_of(name);
}

/* abs, min, max and clamp. OpenCL leaves its own undefined for NaN, for infinities and for bounds out of order. */
static void lower_generic(kiln_translator *t, kiln_ast *node, kiln_ast *const *arguments, kiln_demand demand)
{
    static const char *const names[][4] = {
        {"abs", "min", "max", "min(max"},
        {"fabs", "fmin", "fmax", "fmin(fmax"},
        {"kiln_exact_abs", "kiln_exact_min", "kiln_exact_max", "kiln_exact_min(kiln_exact_max"}};
    size_t count = node->info->builtin->argument_count;
    node->info->work = kiln_is_float(node->type)
                           ? kiln_lower_floats(t, arguments, count, demand)
                           : kiln_lower_integers(t, arguments, count, kiln_values_of(node), node->sign);
    size_t family = kiln_is_float(node->type) ? 1 : node->info->work == KILN_WORK_INT128 ? 2 : 0;
    rename_to(node, names[family][node->info->builtin->kind - KILN_BUILTIN_ABS]);
    /* A narrow argument would pick a narrow overload, or make the call ambiguous. */
    for (size_t i = 0; i < count; i++)
        if (node->info->work == KILN_WORK_INT && !kiln_same_type(arguments[i]->type, kiln_promoted(arguments[i]->type)))
            kiln_wrap(t, arguments[i], "(int)(", ")");
    if (count == 3)
        kiln_wrap(t, arguments[1], "", ")");
    if (count == 1 && family == 0)
        kiln_wrap(t, node, kiln_arena_format(&t->parser, "(%s)", kiln_work_type_name(node->info->work)), "");
}

static void lower_select(kiln_translator *t, kiln_ast *node, kiln_ast *const *arguments, kiln_demand demand)
{
    node->info->work = kiln_is_float(node->type) ? kiln_lower_floats(t, arguments, 2, demand)
                                                 : kiln_lower_integers(t, arguments, 2, KILN_NO_VALUE, node->sign);
    kiln_lower_condition(t, arguments[2]);
    rename_to(node, "KILN_SELECT");
    t->code->uses_helpers = true;
}

static void cast_to(kiln_translator *t, kiln_ast *node, kiln_c_type type)
{
    kiln_lower_as(t, node, type);
    kiln_wrap(t, node, kiln_arena_format(&t->parser, "(%s)(", kiln_scalars[type.scalar].name), ")");
}

static void lower_bits(kiln_translator *t, kiln_ast *node)
{
    for (kiln_ast *argument = node->a; argument; argument = argument->next) {
        bool is_count = argument != node->a && kiln_token_is(node->sign, "rotate");
        if (!is_count && !kiln_is_within(kiln_values_of(argument), kiln_interval_of(node->type.scalar)))
            kiln_reject(&t->parser, CLKILN_ERROR_BUILD, argument->first,
                        "%.*s works on the bits of a %s, which may not hold this value; cast its arguments to the type "
                        "that you mean",
                        KILN_SHOW(node->sign->text), kiln_scalars[node->type.scalar].name);
        cast_to(t, argument, node->type);
    }
}

static void lower_conversion(kiln_translator *t, kiln_ast *node)
{
    kiln_ast *value = node->a;
    if (node->info->builtin->kind == KILN_BUILTIN_REINTERPRET) {
        cast_to(t, value, value->type);
    } else if (memmem(node->sign->text.data, node->sign->text.size, "_sat", 4) || !kiln_is_integer(node->type)) {
        kiln_lower(t, value, (kiln_demand){.takes_double = node->type.scalar == KILN_DOUBLE});
        if (value->info->work == KILN_WORK_INT128 && kiln_is_integer(node->type))
            kiln_saturate_int128(t, value, node->type.scalar);
        else if (value->info->work == KILN_WORK_INT128)
            kiln_convert(t, value, node->info->work);
    } else {
        kiln_lower_as(t, value, node->type);
    }
}

/* The pointer's type picks the overload, unless it is for an exponent or a sign. */
static void lower_two_results(kiln_translator *t, kiln_ast *node, kiln_ast *const *arguments, kiln_demand demand)
{
    size_t count = node->info->builtin->argument_count - 1U;
    const kiln_c_type second = {.scalar = arguments[count]->type.scalar};
    node->info->work = kiln_lower_floats(t, arguments, count, demand);
    kiln_lower(t, arguments[count], KILN_EXACT);
    if (kiln_is_float(second))
        kiln_convert(t, arguments[0], node->info->work = kiln_work_type_of(second));
}

static void lower_builtin(kiln_translator *t, kiln_ast *node, kiln_demand demand)
{
    kiln_ast *arguments[3] = {node->a, node->a, node->a};
    size_t count = node->info->builtin->argument_count;
    for (size_t i = 1; i < count; i++)
        arguments[i] = arguments[i - 1]->next;
    switch (node->info->builtin->kind) {
    case KILN_BUILTIN_ABS:
    case KILN_BUILTIN_MIN:
    case KILN_BUILTIN_MAX:
    case KILN_BUILTIN_CLAMP:
        lower_generic(t, node, arguments, demand);
        break;
    case KILN_BUILTIN_SELECT:
        lower_select(t, node, arguments, demand);
        break;
    case KILN_BUILTIN_BITS:
        lower_bits(t, node);
        break;
    case KILN_BUILTIN_CONVERT:
    case KILN_BUILTIN_REINTERPRET:
        lower_conversion(t, node);
        break;
    case KILN_BUILTIN_TWO_RESULTS:
        lower_two_results(t, node, arguments, demand);
        break;
    case KILN_BUILTIN_SINGLE:
        for (size_t i = 0; i < count; i++)
            kiln_lower_as(t, arguments[i], node->type);
        break;
    case KILN_BUILTIN_EXPONENT:
        node->info->work = kiln_lower_floats(t, arguments, 1, demand);
        cast_to(t, arguments[1], (kiln_c_type){.scalar = KILN_INT});
        break;
    case KILN_BUILTIN_TEST:
        kiln_lower_floats(t, arguments, count, KILN_EXACT);
        break;
    default:
        node->info->work = kiln_lower_floats(t, arguments, count, demand);
    }
}

void kiln_lower_call(kiln_translator *t, kiln_ast *node, kiln_demand demand)
{
    if (node->kind == KILN_AST_READ)
        lower_read(t, node);
    else if (node->kind == KILN_AST_BUILTIN)
        lower_builtin(t, node, demand);
    else
        lower_arguments(t, node);
}
