#include "graph/translate.h"

#include "graph/bindings.h"
#include "graph/build-error.h"
#include "graph/program.h"
#include "program/build.h"
#include "skeleton/operands.h"
#include "source/input.h"

#include <stdlib.h>

typedef struct translation {
    kiln_cached cached;
    bool depends_on_values; /* then it has nothing else, and those values give the key of another */
    bool uses_helpers, leaves_window;
    char *code, *first;
    uint64_t hash;
    kiln_buffer results; /* char * */
    char *combiners[KILN_MAX_TERMS][2];
    clkiln_total totals[KILN_MAX_TERMS];
    clkiln_depth depths[KILN_MAX_TERMS];
} translation;

typedef struct translator {
    kiln_call *call;
    const kiln_node *node;
    kiln_formula formula; /* with the depths that have been settled so far */
    kiln_assumptions assumed;
    kiln_prelude prelude;
    kiln_bindings bindings;
    translation *result;
    clkiln_error *error;
} translator;

static void clear_translation(kiln_cached *cached)
{
    translation *t = (translation *)cached;
    for (size_t i = 0; i < KILN_ITEM_COUNT(&t->results, char *); i++)
        free(KILN_ITEMS(&t->results, char *)[i]);
    for (size_t i = 0; i < KILN_MAX_TERMS; i++) {
        free(t->combiners[i][0]);
        free(t->combiners[i][1]);
    }
    kiln_buffer_free(&t->results);
    free(t->code);
    free(t->first);
}

/* The options' macros and the header, as the driver will see them. For the caller to free. */
static char *read_prelude(kiln_call *call, const kiln_node *node)
{
    const kiln_formula *f = &node->operands->formula;
    const kiln_window *w = &node->operands->params.window;
    kiln_buffer text = {0};
    if (node->skeleton == &kiln_stencil)
        kiln_buffer_printf(&text, "#define WINDOW_WIDTH %zu\n#define WINDOW_HEIGHT %zu\n", w->left + 1 + w->right,
                           w->above + 1 + w->below);
    if ((f->header && *f->header) || (f->options && *f->options)) {
        const clkiln_text header = {.name = "header", .text = f->header ? f->header : ""};
        clkiln_program_source *source = kiln_source_with_kernels(call, &header, 1);
        kiln_unit *unit = NULL;
        kiln_input input = {0};
        if (source && kiln_unit_for(call->context, source, f->options, &unit, &call->error) == CLKILN_OK &&
            kiln_input_make(unit, &input, &call->error) == CLKILN_OK) {
            kiln_buffer_puts(&text,
                             unit->options.extra_defines ? kiln_buffer_text(&unit->options.extra_defines->text) : "");
            kiln_buffer_add(&text, input.text.data, input.text.size);
        }
        kiln_input_free(&input);
        kiln_unit_unref(unit);
        clkiln_program_source_unref(source);
    }
    kiln_buffer_puts(&text, "\n");
    kiln_buffer_check(&text, &call->error);
    return kiln_buffer_take(&text);
}

static kiln_bindings *clear_bindings(translator *t)
{
    kiln_buffer_free(&t->bindings.names);
    return memset(&t->bindings, 0, sizeof t->bindings);
}

static char *translate(translator *t, const char *name, const char *text, kiln_scalar expression_type)
{
    kiln_code code = {name, text, t->bindings.items, t->bindings.count, .expression_type = expression_type};
    if (!t->error && kiln_buffer_check(&t->bindings.names, &t->error) == CLKILN_OK)
        kiln_translate(&t->prelude, &code, &t->error);
    t->result->uses_helpers |= code.uses_helpers;
    t->result->leaves_window |= code.leaves_window;
    return code.translated;
}

static char *translate_stage(translator *t, const char *name, const kiln_formula *stage)
{
    kiln_bind_code(t->call, stage, &t->assumed, clear_bindings(t));
    char *translated = translate(t, name, stage->code, KILN_NOT_SCALAR);
    for (size_t i = 0; i < stage->term_count; i++) {
        const kiln_binding *b = t->bindings.of_term[i];
        if (b && b->is_untyped && b->needs_double)
            t->result->depths[i] = CLKILN_F64;
    }
    return translated;
}

/* A float holds integers exactly up to 2^24. A window's second code goes on to add them up, so it needs room. */
static bool outgrows_float(const translator *t, const kiln_binding *partial)
{
    if (partial->is_given_floats)
        return t->prelude.has_wide_operands && (partial->needs_double || t->assumed.summand_count > 0);
    double largest = kiln_magnitude(partial->assigned) * fmax(t->assumed.summand_count, 1);
    return largest > (t->assumed.has_window && t->prelude.has_wide_operands && t->call->has_doubles ? 0x1p16 : 0x1p24);
}

