/* The grammar of types and declarations. */
#include "base/table.h"
#include "source/grammar.h"
#include "source/parser-cursor.h"

#define GLOBAL_SPACES " global __global constant __constant "
#define QUALIFIERS                                                                                              \
    GLOBAL_SPACES "const __const volatile restrict __restrict* static extern register inline __inline* typedef" \
                  " kernel __kernel local __local private __private generic __generic read_only __read_only"    \
                  " write_only __write_only read_write __read_write KILN_INLINE KILN_OVERLOAD "
#define TYPEOF " typeof __typeof __typeof__ "

typedef struct specifiers {
    kiln_c_type type;
    bool is_typedef, is_constant;
    kiln_ast *enumerators; /* that they define */
} specifiers;

static specifiers parse_specifiers(kiln_parser *p);

/* An unknown name that comes before another is taken for one of the driver's types. */
bool kiln_starts_type(const kiln_parser *p, kiln_token *token)
{
    const kiln_symbol *symbol = symbol_for(p, token);
    if (symbol || !token->is_name || kiln_token_is(token, "sizeof"))
        return symbol && symbol->kind == KILN_SYMBOL_TYPE;
    return after(token)->is_name || kiln_find_type(token->text, &(kiln_c_type){0}) ||
           kiln_is_one_of(token->text, QUALIFIERS "signed unsigned struct union enum" TYPEOF);
}

/* Gives a symbol that is not yet in scope. Its name is empty if the declarator has none. */
static kiln_symbol *parse_declarator(kiln_parser *p, kiln_c_type type)
{
    nest(p);
    while (p->next->op == '*' || (p->next->is_name && kiln_is_one_of(p->next->text, QUALIFIERS)))
        if (take(p)->op == '*')
            type.indirection++, type.is_pointer = true;
    kiln_symbol *symbol;
    if (take_if(p, '(')) {
        symbol = parse_declarator(p, type);
        expect(p, ')');
    } else {
        symbol = kiln_new_symbol(p, p->next->is_name ? take(p)->text : kiln_bytes_of(""), type);
    }
    for (; p->next->op == '['; skip_brackets(p))
        symbol->type.indirection++, symbol->type.is_array = true;
    if (p->next->op == '(') {
        symbol->kind = KILN_SYMBOL_FUNCTION;
        symbol->parameters_at = skip_brackets(p);
    }
    p->nesting--;
    return symbol;
}

static kiln_ast *parse_enumerators(kiln_parser *p)
{
    kiln_ast *list = NULL;
    for (kiln_ast **end = &list; !take_if(p, '}'); end = &(*end)->next) {
        kiln_ast node = {KILN_AST_ENUMERATOR, end == &list ? '{' : ',', .first = take(p)};
        node.a = take_if(p, '=') ? kiln_parse_assignment(p) : NULL;
        node.symbol = kiln_declare(p, kiln_new_symbol(p, node.first->text, (kiln_c_type){.scalar = KILN_INT}));
        *end = kiln_new_node(p, node);
        take_if(p, ',');
    }
    return list;
}

static void parse_members(kiln_parser *p, kiln_symbol *tag, specifiers *outer)
{
    /* If a struct is defined twice, the types of its members depend on which definition the driver sees. */
    bool is_redefined = tag->members;
    for (kiln_symbol **end = &tag->members; !take_if(p, '}'); expect(p, ';')) {
        const specifiers s = parse_specifiers(p);
        LL_CONCAT(outer->enumerators, s.enumerators);
        do {
            *end = parse_declarator(p, is_redefined ? (kiln_c_type){0} : s.type);
            end = &(*end)->next_member;
            if (!p->is_formula && take_if(p, ':'))
                kiln_parse_assignment(p);
        } while (take_if(p, ','));
    }
}

/* After struct, union or enum. */
static void parse_tagged(kiln_parser *p, specifiers *s)
{
    bool is_enum = kiln_token_is(p->previous, "enum");
    kiln_symbol *tag = p->next->is_name ? kiln_find_tag(p, take(p)->text) : KILN_NEW(p, kiln_symbol);
    s->type = (kiln_c_type){.record = is_enum ? NULL : tag};
    if (is_enum && take_if(p, '{'))
        s->enumerators = parse_enumerators(p);
    else if (take_if(p, '{'))
        parse_members(p, tag, s);
}

