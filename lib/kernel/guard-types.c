/* The guard reader's names and types. */
#include "kernel/guard-reader.h"

static const char *const global_spaces[] = {"global", "__global", "constant", "__constant", NULL};
static const char *const qualifiers[] = {
    "const",       "__const",    "volatile",     "restrict",   "__restrict*",  "static",   "extern",    "inline",
    "__inline*",   "kernel",     "__kernel",     "local",      "__local",      "private",  "__private", "read_only",
    "__read_only", "write_only", "__write_only", "read_write", "__read_write", "register", NULL};
static const char *const tags[] = {"struct", "union", "enum", NULL};
static const char *const typeof_names[] = {"typeof", "__typeof", "__typeof__", NULL};

kiln_guard_symbol *kiln_guard_find_symbol(kiln_guard_reader *r, const kiln_token *name)
{
    kiln_guard_symbol *symbols = KILN_ITEMS(&r->symbols, kiln_guard_symbol);
    for (size_t i = KILN_ITEM_COUNT(&r->symbols, kiln_guard_symbol); name->is_name && i-- > 0;)
        if ((i >= r->call.first_symbol || i < r->program_symbol_count) && kiln_bytes_equal(symbols[i].name, name->text))
            return &symbols[i];
    return NULL;
}

static bool read_builtin_type(const kiln_token *token, kiln_declared_type *type)
{
    static const char *const wide[] = {"int",    "uint",      "long",     "ulong",     "unsigned", "signed",
                                       "size_t", "ptrdiff_t", "intptr_t", "uintptr_t", NULL};
    static const char *const narrow[] = {"char", "uchar", "short", "ushort", "bool", NULL};
    static const char *const others[] = {"float", "double", "half", "void", "sampler_t", "event_t", NULL};
    static const char *const images[] = {"image1d_*", "image2d_*", "image3d_*", NULL};
    kiln_token scalar = *token;
    while (scalar.text.size && scalar.text.data[scalar.text.size - 1] >= '0' &&
           scalar.text.data[scalar.text.size - 1] <= '9')
        scalar.text.size--;
    int64_t lanes = 0;
    kiln_token_integer(
        &(kiln_token){.text = {token->text.data + scalar.text.size, token->text.size - scalar.text.size}}, &lanes);
    bool is_wide = kiln_token_is_one_of(&scalar, wide), is_narrow = kiln_token_is_one_of(&scalar, narrow);
    if (kiln_token_is_one_of(token, images) && token->text.data[token->text.size - 1] == 't') {
        type->is_image = true;
    } else if (lanes <= 16 && (is_wide || is_narrow || kiln_token_is_one_of(&scalar, others))) {
        /* "unsigned short" and "short int" are narrow. */
        type->is_wide = is_wide && (type->is_wide || !type->is_number);
        type->is_integer = is_wide || is_narrow;
        type->is_number = true;
        type->lanes = (unsigned)lanes;
    } else {
        return false;
    }
    return true;
}

bool kiln_guard_starts_type(kiln_guard_reader *r, const kiln_token *token)
{
    const kiln_guard_symbol *symbol = kiln_guard_find_symbol(r, token);
    if (symbol || !token->is_name)
        return symbol && symbol->type.is_typedef;
    return read_builtin_type(token, &(kiln_declared_type){0}) || kiln_token_is_one_of(token, global_spaces) ||
           kiln_token_is_one_of(token, qualifiers) || kiln_token_is_one_of(token, tags) ||
           kiln_token_is_one_of(token, typeof_names) || kiln_token_is(token, "typedef");
}

