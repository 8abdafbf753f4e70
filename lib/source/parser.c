/* The grammar: first the cursor, then types and declarations, expressions, and statements. */
#include "source/parser.h"

#include "base/table.h"

#define GLOBAL_SPACES " global __global constant __constant "
#define QUALIFIERS                                                                                              \
    GLOBAL_SPACES "const __const volatile restrict __restrict* static extern register inline __inline* typedef" \
                  " kernel __kernel local __local private __private generic __generic read_only __read_only"    \
                  " write_only __write_only read_write __read_write KILN_INLINE KILN_OVERLOAD "
#define TYPEOF " typeof __typeof __typeof__ "

static kiln_ast *parse_commas(kiln_parser *p);
static kiln_ast *parse_assignment(kiln_parser *p);
static kiln_ast *parse_unary(kiln_parser *p);
static kiln_ast *parse_initialiser(kiln_parser *p);
static kiln_ast *parse_statement(kiln_parser *p);

static bool is_end(const kiln_token *token)
{
    return !token->text.size;
}

/* The partner of an opening bracket, or the end. */
static kiln_token *closing_bracket(kiln_token *token)
{
    for (size_t depth = 0; !is_end(token); token++) {
        if (token->op == '(' || token->op == '[' || token->op == '{')
            depth++;
        else if ((token->op == ')' || token->op == ']' || token->op == '}') && --depth == 0)
            break;
    }
    return token;
}

/* Pragmas and attributes are left out of the tree. The preprocessor makes each #pragma one token. */
static kiln_token *skip_attributes(kiln_token *token)
{
    for (;; token += !is_end(token)) {
        if (*token->text.data == '_' && token[1].op == '(' &&
            kiln_is_one_of(token->text, " _Pragma _Alignas __attribute __attribute__ "))
            token = closing_bracket(token + 1);
        else if (*token->text.data != '#' || token->op)
            return token;
    }
}

static kiln_token *after(kiln_token *token)
{
    return skip_attributes(token + !is_end(token));
}

static void seek(kiln_parser *p, kiln_token *token)
{
    p->previous = token;
    p->next = skip_attributes(token);
}

static kiln_token *take(kiln_parser *p)
{
    if (is_end(p->next))
        kiln_reject(p, CLKILN_ERROR_BUILD, p->next, "the code ends too soon");
    p->previous = p->next;
    p->next = after(p->next);
    return p->previous;
}

static kiln_token *take_if(kiln_parser *p, int op)
{
    return p->next->op == op ? take(p) : NULL;
}

static kiln_token *take_word(kiln_parser *p, const char *word)
{
    return kiln_token_is(p->next, word) ? take(p) : NULL;
}

static void expect(kiln_parser *p, int op)
{
    if (take_if(p, op))
        return;
    if (is_end(p->next))
        kiln_reject(p, CLKILN_ERROR_BUILD, p->next, "a '%c' is missing at the end", op);
    kiln_reject(p, CLKILN_ERROR_BUILD, p->next, "a '%c' is missing before '%.*s'", op, KILN_SHOW(p->next->text));
}

static kiln_symbol *symbol_for(const kiln_parser *p, const kiln_token *token)
{
    return token->is_name ? kiln_find_symbol(p, token->text) : NULL;
}

/* Takes an opening bracket, which it returns, and everything up to its partner. */
static kiln_token *skip_brackets(kiln_parser *p)
{
    kiln_token *first = p->next;
    p->next = closing_bracket(first);
    if (is_end(p->next))
        kiln_reject(p, CLKILN_ERROR_BUILD, first, "this '%c' is never closed", first->op);
    for (const kiln_token *token = first; p->is_formula && token != p->next; token++)
        if (symbol_for(p, token))
            symbol_for(p, token)->escapes = true;
    take(p);
    return first;
}

/* Comes before each recursion, and p->nesting-- comes after it. */
static void nest(kiln_parser *p)
{
    if (++p->nesting > KILN_MAX_SYNTAX_NESTING)
        kiln_reject(p, CLKILN_ERROR_LIMIT, p->next, "brackets or statements nest more than %d deep",
                    KILN_MAX_SYNTAX_NESTING);
}

typedef struct specifiers {
    kiln_c_type type;
    bool is_typedef, is_constant;
    kiln_ast *enumerators; /* that they define */
} specifiers;

