#include "codegen/types.h"

#include "codegen/builtins.h"

static const kiln_c_type unknown = {0}, plain_int = {.scalar = KILN_INT}, plain_float = {.scalar = KILN_FLOAT};

kiln_c_type kiln_promoted(kiln_c_type type)
{
    return kiln_is_integer(type) && (kiln_scalars[type.scalar].size < 4 || type.is_bool) ? plain_int : type;
}

static bool is_unsigned(kiln_c_type type)
{
    return kiln_is_integer(type) && (type.scalar == KILN_UINT || type.scalar == KILN_ULONG);
}

static bool is_vector(kiln_c_type type)
{
    return type.lanes && !type.indirection;
}

/* C's usual arithmetic conversions. */
static kiln_c_type common_type(kiln_c_type a, kiln_c_type b)
{
    static const int ranks[KILN_SCALAR_END] = {
        [KILN_INT] = 1, [KILN_UINT] = 2, [KILN_LONG] = 3, [KILN_ULONG] = 4, [KILN_FLOAT] = 5, [KILN_DOUBLE] = 6};
    a = kiln_promoted(a), b = kiln_promoted(b);
    if (kiln_is_number(a) && kiln_is_number(b))
        return ranks[a.scalar] > ranks[b.scalar] ? a : b;
    return is_vector(a) ? a : is_vector(b) ? b : unknown;
}

bool kiln_is_integral(const kiln_ast *node)
{
    node = kiln_without_parens(node);
    if (kiln_is_integer(node->type))
        return true;
    if (!node->info->is_untyped)
        return false;
    if (node->kind == KILN_AST_UNARY || node->kind == KILN_AST_BINARY)
        return node->op != '/' && kiln_is_integral(node->a) && (!node->b || kiln_is_integral(node->b));
    return kiln_binding_of(node) && kiln_binding_of(node)->is_integral;
}

void kiln_add_info(kiln_translator *t, kiln_ast *node)
{
    node->info = KILN_NEW(&t->parser, kiln_ast_info);
    node->info->values = KILN_NO_VALUE;
    node->info->is_in_bounds = true;
    node->info->is_declared = node->sign && (node->kind == KILN_AST_CAST || node->kind == KILN_AST_LIST);
    node->info->has_effects = node->kind == KILN_AST_ASSIGN || node->kind == KILN_AST_STEP;
    const kiln_ast *const parts[] = {node->a, node->b, node->c, node->d};
    for (size_t i = 0; i < KILN_COUNT(parts); i++)
        for (const kiln_ast *part = parts[i]; part; part = part->next)
            node->info->has_effects |= part->info->has_effects;
}

kiln_ast *kiln_new_typed_node(kiln_translator *t, kiln_ast model)
{
    kiln_ast *node = kiln_new_node(&t->parser, model);
    kiln_add_info(t, node);
    kiln_assign_type(t, node);
    return node;
}

/* An operand of an operator that C has only for integers. */
static void require_integer(kiln_translator *t, kiln_ast **operand, const kiln_ast *user)
{
    if (!kiln_is_float((*operand)->type))
        return;
    if (!kiln_is_integral(*operand))
        kiln_reject(&t->parser, CLKILN_ERROR_BUILD, (*operand)->first,
                    "%.*s takes integers, and this is a float; cast it, as in (int)x", KILN_SHOW(user->sign->text));
    *operand = kiln_new_node(&t->parser, (kiln_ast){KILN_AST_CAST, 0, (*operand)->first, (*operand)->last,
                                                    .a = *operand, .type = {.scalar = KILN_LONG}});
    kiln_add_info(t, *operand);
}

static bool is_plain_constant(const kiln_ast *node)
{
    return kiln_without_parens(node)->kind == KILN_AST_CONSTANT && kiln_is_integer(node->type);
}

static bool asks_to_wrap(const kiln_ast *operand, kiln_c_type result)
{
    return operand->info->is_declared && is_unsigned(result) && kiln_same_type(operand->type, result);
}

static void type_unary(kiln_translator *t, kiln_ast *node)
{
    if (node->op == '~')
        require_integer(t, &node->a, node);
    const kiln_ast *a = node->a;
    if (node->op == '!') {
        node->type = kiln_is_number(a->type) ? plain_int : unknown;
        return;
    }
    node->type = kiln_promoted(a->type);
    node->info->is_declared = a->info->is_declared;
    node->info->is_untyped = a->info->is_untyped;
    node->info->stands_for_float = a->info->stands_for_float && node->op != '~';
    /* ~0u is how C spells a word of ones. */
    node->info->has_c_rules =
        asks_to_wrap(a, node->type) || (node->op == '~' && is_plain_constant(a) && is_unsigned(a->type));
}