static bool read_base_type(kiln_guard_reader *r, kiln_declared_type *type)
{
    const kiln_token *token = r->at;
    const kiln_guard_symbol *symbol = kiln_guard_find_symbol(r, token);
    if (symbol && symbol->type.is_typedef) {
        *type = symbol->type;
        type->is_typedef = false;
        r->at++;
    } else if (kiln_token_is_one_of(token, tags) || kiln_token_is_one_of(token, typeof_names)) {
        r->at += token[1].is_name ? 2 : 1;
        if (kiln_token_is(r->at, kiln_token_is_one_of(token, tags) ? "{" : "("))
            kiln_guard_skip_brackets(r);
    } else if (!symbol && token[1].is_name) {
        r->at++; /* a type of the driver's */
    } else {
        return false;
    }
    return true;
}

kiln_declared_type kiln_read_specifiers(kiln_guard_reader *r)
{
    kiln_declared_type type = {0};
    bool has_base = false, is_typedef = false, is_in_global = false;
    while (r->at->is_name) {
        if (kiln_token_is_one_of(r->at, global_spaces)) {
            is_in_global = true;
        } else if (kiln_token_is(r->at, "typedef")) {
            is_typedef = true;
        } else if (read_builtin_type(r->at, &type)) {
            has_base = true;
        } else if (!kiln_token_is_one_of(r->at, qualifiers)) {
            if (has_base || !read_base_type(r, &type))
                break;
            has_base = true;
            continue;
        }
        r->at++;
    }
    type.is_typedef = is_typedef;
    type.is_in_global |= is_in_global;
    return type;
}

const kiln_token *kiln_read_declarator(kiln_guard_reader *r, kiln_declared_type *type)
{
    size_t open = 0;
    for (;; r->at++) {
        if (kiln_token_is(r->at, "*"))
            type->is_pointer = true;
        else if (kiln_token_is(r->at, "("))
            open++;
        else if (!kiln_token_is_one_of(r->at, qualifiers) && !kiln_token_is_one_of(r->at, global_spaces))
            break;
    }
    const kiln_token *name = r->at->is_name ? r->at++ : NULL;
    for (;;) {
        if (kiln_token_is(r->at, "[")) {
            type->is_array = true;
            kiln_guard_skip_brackets(r);
        } else if (open && kiln_guard_take(r, ")")) {
            open--;
        } else {
            return name;
        }
    }
}

kiln_abstract kiln_guard_convert(kiln_abstract value, const kiln_declared_type *type)
{
    bool is_address = type->is_pointer || type->is_array;
    kiln_abstract converted = value;
    if (is_address || !type->is_wide) {
        converted = kiln_abstract_mix(value, value);
        /* The result of a comparison fits any type. */
        if (type->is_integer && !is_address && (!value.min.over || (value.min.plus | 1) == 1)) {
            converted.if_true = value.if_true;
            converted.if_false = value.if_false;
        }
    }
    converted.is_global =
        type->is_image || (is_address && type->is_in_global) || (value.is_global && (is_address || !type->is_number));
    return converted;
}

void kiln_guard_assign(kiln_guard_reader *r, size_t index, kiln_abstract value)
{
    kiln_guard_symbol *symbol = &KILN_ITEMS(&r->symbols, kiln_guard_symbol)[index];
    value = kiln_guard_convert(value, &symbol->type);
    value.if_true |= r->facts;
    value.if_false |= r->facts;
    /* In a branch or a loop that was opened since the declaration, the old value may survive. */
    bool replaces = symbol->level == r->level || index == KILN_MEMORY_SYMBOL;
    symbol->clamped = replaces ? 0 : symbol->clamped | r->tested;
    if (symbol->is_set && (!replaces || index == KILN_MEMORY_SYMBOL))
        value = kiln_abstract_join(symbol->value, value);
    value.unclamped &= ~symbol->clamped;
    if ((!symbol->is_set || !kiln_abstract_equal(&symbol->value, &value)) && index < r->first_changed)
        r->first_changed = index;
    symbol->value = value;
    symbol->is_set = true;
    if (symbol->has_address_taken)
        kiln_guard_assign(r, KILN_MEMORY_SYMBOL, value);
}