static specifiers parse_specifiers(kiln_parser *p);

/* An unknown name that comes before another is taken for one of the driver's types. */
static bool starts_type(const kiln_parser *p, kiln_token *token)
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
        node.a = take_if(p, '=') ? parse_assignment(p) : NULL;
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
                parse_assignment(p);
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

/* Up to the semicolon. Gives a block of enumerators and of KILN_AST_DECLARE. */
static kiln_ast *parse_declaration(kiln_parser *p, bool is_program_scope)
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
            node.a = parse_initialiser(p);
        *end = kiln_new_node(p, node);
        end = &(*end)->next;
    }
    kiln_ast *list = s.enumerators;
    LL_CONCAT(list, block.a);
    block.a = list;
    return kiln_new_node(p, block);
}

/* A list of arguments or initialisers, and its closing bracket. */
static kiln_ast *parse_items(kiln_parser *p, int closer)
{
    kiln_ast *list = NULL;
    for (kiln_ast **end = &list; !take_if(p, closer); end = &(*end)->next) {
        while (closer == '}' && (p->next->op == '.' || p->next->op == '[')) {
            if (take_if(p, '.'))
                take(p);
            else
                skip_brackets(p);
            take_if(p, '=');
        }
        *end = parse_initialiser(p);
        if (p->next->op != closer && !take_if(p, ','))
            expect(p, closer);
    }
    return list;
}

static kiln_ast *parse_initialiser(kiln_parser *p)
{
    if (p->next->op != '{')
        return parse_assignment(p);
    nest(p);
    kiln_token *first = take(p);
    kiln_ast *list = parse_items(p, '}');
    p->nesting--;
    return kiln_new_node(p, (kiln_ast){KILN_AST_LIST, .first = first, .a = list});
}

static kiln_ast *parse_word(kiln_parser *p)
{
    kiln_ast node = {KILN_AST_NAME, .first = p->next, .symbol = symbol_for(p, p->next)};
    const kiln_bytes word = take(p)->text;
    bool is_unevaluated = !node.symbol && kiln_is_one_of(word, " sizeof vec_step _Alignof __alignof* ");
    /* The arguments of the driver's own macros and built-in functions may be types. */
    bool is_drivers = !node.symbol && p->is_formula && *word.data == '_';
    if ((is_unevaluated || is_drivers) && p->next->op == '(') {
        node.kind = KILN_AST_OPAQUE;
        skip_brackets(p);
    } else if (is_unevaluated) {
        node.kind = KILN_AST_OPAQUE;
        parse_unary(p);
    } else if (take_if(p, '(')) {
        node.kind = KILN_AST_CALL;
        node.sign = node.first;
        node.a = parse_items(p, ')');
    }
    return kiln_new_node(p, node);
}

static kiln_ast *parse_primary(kiln_parser *p)
{
    kiln_ast node = {KILN_AST_OPAQUE, .first = p->next};
    if (p->next->is_name)
        return parse_word(p);
    if (p->is_formula && p->next->op == '(' && after(p->next)->op == '{') {
        skip_brackets(p);
    } else if (take_if(p, '(')) {
        node.kind = p->next->op == '{' ? KILN_AST_STATEMENTS : KILN_AST_PARENS;
        node.a = p->next->op == '{' ? parse_statement(p) : parse_commas(p);
        expect(p, ')');
    } else if (p->next->op) {
        kiln_reject(p, CLKILN_ERROR_BUILD, p->next, "a value is missing before '%.*s'", KILN_SHOW(p->next->text));
    } else if (*take(p)->text.data == '"') {
        while (*p->next->text.data == '"' && !p->next->op)
            take(p);
    } else {
        node.kind = KILN_AST_CONSTANT;
    }
    return kiln_new_node(p, node);
}

static kiln_ast *parse_postfix(kiln_parser *p, kiln_ast *node)
{
    for (;;) {
        kiln_token *sign = p->next;
        kiln_ast_kind kind = KILN_AST_STEP;
        kiln_ast *index = NULL;
        if (take_if(p, '[')) {
            kind = KILN_AST_INDEX;
            index = parse_commas(p);
            expect(p, ']');
        } else if (take_if(p, '.') || take_if(p, KILN_ARROW)) {
            kind = KILN_AST_ACCESS;
            take(p);
        } else if (!take_if(p, KILN_INCREMENT) && !take_if(p, KILN_DECREMENT)) {
            return node;
        }
        node = kiln_new_node(p, (kiln_ast){kind, sign->op, node->first, .sign = sign, .a = node, .b = index,
                                           .is_after = kind == KILN_AST_STEP});
    }
}