static void type_binary(kiln_translator *t, kiln_ast *node)
{
    int op = node->op;
    bool is_on_bits = kiln_is_shift(op) || op == '&' || op == '|' || op == '^';
    if (is_on_bits) {
        require_integer(t, &node->a, node);
        require_integer(t, &node->b, node);
    }
    const kiln_ast *a = node->a, *b = node->b;
    bool are_numbers = kiln_is_number(a->type) && kiln_is_number(b->type);
    if (kiln_is_comparison(op)) {
        node->type = are_numbers ? plain_int : unknown;
        return;
    }
    if (a->type.indirection || b->type.indirection) {
        node->type = !b->type.indirection ? a->type : !a->type.indirection ? b->type : unknown;
        return;
    }
    node->type = kiln_is_shift(op) && are_numbers ? kiln_promoted(a->type) : common_type(a->type, b->type);
    node->info->stands_for_float = !is_on_bits && (a->info->stands_for_float || b->info->stands_for_float);
    if (op == '/' && node->info->stands_for_float && kiln_is_integer(node->type))
        node->type = plain_float;
    node->info->has_c_rules = asks_to_wrap(a, node->type) || (!kiln_is_shift(op) && asks_to_wrap(b, node->type));
    node->info->is_declared =
        is_unsigned(node->type) ? node->info->has_c_rules : a->info->is_declared || b->info->is_declared;
    node->info->is_untyped = kiln_is_float(node->type) && (a->info->is_untyped || is_plain_constant(a)) &&
                             (b->info->is_untyped || is_plain_constant(b));
}

/* For a value that is one of two, or of several. */
static void type_choice(kiln_ast *node, const kiln_ast *a, const kiln_ast *b)
{
    node->type = kiln_same_type(a->type, b->type) ? kiln_promoted(a->type) : common_type(a->type, b->type);
    node->info->is_declared = (a->info->is_declared || is_plain_constant(a)) &&
                              (b->info->is_declared || is_plain_constant(b)) &&
                              (a->info->is_declared || b->info->is_declared);
    node->info->stands_for_float = a->info->stands_for_float || b->info->stands_for_float;
}

static kiln_c_type type_of_member(kiln_c_type owner, kiln_bytes name)
{
    for (const kiln_symbol *member = owner.record ? owner.record->members : NULL; member; member = member->next_member)
        if (kiln_bytes_equal(member->name, name))
            return member->type;
    if (!is_vector(owner))
        return unknown;
    size_t lanes =
        kiln_is_one_of(name, " lo hi even odd ") ? (owner.lanes + 1U) / 2 : name.size - ((*name.data | ' ') == 's');
    return (kiln_c_type){.scalar = owner.scalar, .lanes = (uint8_t)(lanes > 1 ? lanes : 0)};
}

static kiln_c_type pointed_to(kiln_c_type pointer)
{
    if (is_vector(pointer))
        return (kiln_c_type){.scalar = pointer.scalar};
    return pointer.indirection-- ? pointer : unknown;
}

static void type_access(kiln_ast *node)
{
    const kiln_c_type of = node->a->type;
    node->type = node->op == '*'   ? pointed_to(of)
                 : node->op == '&' ? of
                                   : type_of_member(node->op == '.' ? of : pointed_to(of), node->last->text);
    node->type.indirection = (uint8_t)(node->type.indirection + (node->op == '&'));
    node->info->is_declared = !(node->op == '*' && kiln_binding_of(node->a));
}

/* Integers of one type keep it. Others get one that holds them all, if there is one. */
static kiln_c_type type_for_bits(const kiln_ast *call)
{
    kiln_c_type type = call->a->type;
    for (const kiln_ast *other = call->a->next; other && !kiln_token_is(call->sign, "rotate"); other = other->next) {
        if (kiln_same_type(type, other->type) || is_plain_constant(other))
            continue;
        bool is_mixed = is_unsigned(type) != is_unsigned(other->type);
        type = common_type(type, other->type);
        type.scalar = is_mixed && type.scalar == KILN_UINT ? KILN_LONG : type.scalar;
    }
    return type;
}