static bool fits(kiln_interval values, clkiln_depth depth)
{
    return kiln_is_within(values, kiln_interval_of((kiln_scalar)depth));
}

/* Beside 64-bit integers, a partial that is given only integers is one too. False if they are too large for that. */
static bool choose_integer_partial(translator *t, size_t index)
{
    kiln_term *term = &t->formula.terms[index];
    double count = t->assumed.summand_count < INT32_MAX ? t->assumed.summand_count : KILN_MAX_SUMMANDS;
    const kiln_interval each = t->bindings.of_term[index]->assigned;
    const kiln_interval all = count > 1 ? kiln_interval_apply('*', each, kiln_exactly(count), true) : each;
    clkiln_depth depth = fits(all, CLKILN_S64)   ? CLKILN_S64
                         : fits(all, CLKILN_U64) ? CLKILN_U64
                                                 : (clkiln_depth)KILN_INT128;
    if (!kiln_is_long_depth(depth) && t->assumed.has_window)
        kiln_raise(
            &t->error, CLKILN_ERROR_UNSUPPORTED,
            "no type holds every value of %s exactly; give it the depth s64 or u64 to let it saturate, or f64 to "
            "let it round",
            term->name);
    if (kiln_magnitude(each) > 0x1p80)
        return false;
    t->result->depths[index] = term->depth = depth;
    t->assumed.terms[index].values = all;
    return true;
}

static void choose_partial_depth(translator *t, size_t index)
{
    kiln_term *term = &t->formula.terms[index];
    const kiln_binding *b = t->bindings.of_term[index];
    kiln_interval *values = &t->assumed.terms[index].values;
    if (term->is_untyped && !b->is_given_floats && kiln_has_longs(&t->formula) && choose_integer_partial(t, index))
        return;
    if (term->is_untyped && outgrows_float(t, b) && t->call->has_doubles)
        t->result->depths[index] = term->depth = CLKILN_F64;
    else if (term->is_untyped && outgrows_float(t, b) && !b->is_given_floats)
        kiln_raise(&t->error, CLKILN_ERROR_UNSUPPORTED,
                   "a float cannot hold every value of %s exactly, and the device lacks doubles; give it an integer "
                   "type, or f32 to accept the rounding",
                   term->name);
    else if (t->assumed.has_window && !kiln_is_float_depth(term->depth) && !b->is_given_floats)
        *values = kiln_intersection(*values, b->assigned);
}

/* Beside 64-bit integers, partials with no depth are first taken to be S64, and the code is translated again once they
 * have their depths. */
static void translate_first(translator *t)
{
    const kiln_formula *f = &t->formula;
    kiln_formula first = kiln_first_stage(f);
    bool is_trial = false;
    for (size_t i = 0; kiln_has_longs(f) && i < f->term_count; i++) {
        if (f->terms[i].role == KILN_PARTIAL && f->terms[i].is_untyped) {
            first.terms[i].depth = CLKILN_S64;
            is_trial = true;
        }
    }
    t->result->first = translate_stage(t, kiln_first_code_name(t->node), &first);
    for (size_t i = 0; !t->error && i < f->term_count; i++)
        if (f->terms[i].role == KILN_PARTIAL)
            choose_partial_depth(t, i);
    if (!is_trial)
        return;
    free(t->result->first);
    first = kiln_first_stage(f);
    t->result->first = translate_stage(t, kiln_first_code_name(t->node), &first);
}

/* For a total that has no depth, beside 64-bit integers. Where either sign would do, it follows those integers. */
static clkiln_depth total_depth(const translator *t, const kiln_formula *original, size_t index)
{
    const kiln_binding *b = t->bindings.of_term[index];
    bool has_unsigned = false;
    KILN_EACH_TERM(term, original)
        has_unsigned |= term->depth == CLKILN_U64;
    if (b->is_given_floats)
        return original->terms[index].depth;
    if (fits(b->assigned, CLKILN_U64) && (has_unsigned || !fits(b->assigned, CLKILN_S64)))
        return CLKILN_U64;
    if (fits(b->assigned, CLKILN_S64))
        return CLKILN_S64;
    return kiln_integer_results(original) ? kiln_integer_results(original) : original->terms[index].depth;
}