/* In a formula, an unknown name that is alone in brackets is a type if a value follows it. */
static bool starts_cast(const kiln_parser *p)
{
    if (p->next->op != '(')
        return false;
    kiln_token *word = after(p->next), *value = after(after(word));
    return starts_type(p, word) || (p->is_formula && word->is_name && after(word)->op == ')' && !symbol_for(p, word) &&
                                    !is_end(value) && (!value->op || value->op == '('));
}

static kiln_ast *parse_cast(kiln_parser *p)
{
    kiln_ast cast = {KILN_AST_CAST, .first = p->next, .sign = p->next};
    take(p);
    cast.type = parse_declarator(p, parse_specifiers(p).type)->type;
    expect(p, ')');
    bool may_be_vector = !cast.type.indirection && (cast.type.lanes || (p->is_formula && !cast.type.scalar));
    int closer = take_if(p, '{') ? '}' : may_be_vector && !starts_cast(p) && take_if(p, '(') ? ')' : 0;
    cast.kind = closer ? KILN_AST_LIST : KILN_AST_CAST;
    cast.a = closer ? parse_items(p, closer) : parse_unary(p);
    return parse_postfix(p, kiln_new_node(p, cast));
}

static kiln_ast *parse_unary(kiln_parser *p)
{
    nest(p);
    kiln_token *sign = p->next;
    int op = sign->op;
    bool is_step = op == KILN_INCREMENT || op == KILN_DECREMENT, is_access = op == '&' || op == '*';
    kiln_ast *node;
    if (is_step || is_access || op == '+' || op == '-' || op == '~' || op == '!') {
        take(p);
        kiln_ast_kind kind = is_step ? KILN_AST_STEP : is_access ? KILN_AST_ACCESS : KILN_AST_UNARY;
        node = kiln_new_node(p, (kiln_ast){kind, op, sign, .sign = sign, .a = parse_unary(p)});
    } else {
        node = starts_cast(p) ? parse_cast(p) : parse_postfix(p, parse_primary(p));
    }
    p->nesting--;
    return node;
}

static kiln_ast *parse_binary(kiln_parser *p, int min_precedence)
{
    kiln_ast *node = parse_unary(p);
    for (int precedence; (precedence = kiln_token_precedence(p->next)) >= min_precedence;) {
        kiln_token *sign = take(p);
        kiln_ast_kind kind = sign->op == KILN_AND || sign->op == KILN_OR ? KILN_AST_LOGICAL : KILN_AST_BINARY;
        kiln_ast *right = parse_binary(p, precedence + 1);
        node = kiln_new_node(p, (kiln_ast){kind, sign->op, node->first, .sign = sign, .a = node, .b = right});
    }
    return node;
}

static kiln_ast *parse_assignment(kiln_parser *p)
{
    kiln_ast *left = parse_binary(p, 1);
    /* The comparisons have been taken, so an operator that ends in = is an assignment. */
    int last_character_shift = p->next->op ? 8 * ((int)p->next->text.size - 1) : 0;
    if (p->next->op != '?' && p->next->op >> last_character_shift != '=')
        return left;
    nest(p);
    kiln_ast node = {KILN_AST_ASSIGN, .first = left->first, .sign = take(p), .a = left};
    if (node.sign->op == '?') {
        node.kind = KILN_AST_CONDITIONAL;
        node.b = parse_commas(p);
        expect(p, ':');
        node.c = parse_assignment(p);
    } else {
        node.op = node.sign->op & ((1 << last_character_shift) - 1);
        node.b = parse_assignment(p);
    }
    p->nesting--;
    return kiln_new_node(p, node);
}

static kiln_ast *parse_commas(kiln_parser *p)
{
    kiln_ast *node = parse_assignment(p);
    while (take_if(p, ','))
        node = kiln_new_node(p, (kiln_ast){KILN_AST_COMMA, .first = node->first, .a = node, .b = parse_assignment(p)});
    return node;
}

