/* Parses declarations, in the code and in the header. */
#include "codegen/analyse.h"
#include "codegen/builtins.h"
#include "codegen/parse.h"
#include "codegen/types.h"

#define QUALIFIERS                                                                                                  \
    " const volatile restrict __restrict static extern register inline __inline __inline__ typedef kernel __kernel" \
    " global __global local __local constant __constant private __private generic __generic read_only __read_only"  \
    " write_only __write_only KILN_INLINE KILN_OVERLOAD "
#define TYPE_WORDS " signed unsigned struct union enum typeof __typeof__ __typeof __auto_type "

typedef struct specifiers {
    kiln_c_type type;
    bool is_typedef, is_constant;
} specifiers;

typedef struct declarator {
    kiln_lexeme *name; /* or NULL */
    kiln_c_type type;
    bool is_function, is_pointer;
    kiln_symbol *parameters;
} declarator;

static specifiers parse_specifiers(kiln_translator *t);
static declarator parse_declarator(kiln_translator *t, kiln_c_type type);

bool kiln_starts_type(const kiln_translator *t, const kiln_lexeme *lexeme)
{
    const kiln_symbol *symbol = kiln_find_symbol(t, lexeme);
    if (symbol || lexeme->kind != KILN_LEXEME_WORD || kiln_lexeme_is(lexeme, "sizeof"))
        return symbol && symbol->kind == KILN_SYMBOL_TYPE;
    kiln_c_type type;
    return kiln_is_one_of(lexeme->text, QUALIFIERS) || kiln_is_one_of(lexeme->text, TYPE_WORDS) ||
           kiln_find_type(lexeme->text, &type) || lexeme->next->kind == KILN_LEXEME_WORD;
}

static kiln_symbol **add_member(kiln_translator *t, kiln_symbol **end, const declarator *d)
{
    *end = KILN_NEW(t, kiln_symbol);
    (*end)->name = d->name ? d->name->text : kiln_bytes_of("");
    (*end)->type = d->type;
    return &(*end)->next_member;
}

static void parse_enumerators(kiln_translator *t)
{
    for (kiln_interval value = kiln_exactly(0); !kiln_take_if(t, '}'); kiln_take_if(t, ',')) {
        const kiln_lexeme *name = kiln_take(t);
        value = kiln_take_if(t, '=') ? kiln_constant_values(t, kiln_parse_assignment(t)) : value;
        kiln_symbol *symbol = kiln_declare(t, name->text, KILN_SYMBOL_VARIABLE, (kiln_c_type){.scalar = KILN_INT});
        if (!symbol->shadowed)
            symbol->values = kiln_interval_convert(value, KILN_INT);
        value = kiln_interval_apply('+', value, kiln_exactly(1), true);
    }
}

static kiln_symbol *find_tag(kiln_translator *t, kiln_bytes name)
{
    kiln_symbol *tag = NULL;
    HASH_FIND(hh, t->tags, name.data, name.size, tag);
    if (tag)
        return tag;
    tag = KILN_NEW(t, kiln_symbol);
    tag->name = name;
    HASH_ADD_KEYPTR(hh, t->tags, name.data, name.size, tag);
    if (!KILN_ADDED(tag))
        kiln_reject_for_memory(t);
    return tag;
}

static kiln_c_type parse_tagged(kiln_translator *t)
{
    bool is_enum = kiln_lexeme_is(kiln_take(t), "enum");
    kiln_symbol *tag = t->next->kind == KILN_LEXEME_WORD ? find_tag(t, kiln_take(t)->text) : KILN_NEW(t, kiln_symbol);
    if (!kiln_take_if(t, '{'))
        return (kiln_c_type){.record = is_enum ? NULL : tag};
    if (is_enum) {
        parse_enumerators(t);
        return (kiln_c_type){0};
    }
    /* Defined twice, it depends on the driver, and so its members are not known. */
    bool is_redefined = tag->members;
    for (kiln_symbol **end = &tag->members; !kiln_take_if(t, '}'); kiln_expect(t, ';')) {
        const kiln_c_type type = parse_specifiers(t).type;
        do {
            const declarator member = parse_declarator(t, is_redefined ? (kiln_c_type){0} : type);
            end = add_member(t, end, &member);
        } while (kiln_take_if(t, ','));
    }
    return (kiln_c_type){.record = tag};
}

static kiln_scalar without_sign(kiln_scalar type)
{
    return type == KILN_CHAR    ? KILN_UCHAR
           : type == KILN_SHORT ? KILN_USHORT
           : type == KILN_LONG  ? KILN_ULONG
                                : KILN_UINT;
}

static specifiers parse_specifiers(kiln_translator *t)
{
    specifiers s = {0};
    bool has_type = false, has_sign = false, is_unsigned = false;
    kiln_nest(t, t->next);
    for (kiln_c_type named; t->next->kind == KILN_LEXEME_WORD;) {
        const kiln_lexeme *word = t->next;
        const kiln_symbol *symbol = kiln_find_symbol(t, word);
        if (kiln_is_one_of(word->text, " struct union enum ")) {
            s.type = parse_tagged(t), has_type = true;
            continue;
        }
        if (kiln_is_one_of(word->text, QUALIFIERS)) {
            s.is_typedef |= kiln_lexeme_is(word, "typedef");
            s.is_constant |= kiln_is_one_of(word->text, " const constant __constant ");
        } else if (kiln_is_one_of(word->text, " signed unsigned ")) {
            has_sign = true, is_unsigned = *word->text.data == 'u';
        } else if (kiln_find_type(word->text, &named)) {
            s.type = has_type && s.type.scalar && kiln_lexeme_is(word, "int") ? s.type : named, has_type = true;
        } else if (has_type || has_sign) {
            break;
        } else {
            s.type = symbol && symbol->kind == KILN_SYMBOL_TYPE ? symbol->type : (kiln_c_type){0}, has_type = true;
        }
        kiln_take(t);
        if (t->next->op == '(' && kiln_is_one_of(word->text, TYPE_WORDS))
            kiln_skip_brackets(t);
    }
    if (has_sign)
        s.type.scalar = is_unsigned ? without_sign(s.type.scalar) : has_type ? s.type.scalar : KILN_INT;
    kiln_unnest(t);
    return s;
}