/* Such totals are first taken to be S64, and the code is translated again if that turns out to be wrong. */
static void translate_code(translator *t)
{
    const kiln_formula *original = &t->node->operands->formula;
    kiln_formula *f = &t->formula;
    bool has_longs = kiln_has_longs(original), is_wrong = false;
    for (size_t i = 0; has_longs && i < f->term_count; i++)
        f->terms[i].depth = f->terms[i].total && f->terms[i].is_untyped ? CLKILN_S64 : f->terms[i].depth;
    t->result->code = translate_stage(t, "code", f);
    for (size_t i = 0; !t->error && has_longs && i < f->term_count; i++) {
        if (f->terms[i].total && f->terms[i].is_untyped) {
            t->result->depths[i] = f->terms[i].depth = total_depth(t, original, i);
            is_wrong |= f->terms[i].depth != CLKILN_S64;
        }
    }
    if (!is_wrong)
        return;
    free(t->result->code);
    t->result->code = translate_stage(t, "code", f);
}

static void translate_totals(translator *t)
{
    const kiln_formula *f = &t->formula;
    translation *result = t->result;
    KILN_EACH_TERM(term, f) {
        size_t i = (size_t)(term - f->terms);
        if (!term->total || term->total->combiner != CLKILN_CUSTOM)
            continue;
        char **codes = result->combiners[i];
        t->prelude.has_wide_operands = kiln_work_depth(term->depth) == CLKILN_F64;
        clear_bindings(t);
        codes[0] = translate(t, "identity", term->total->identity, kiln_scalar_for(term->depth));
        kiln_bind_combiner(term, &t->bindings);
        codes[1] = translate(t, "combine", term->total->combine, kiln_scalar_for(term->depth));
        result->totals[i] = (clkiln_total){.combiner = CLKILN_CUSTOM, .identity = codes[0], .combine = codes[1]};
    }
    t->prelude.has_wide_operands = true;
    kiln_bind_results(t->call, f, clear_bindings(t));
    for (size_t i = 0; i < f->result_count; i++) {
        char *code = translate(t, "result", f->results[i], (kiln_scalar)kiln_carrier_depth(kiln_integer_results(f)));
        kiln_buffer_add(&result->results, &code, sizeof code);
        if (kiln_buffer_check(&result->results, &t->error) != CLKILN_OK && result->results.failed)
            free(code);
    }
}

static void translate_all(translator *t, const char *prelude)
{
    const kiln_formula *f = &t->formula;
    t->prelude =
        (kiln_prelude){prelude, t->call->has_doubles, f->options && strstr(f->options, "-cl-single-precision-constant"),
                       .has_window = t->assumed.has_window, .window = {t->assumed.window[0], t->assumed.window[1]}};
    KILN_EACH_TERM(term, f) {
        bool is_input = term->role == KILN_IN || term->role == KILN_SOURCE;
        bool is_wide = kiln_work_depth(term->depth) == CLKILN_F64;
        t->prelude.has_wide_inputs |= is_wide && is_input;
        t->prelude.has_wide_operands |= is_wide && (is_input || term->role == KILN_OUT);
        t->prelude.has_large_integers |= (is_input && term->depth >= CLKILN_U16 && term->depth <= CLKILN_S16) ||
                                         (is_wide && (is_input || term->role == KILN_OUT || term->role == KILN_TOTAL));
        t->result->depths[term - f->terms] = term->depth;
    }
    if (f->first)
        translate_first(t);
    translate_code(t);
    translate_totals(t);
    clear_bindings(t);
}

static void apply(const translation *t, kiln_formula *f)
{
    f->code = t->code, f->first = t->first;
    f->translation_hash = t->hash;
    f->results = KILN_ITEMS(&t->results, const char *const);
    f->uses_helpers = t->uses_helpers, f->leaves_window = t->leaves_window;
    for (size_t i = 0; i < f->term_count; i++) {
        f->terms[i].depth = t->depths[i];
        f->terms[i].total = t->totals[i].combiner ? &t->totals[i] : f->terms[i].total;
    }
}

static bool has_scalars(const kiln_formula *f)
{
    return kiln_count_terms(f, KILN_SCALAR) > 0;
}