static void end_statement(kiln_parser *p)
{
    if (!is_end(p->next))
        expect(p, ';');
}

/* NULL if no expression comes before this token. */
static kiln_ast *parse_optional(kiln_parser *p, int closer)
{
    return p->next->op == closer || is_end(p->next) ? NULL : parse_commas(p);
}

static kiln_ast *parse_condition(kiln_parser *p)
{
    expect(p, '(');
    kiln_ast *condition = parse_commas(p);
    expect(p, ')');
    return condition;
}

/* A declaration, an expression or nothing, with its semicolon. */
static kiln_ast *parse_simple(kiln_parser *p)
{
    kiln_ast *node = starts_type(p, p->next) ? parse_declaration(p, false) : parse_optional(p, ';');
    node = node ? node : kiln_new_node(p, (kiln_ast){KILN_AST_BLOCK, .first = p->next});
    end_statement(p);
    return node;
}

static kiln_ast *parse_block(kiln_parser *p, bool has_braces)
{
    const kiln_symbol *outside = p->last_declared;
    kiln_ast block = {KILN_AST_BLOCK, .first = p->next};
    for (kiln_ast **end = &block.a; !is_end(p->next) && (!has_braces || p->next->op != '}'); end = &(*end)->next)
        *end = parse_statement(p);
    if (has_braces)
        expect(p, '}');
    kiln_leave_scope(p, outside);
    return kiln_new_node(p, block);
}

/* After its first word. A loop macro's node has that word as its sign, and only declares the counter. */
static void parse_loop(kiln_parser *p, kiln_ast *loop)
{
    const kiln_symbol *outside = p->last_declared;
    loop->kind = KILN_AST_LOOP;
    loop->is_after = kiln_token_is(loop->first, "do");
    if (kiln_token_is(loop->first, "for")) {
        expect(p, '(');
        loop->a = parse_simple(p);
        loop->b = parse_optional(p, ';');
        expect(p, ';');
        loop->c = parse_optional(p, ')');
        expect(p, ')');
    } else if (kiln_token_is(loop->first, "while")) {
        loop->b = parse_condition(p);
    } else if (!loop->is_after) {
        loop->sign = loop->first;
        expect(p, '(');
        kiln_symbol *counter = kiln_declare(p, kiln_new_symbol(p, take(p)->text, (kiln_c_type){.scalar = KILN_INT}));
        loop->a = kiln_new_node(p, (kiln_ast){KILN_AST_DECLARE, .first = p->previous, .symbol = counter});
        expect(p, ')');
    }
    loop->d = parse_statement(p);
    if (loop->is_after) {
        if (!kiln_token_is(take(p), "while"))
            kiln_reject(p, CLKILN_ERROR_BUILD, p->previous, "the while of a do loop is missing here");
        loop->b = parse_condition(p);
        end_statement(p);
    }
    kiln_leave_scope(p, outside);
}

static bool starts_label(const kiln_parser *p)
{
    return p->next->is_name && (after(p->next)->op == ':' || kiln_token_is(p->next, "case"));
}

/* Gives the list of a statement's cases, and last the statement itself. Other labels are left out. */
static kiln_ast *parse_labelled(kiln_parser *p)
{
    kiln_ast *list = NULL, **end = &list;
    while (starts_label(p)) {
        kiln_token *label = take(p);
        if (kiln_token_is(label, "case"))
            parse_assignment(p);
        expect(p, ':');
        if (kiln_is_one_of(label->text, " case default ")) {
            *end = kiln_new_node(p, (kiln_ast){KILN_AST_CASE, .first = label});
            end = &(*end)->next;
        }
    }
    *end = p->next->op == '}' ? NULL : parse_statement(p);
    return list;
}