static void type_builtin(kiln_translator *t, kiln_ast *node)
{
    const kiln_builtin *f = node->info->builtin;
    const kiln_ast *first = node->a;
    if (f->kind == KILN_BUILTIN_CONVERT || f->kind == KILN_BUILTIN_REINTERPRET) {
        node->info->is_declared = kiln_find_converted_type(node->sign->text, &node->type);
        node->kind = kiln_is_number(first->type) ? node->kind : KILN_AST_CALL;
        return;
    }
    kiln_c_type common = first->type;
    bool are_numbers = true;
    for (const kiln_ast *argument = first; argument; argument = argument->next) {
        if (argument->next || f->kind != KILN_BUILTIN_TWO_RESULTS) {
            common = common_type(common, argument->type);
            are_numbers &= kiln_is_number(argument->type);
            node->info->stands_for_float |=
                argument->info->stands_for_float && f->kind != KILN_BUILTIN_BITS && f->kind != KILN_BUILTIN_TEST;
        }
    }
    if (!are_numbers || (f->kind == KILN_BUILTIN_BITS && !kiln_is_integer(common))) {
        if (are_numbers && !kiln_token_is(node->sign, "bitselect"))
            kiln_reject(&t->parser, CLKILN_ERROR_BUILD, node->sign,
                        "%.*s takes integers; cast its arguments, as in (int)x", KILN_SHOW(node->sign->text));
        /* It is left to C. */
        bool keeps_type = common.scalar && !kiln_scalars[common.scalar].is_integer && f->kind != KILN_BUILTIN_TEST;
        node->kind = KILN_AST_CALL;
        node->type = keeps_type ? common : unknown;
        node->type.lanes = f->kind == KILN_BUILTIN_MEASURE ? 0 : node->type.lanes;
    } else if (f->kind == KILN_BUILTIN_BITS) {
        node->type = type_for_bits(node);
        node->info->is_declared = first->info->is_declared;
    } else if (f->kind == KILN_BUILTIN_SELECT ||
               (!f->gives_float && (f->kind == KILN_BUILTIN_MIN || f->kind == KILN_BUILTIN_MAX))) {
        type_choice(node, first, first->next ? first->next : first);
    } else {
        node->type = f->kind == KILN_BUILTIN_TEST                                                   ? plain_int
                     : f->kind == KILN_BUILTIN_SINGLE || (f->gives_float && !kiln_is_float(common)) ? plain_float
                                                                                                    : common;
    }
}

void kiln_assign_type(kiln_translator *t, kiln_ast *node)
{
    const kiln_symbol *symbol = node->symbol;
    const kiln_ast *same = node->kind == KILN_AST_COMMA ? node->b : node->a;
    switch (node->kind) {
    case KILN_AST_NAME:
    case KILN_AST_CALL:
    case KILN_AST_READ:
        node->type = symbol ? symbol->type : unknown;
        node->info->is_declared = symbol && !kiln_binding_for(symbol);
        node->info->is_untyped = kiln_binding_for(symbol) && kiln_binding_for(symbol)->is_untyped;
        node->info->stands_for_float = kiln_binding_for(symbol) && kiln_binding_for(symbol)->stands_for_float;
        break;
    case KILN_AST_INDEX:
        require_integer(t, &node->b, node);
        /* fall through */
    case KILN_AST_PARENS:
    case KILN_AST_COMMA:
    case KILN_AST_STEP:
    case KILN_AST_ASSIGN:
        node->type = node->kind == KILN_AST_INDEX ? pointed_to(same->type) : same->type;
        node->info->is_declared = same->info->is_declared;
        node->info->is_untyped = same->info->is_untyped && node->kind != KILN_AST_COMMA;
        node->info->stands_for_float = same->info->stands_for_float;
        break;
    case KILN_AST_UNARY:
        type_unary(t, node);
        break;
    case KILN_AST_BINARY:
        type_binary(t, node);
        break;
    case KILN_AST_LOGICAL:
        node->type = is_vector(node->a->type) || is_vector(node->b->type) ? unknown : plain_int;
        break;
    case KILN_AST_CONDITIONAL:
        type_choice(node, node->b, node->c);
        break;
    case KILN_AST_ACCESS:
        type_access(node);
        break;
    case KILN_AST_BUILTIN:
        type_builtin(t, node);
        break;
    default:
        break;
    }
}