/* A type that one word names, other than a built-in one. False if the word is the name that is being declared. */
static bool parse_named_type(kiln_parser *p, specifiers *s)
{
    const kiln_token *word = p->next, *following = after(p->next);
    const kiln_symbol *symbol = symbol_for(p, word);
    bool is_typedef = symbol && symbol->kind == KILN_SYMBOL_TYPE;
    bool is_typeof = following->op == '(' && kiln_is_one_of(word->text, TYPEOF);
    if (!is_typedef && !is_typeof && !p->is_formula && !following->is_name && following->op != '*')
        return false;
    s->type = is_typedef ? symbol->type : (kiln_c_type){0};
    take(p);
    if (is_typeof)
        skip_brackets(p);
    return true;
}

static kiln_scalar without_sign(kiln_scalar type)
{
    return type == KILN_CHAR    ? KILN_UCHAR
           : type == KILN_SHORT ? KILN_USHORT
           : type == KILN_LONG  ? KILN_ULONG
                                : KILN_UINT;
}

static specifiers parse_specifiers(kiln_parser *p)
{
    specifiers s = {0};
    bool has_type = false, is_global = false;
    const kiln_token *sign = NULL;
    nest(p);
    for (kiln_c_type named; p->next->is_name;) {
        const kiln_bytes word = p->next->text;
        if (kiln_find_type(word, &named)) {
            s.type = has_type && s.type.scalar && kiln_bytes_are(word, "int") ? s.type : named;
            has_type = true;
            take(p);
        } else if (kiln_is_one_of(word, QUALIFIERS)) {
            s.is_typedef |= kiln_token_is(take(p), "typedef");
            s.is_constant |= kiln_is_one_of(word, " const constant __constant ");
            is_global |= kiln_is_one_of(word, GLOBAL_SPACES);
        } else if (take_word(p, "signed") || take_word(p, "unsigned")) {
            sign = p->previous;
        } else if (take_word(p, "struct") || take_word(p, "union") || take_word(p, "enum")) {
            parse_tagged(p, &s);
            has_type = true;
        } else if (has_type || sign || !parse_named_type(p, &s)) {
            break;
        } else {
            has_type = true;
        }
    }
    if (sign)
        s.type.scalar = *sign->text.data == 'u' ? without_sign(s.type.scalar) : has_type ? s.type.scalar : KILN_INT;
    s.type.is_global |= is_global;
    p->nesting--;
    return s;
}

kiln_ast *kiln_parse_declaration(kiln_parser *p, bool is_program_scope)
{
    kiln_ast block = {KILN_AST_BLOCK, .first = p->next};
    const specifiers s = parse_specifiers(p);
    kiln_ast **end = &block.a;
    for (bool goes_on = p->next->op != ';'; goes_on; goes_on = take_if(p, ',')) {
        kiln_ast node = {KILN_AST_DECLARE, .first = p->next};
        kiln_symbol *symbol = node.symbol = kiln_declare(p, parse_declarator(p, s.type));
        if (!symbol->name.size && p->is_formula)
            kiln_reject(p, CLKILN_ERROR_BUILD, p->next, "a name is missing from this declaration");
        symbol->kind = s.is_typedef ? KILN_SYMBOL_TYPE : symbol->kind;
        symbol->is_constant = s.is_constant;
        /* In a header, a name that has two types is overloaded, or depends on the driver. */
        if (p->is_formula && is_program_scope && symbol->shadowed &&
            !kiln_same_type(symbol->shadowed->type, symbol->type))
            symbol->type = (kiln_c_type){0};
        bool has_value = take_if(p, '=');
        /* A kernel's constant tables may be huge, and their contents do not matter to its guard. */
        if (has_value && is_program_scope && !p->is_formula && p->next->op == '{')
            skip_brackets(p);
        else if (has_value)
            node.a = kiln_parse_initialiser(p);
        *end = kiln_new_node(p, node);
        end = &(*end)->next;
    }
    kiln_ast *list = s.enumerators;
    LL_CONCAT(list, block.a);
    block.a = list;
    return kiln_new_node(p, block);
}

kiln_symbol *kiln_parse_typed_name(kiln_parser *p)
{
    return parse_declarator(p, parse_specifiers(p).type);
}