/* What fails for all values of the scalars may yet hold for those of one call. */
static void make_translation(kiln_call *call, const kiln_node *node, const kiln_assumptions *assumed, bool by_value,
                             translation *result)
{
    const kiln_formula *f = &node->operands->formula;
    char *prelude = read_prelude(call, node);
    translator *t = call->error ? NULL : calloc(1, sizeof *t);
    if (!t) {
        kiln_raise_memory(&call->error);
        free(prelude);
        return;
    }
    t->call = call, t->node = node, t->formula = *f, t->assumed = *assumed, t->result = result;
    translate_all(t, prelude);
    clkiln_status status = clkiln_error_status(t->error);
    result->depends_on_values =
        !by_value && has_scalars(f) && status != CLKILN_ERROR_MEMORY && (t->error || result->leaves_window);
    if (t->error && !result->depends_on_values)
        kiln_raise_formula_error(call, status, clkiln_error_message(t->error));
    if (!t->error) {
        apply(result, &t->formula);
        result->hash = kiln_formula_hash(&t->formula, 0).low64;
    }
    clkiln_error_free(t->error);
    free(t);
    free(prelude);
}

/* Returns one that lasts until the call ends, or NULL after an error. */
static const translation *find_translation(kiln_graph *graph, const kiln_node *node, bool by_value)
{
    kiln_call *call = &graph->call;
    const kiln_formula *f = &node->operands->formula;
    kiln_assumptions assumed;
    size_t size = kiln_assume(call, node, by_value, &assumed);
    const XXH128_hash_t key = kiln_formula_hash(f, XXH3_64bits_withSeed(&assumed, size, by_value));
    translation *result = kiln_plan_cache_find(graph->plans, key);
    if (!result && kiln_check_terms(call, f) &&
        (result = kiln_cached_new(call, key, sizeof *result, clear_translation))) {
        make_translation(call, node, &assumed, by_value, result);
        if (!call->error)
            kiln_plan_cache_add(graph->plans, &result->cached);
    }
    return kiln_call_hold(call, result, kiln_cached_unref);
}

static void translate_node(kiln_graph *graph, const kiln_node *node)
{
    kiln_operands *o = node->operands;
    for (kiln_term *term = o->formula.terms; term < o->formula.terms + o->formula.term_count; term++) {
        term->passes_length = term->role == KILN_TABLE;
        if (term->passes_length && !kiln_table_length(term) && o->shape.rows && o->shape.cols)
            kiln_call_raise(&graph->call, CLKILN_ERROR_INVALID, "the table %s is empty", term->name);
        if (term->role == KILN_SOURCE && o->params.interpolation != CLKILN_NEAREST)
            kiln_require_depth(&graph->call, "interpolating 32- or 64-bit integers", kiln_work_depth(term->depth));
    }
    const translation *found = find_translation(graph, node, false);
    if (found && found->depends_on_values)
        found = find_translation(graph, node, true);
    if (found)
        apply(found, &o->formula);
}

static bool names_longs(const kiln_skeleton_desc *desc)
{
    bool has_longs = false;
    for (size_t i = 0; desc->operands && i < desc->operand_count && i < CLKILN_MAX_OPERANDS; i++) {
        const clkiln_operand *operand = &desc->operands[i];
        uint32_t type = operand->mats && *operand->mats ? clkiln_mat_type(*operand->mats) : operand->type;
        has_longs |= kiln_is_long_depth(type % 256);
    }
    for (size_t i = 0; desc->totals && i < desc->total_count && i < CLKILN_MAX_TOTALS; i++)
        has_longs |= kiln_is_long_depth(desc->totals[i].depth);
    return has_longs;
}

clkiln_depth kiln_depth_of_totals(kiln_graph *graph, const kiln_skeleton_desc *desc)
{
    kiln_operands *o = names_longs(desc) ? kiln_call_allocate(&graph->call, sizeof *o) : NULL;
    if (!o)
        return 0;
    /* This node never runs. It has results of its own, which are never given memory. */
    kiln_skeleton_desc trial = *desc;
    trial.to_device = NULL;
    trial.params.to_host = o;
    kiln_reduce.read(&graph->call, &trial, o);
    if (!graph->call.error)
        translate_node(graph, &(kiln_node){.skeleton = &kiln_reduce, .operands = o});
    if (graph->call.error)
        return 0;
    bool has_floats = false, has_signed = false;
    clkiln_depth depth = 0;
    KILN_EACH_TERM(term, &o->formula) {
        has_floats |= term->total && kiln_is_float_depth(term->depth);
        has_signed |= term->total && kiln_scalars[term->depth].min < 0;
        depth = term->total && kiln_is_long_depth(term->depth) && depth != CLKILN_U64 ? term->depth : depth;
    }
    return has_floats || (depth == CLKILN_U64 && has_signed) ? 0 : depth;
}

void kiln_translate_formulas(kiln_graph *graph)
{
    for (const kiln_node *node = graph->nodes; node && !graph->call.error; node = node->next)
        if (node->users_code)
            translate_node(graph, node);
}