static declarator parse_declarator(kiln_translator *t, kiln_c_type type)
{
    declarator d = {.type = type, .is_pointer = type.indirection > 0};
    kiln_nest(t, t->next);
    while (t->next->op == '*' || kiln_is_one_of(t->next->text, QUALIFIERS))
        if (kiln_take(t)->op == '*')
            d.type.indirection++, d.is_pointer = true;
    if (kiln_take_if(t, '(')) {
        d = parse_declarator(t, d.type);
        kiln_expect(t, ')');
    } else if (t->next->kind == KILN_LEXEME_WORD) {
        d.name = kiln_take(t);
    }
    for (; t->next->op == '['; d.type.indirection++)
        kiln_skip_brackets(t);
    d.is_function |= kiln_take_if(t, '(') != NULL;
    for (kiln_symbol **end = &d.parameters; d.is_function && t->previous->op != ')';) {
        const declarator parameter = parse_declarator(t, parse_specifiers(t).type);
        end = add_member(t, end, &parameter);
        kiln_expect(t, t->next->op == ',' ? ',' : ')');
    }
    kiln_unnest(t);
    return d;
}

kiln_c_type kiln_parse_type_name(kiln_translator *t)
{
    return parse_declarator(t, parse_specifiers(t).type).type;
}

static bool same_parameters(const kiln_symbol *a, const kiln_symbol *b)
{
    for (; a && b && kiln_same_type(a->type, b->type); a = a->next_member)
        b = b->next_member;
    return !a && !b;
}

static kiln_symbol *declare(kiln_translator *t, const specifiers *s, const declarator *d)
{
    if (!d->name)
        kiln_reject(t, CLKILN_ERROR_BUILD, t->next, "a name is missing from this declaration");
    kiln_symbol_kind kind = s->is_typedef    ? KILN_SYMBOL_TYPE
                            : d->is_function ? KILN_SYMBOL_FUNCTION
                                             : KILN_SYMBOL_VARIABLE;
    kiln_symbol *symbol = kiln_declare(t, d->name->text, kind, d->type);
    const kiln_symbol *earlier = symbol->shadowed;
    symbol->members = d->parameters;
    symbol->escapes = d->is_pointer;
    if (earlier && earlier->binding && earlier->binding->kind == KILN_BINDING_TARGET)
        kiln_reject(t, CLKILN_ERROR_BUILD, d->name, "%s is assigned by the code, so a variable cannot have that name",
                    earlier->binding->name);
    /* In the header, it is overloaded or depends on the driver. */
    if (earlier && !t->is_in_code) {
        symbol->type = kiln_same_type(earlier->type, d->type) ? d->type : (kiln_c_type){0};
        symbol->members = same_parameters(earlier->members, d->parameters) ? d->parameters : NULL;
    }
    if (t->is_in_code && kind == KILN_SYMBOL_VARIABLE)
        kiln_track(t, symbol, d->name);
    return symbol;
}

kiln_ast *kiln_parse_declaration(kiln_translator *t)
{
    kiln_ast block = {KILN_AST_BLOCK, .first = t->next}, **end = &block.a;
    const specifiers s = parse_specifiers(t);
    for (bool goes_on = t->next->op != ';'; goes_on; goes_on = kiln_take_if(t, ',')) {
        const declarator d = parse_declarator(t, s.type);
        kiln_ast one = {KILN_AST_DECLARE, .first = d.name, .symbol = declare(t, &s, &d)};
        one.a = kiln_take_if(t, '=') ? kiln_parse_initialiser(t) : NULL;
        *end = kiln_finish_node(t, one);
        if (!t->is_in_code && s.is_constant && one.a && !d.is_pointer && !one.symbol->shadowed)
            one.symbol->values = kiln_constant_values(t, *end);
        end = &(*end)->next;
    }
    return kiln_finish_node(t, block);
}

static void parse_header_item(kiln_translator *t, void *unused)
{
    (void)unused;
    kiln_parse_declaration(t);
    if (t->next->op == '{')
        kiln_skip_brackets(t);
    else
        kiln_expect(t, ';');
}

/* To after the next semicolon or body that is in no brackets. */
static void skip_header_item(kiln_translator *t, void *unused)
{
    (void)unused;
    for (int op = 0; op != ';' && op != '{';) {
        op = t->next->op;
        if (op == '(' || op == '{')
            kiln_skip_brackets(t);
        else
            kiln_take(t);
    }
}

void kiln_parse_header(kiln_translator *t, kiln_lexeme *first)
{
    for (kiln_seek(t, first); t->next->kind != KILN_LEXEME_END;) {
        kiln_lexeme *start = t->next;
        if (kiln_attempt(t, parse_header_item, NULL))
            continue;
        t->next = start;
        kiln_attempt(t, skip_header_item, NULL);
    }
}