/* False if the statement starts with neither a keyword nor a label. */
static bool parse_keyword(kiln_parser *p, kiln_ast *node)
{
    const kiln_bytes word = p->next->text;
    if (starts_label(p)) {
        node->a = parse_labelled(p);
    } else if (take_word(p, "if") || take_word(p, "switch")) {
        node->kind = *word.data == 'i' ? KILN_AST_IF : KILN_AST_SWITCH;
        node->a = parse_condition(p);
        node->b = parse_statement(p);
        node->c = node->kind == KILN_AST_IF && take_word(p, "else") ? parse_statement(p) : NULL;
    } else if (take_word(p, "else")) {
        kiln_reject(p, CLKILN_ERROR_BUILD, node->first, "this else has no if");
    } else if (take_word(p, "break") || take_word(p, "continue")) {
        node->kind = *word.data == 'b' ? KILN_AST_BREAK : KILN_AST_CONTINUE;
        end_statement(p);
    } else if (take_word(p, "return")) {
        node->kind = KILN_AST_RETURN;
        node->a = parse_optional(p, ';');
        end_statement(p);
    } else if (take_word(p, "goto")) {
        node->kind = KILN_AST_GOTO;
        take(p);
        end_statement(p);
    } else if (kiln_is_one_of(word, " asm __asm __asm__ ")) {
        node->kind = KILN_AST_ASM;
        while (p->next->op != '(')
            take(p);
        skip_brackets(p);
        take_if(p, ';');
    } else if (kiln_is_one_of(word, " for while do ") || (p->loop_macros && kiln_is_one_of(word, p->loop_macros))) {
        take(p);
        parse_loop(p, node);
    } else {
        return false;
    }
    return true;
}

static kiln_ast *parse_statement(kiln_parser *p)
{
    nest(p);
    kiln_ast model = {KILN_AST_BLOCK, .first = p->next};
    kiln_ast *node = take_if(p, '{')            ? parse_block(p, true)
                     : parse_keyword(p, &model) ? kiln_new_node(p, model)
                                                : parse_simple(p);
    p->nesting--;
    return node;
}

typedef struct program {
    kiln_parser *p;
    kiln_ast *items, **end;
} program;

static void parse_program_item(void *user)
{
    program *all = user;
    kiln_parser *p = all->p;
    const kiln_symbol *before = p->last_declared;
    *all->end = parse_declaration(p, true);
    all->end = &(*all->end)->next;
    if (p->next->op == '{' && p->last_declared != before && p->last_declared->kind == KILN_SYMBOL_FUNCTION)
        p->last_declared->body_at = skip_brackets(p);
    else
        expect(p, ';');
}

/* To after the next semicolon or body that is in no brackets. */
static void skip_program_item(kiln_parser *p)
{
    for (int op = 0; op != ';' && op != '{' && !is_end(p->next);) {
        op = p->next->op;
        p->next = after(op == '(' || op == '{' ? closing_bracket(p->next) : p->next);
    }
}

kiln_ast *kiln_parse_program(kiln_parser *p, kiln_token *tokens)
{
    program all = {p, .end = &all.items};
    for (seek(p, tokens); !is_end(p->next);) {
        kiln_token *start = p->next;
        if (!p->is_formula) {
            parse_program_item(&all);
        } else if (!kiln_attempt(p, parse_program_item, &all)) {
            p->next = start;
            skip_program_item(p);
        }
    }
    return all.items;
}

void kiln_parse_parameters(kiln_parser *p, kiln_symbol *function)
{
    seek(p, function->parameters_at + 1);
    if (kiln_token_is(p->next, "void") && after(p->next)->op == ')')
        return;
    kiln_symbol *list = NULL, **end = &list;
    for (bool goes_on = p->next->op != ')'; goes_on; goes_on = take_if(p, ',')) {
        *end = parse_declarator(p, parse_specifiers(p).type);
        end = &(*end)->next_member;
    }
    expect(p, ')');
    function->members = list;
}

void kiln_parse_body(kiln_parser *p, kiln_symbol *function)
{
    const kiln_symbol *outside = p->last_declared;
    for (kiln_symbol *parameter = function->members; parameter; parameter = parameter->next_member)
        kiln_declare(p, parameter);
    seek(p, function->body_at);
    function->body = parse_statement(p);
    kiln_leave_scope(p, outside);
}

kiln_ast *kiln_parse_statements(kiln_parser *p, kiln_token *tokens)
{
    seek(p, tokens);
    return parse_block(p, false);
}

kiln_ast *kiln_parse_expression(kiln_parser *p, kiln_token *tokens)
{
    seek(p, tokens);
    kiln_ast *node = parse_commas(p);
    if (!is_end(p->next))
        kiln_reject(p, CLKILN_ERROR_BUILD, p->next, "this must be one expression, but it goes on at '%.*s'",
                    KILN_SHOW(p->next->text));
    return node;
}
