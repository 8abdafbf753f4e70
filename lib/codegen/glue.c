#include "codegen/glue.h"

#include "codegen/phases.h"
#include "codegen/snippet.h"
#include "codegen/stages.h"

#define SNIPPETS(...) ((const kiln_snippet[]){__VA_ARGS__, {0}})

/* What one of the files in kernels/skeletons is given. */
typedef struct glue {
    const char *header; /* that the types need, or NULL */
    const kiln_snippet *types, *functions;
} glue;

/* clang-format off */
#define POINT_AT "    const kiln_pointers at = kiln_point_at(o, col, row);\n"
static const glue formula_glue = {NULL,
    SNIPPETS(
        KILN_STRUCT("kiln_pointers", KILN_MATRICES, "global $c$T *$m;"),
        {"\ntypedef struct {\n", KILN_PIXEL_MEMBERS, "    $T $m[$n];\n", "    KILN_PASSED_VALUES\n} kiln_pixel;\n", NULL}),
    SNIPPETS(
        KILN_FUNCTION_WITH("kiln_pointers kiln_point_at(const kiln_operands *o, long col, long row)",
            "    kiln_pointers at;\n", KILN_MATRICES, "at.$m = (global $T *)kiln_address(&o->$m, col, row, $s);",
            "    return at;\n"),
        KILN_FUNCTION_WITH("void kiln_load_pixel(const kiln_operands *o, kiln_pixel *pixel, long col, long row)",
            POINT_AT, KILN_LOADED, "KILN_EACH(c, $n) pixel->$m[c] = at.$m[c];", ""),
        KILN_FUNCTION_WITH("void kiln_store_pixel(const kiln_operands *o, const kiln_pixel *pixel, long col, long row)",
            POINT_AT, KILN_OUTPUTS, "KILN_EACH(c, $n) at.$m[c] = pixel->$m[c];", ""))};

static const glue restrict_glue = {NULL,
    SNIPPETS(
        KILN_LIST_MACRO("KILN_POINTER_PARAMETERS", KILN_MATRICES, "global $c$T *$r$m"),
        KILN_LIST_MACRO("KILN_POINTER_ARGUMENTS(at)", KILN_MATRICES, "at.$m"),
        KILN_MACRO("KILN_READ_PIXEL(pixel, i)", KILN_LOADED, "KILN_EACH(c, $n) pixel.$m[c] = $m[i * $n + c];"),
        KILN_MACRO("KILN_WRITE_PIXEL(pixel, i)", KILN_OUTPUTS, "KILN_EACH(c, $n) $m[i * $n + c] = pixel.$m[c];")),
    NULL};

static const glue cpu_traversal_glue = {NULL,
    SNIPPETS({"#define KILN_OUTPUT_BYTES (0", KILN_OUTPUTS, " + $s", ")\n", NULL}),
    SNIPPETS(
        KILN_FUNCTION("void kiln_redirect_outputs(kiln_pointers *at, global uchar *staging)",
            KILN_OUTPUTS, "at->$m = (global $T *)staging, staging += KILN_STAGING_PIXELS * $s;"),
        KILN_FUNCTION("void kiln_copy_outputs(const kiln_pointers *to, const kiln_pointers *from, long count)",
            KILN_OUTPUTS, "kiln_copy_bytes(to->$m, from->$m, count * $s);"))};

#define PACK(is_read) \
    KILN_FUNCTION("void kiln_pack_pixel(kiln_chunk *chunk, int lane, const kiln_pixel *pixel)", \
        KILN_OUTPUTS, "KILN_EACH(c, $n) KILN_SET(chunk->$m, $T, lane * $n + c, pixel->$m[c], " is_read ");")
#define PUT \
    KILN_FUNCTION("void kiln_put_chunk(const kiln_chunk *chunk, const kiln_pointers *at)", \
        KILN_OUTPUTS, "kiln_put(chunk->$m.words, at->$m, sizeof chunk->$m.values, sizeof($T));")
#define MISALIGNMENT "kiln_misalignment((size_t)at->$m, KILN_BLOCK * $s)"

static const glue gpu_traversal_glue = {"words.clh",
    SNIPPETS(KILN_STRUCT("kiln_chunk", KILN_MATRICES, "KILN_RUN_OF($T, KILN_CHUNK * KILN_WIDEN * $n) $m;")),
    SNIPPETS(
        KILN_FUNCTION("void kiln_fetch_chunk(kiln_chunk *chunk, const kiln_pointers *at)",
            KILN_LOADED, "kiln_fetch(chunk->$m.words, at->$m, KILN_BLOCK * $s);"),
        KILN_FUNCTION("void kiln_align_chunk(kiln_chunk *chunk, const kiln_pointers *at)",
            KILN_LOADED, "kiln_align(chunk->$m.words, " MISALIGNMENT ", KILN_BLOCK * $s, sizeof($T));"),
        KILN_FUNCTION("void kiln_unpack_pixel(const kiln_chunk *chunk, int lane, kiln_pixel *pixel)",
            KILN_LOADED, "KILN_EACH(c, $n) pixel->$m[c] = KILN_GET(chunk->$m, $T, lane * $n + c);"),
        PACK("KILN_KEEPS_OUTPUTS"), PUT,
        KILN_FUNCTION("int kiln_row_head(const kiln_pointers *at)", KILN_FIRST_MATRIX, "return kiln_head(at->$m, $s);"),
        KILN_FUNCTION_WITH("int kiln_max_period(void)",
            "    int period = 1;\n", KILN_MATRICES, "period = KILN_MAX(period, kiln_period($s));", "    return period;\n"),
        KILN_TEST("kiln_is_misaligned(const kiln_pointers *at)", KILN_LOADED, MISALIGNMENT),
        KILN_TEST("kiln_is_an_input(const kiln_operands *o, const kiln_matrix *output)",
            KILN_INPUTS, "(o->$m.pixels == output->pixels)"),
        KILN_TEST("kiln_would_race(const kiln_operands *o, const kiln_pointers *at)",
            KILN_OUTPUTS, "(" MISALIGNMENT " && (KILN_KEEPS_OUTPUTS | kiln_is_an_input(o, &o->$m)))"))};

static const glue gpu_blocks_glue = {"words.clh",
    SNIPPETS(KILN_STRUCT("kiln_chunk", KILN_OUTPUTS, "KILN_RUN_OF($T, KILN_CHUNK * $n) $m;")),
    SNIPPETS(
        PACK("false"), PUT,
        KILN_FUNCTION("void kiln_put_part(const kiln_chunk *chunk, const kiln_pointers *at, int count)", KILN_OUTPUTS,
            "KILN_EACH(i, (KILN_CHUNK - 1) * $n) if (i / $n < count) at->$m[i] = KILN_GET(chunk->$m, $T, i);"),
        KILN_FUNCTION("void kiln_put_chunk_aligned(const kiln_chunk *chunk, const kiln_pointers *at)",
            KILN_OUTPUTS, "kiln_put_aligned(chunk->$m.words, at->$m, KILN_CHUNK * $s);"),
        KILN_FUNCTION("void kiln_copy_chunk(kiln_chunk *to, const kiln_chunk *from)",
            KILN_OUTPUTS, "KILN_EACH(i, (KILN_CHUNK * $s + 3) / 4) to->$m.words[i] = from->$m.words[i];"),
        KILN_TEST("kiln_is_column_misaligned(const kiln_operands *o, int col)",
            KILN_OUTPUTS, "kiln_misalignment((size_t)kiln_address(&o->$m, col, 0, $s) | o->$m.step, KILN_CHUNK * $s)"))};

static const glue map_glue = {NULL, SNIPPETS({"\n", KILN_FIRST_MATRIX, "typedef $T kiln_output;\n", "", NULL}), NULL};

static const glue reduce_glue = {NULL,
    SNIPPETS(
        KILN_STRUCT("kiln_values", KILN_TOTALS, "$S $m[$n];"),
        KILN_STRUCT("kiln_block_values", KILN_TOTALS, "$B $m[$n];"),
        {"", KILN_CUSTOM_TOTALS, "\nKILN_INLINE $T $C($T a, $T b);\nKILN_INLINE $T kiln_identity_$m(void);\n", "", NULL}),
    SNIPPETS(
        KILN_FUNCTION("void kiln_clear_values(kiln_values *values)", KILN_TOTALS, "KILN_EACH(c, $n) values->$m[c] = $I;"),
        KILN_FUNCTION("void kiln_clear_block(kiln_block_values *block)", KILN_TOTALS, "KILN_EACH(c, $n) block->$m[c] = $Z;"),
        KILN_FUNCTION("void kiln_add_pixel(kiln_block_values *block, const kiln_pixel *pixel)", KILN_TOTALS,
            "KILN_EACH(c, $n) { const $B v = kiln_is_on(pixel) ? $V : $Z; block->$m[c] = $C(block->$m[c], v); }"),
        KILN_FUNCTION("void kiln_widen_block(kiln_values *values, const kiln_block_values *block)",
            KILN_TOTALS, "KILN_EACH(c, $n) values->$m[c] = $D;"),
        KILN_FUNCTION("void kiln_merge_locations(kiln_totals *into, const kiln_totals *from)", KILN_LOCATED_TOTALS,
            "KILN_EACH(c, $n) kiln_merge_location(&into->locations[$i][c], from->locations[$i][c], "
            "into->values.$m[c] == from->values.$m[c], $C(into->values.$m[c], from->values.$m[c]) == from->values.$m[c]);"),
        KILN_FUNCTION("void kiln_merge_values(kiln_values *into, const kiln_values *from)",
            KILN_TOTALS, "KILN_EACH(c, $n) into->$m[c] = $C(into->$m[c], from->$m[c]);"),
        KILN_TEST("kiln_has_value(const kiln_pixel *pixel, local const kiln_values *values, int located, int c)",
            KILN_LOCATED_TOTALS, "(located == $i && $V == values->$m[c])"))};

static const glue stencil_glue = {"stencil.clh", NULL, NULL};

static const glue partial_tiles_glue = {NULL,
    SNIPPETS(
        KILN_LIST_MACRO("KILN_PARTIAL_PARAMETERS", KILN_PARTIALS, "KILN_PARTIAL_SPACE $T *restrict $m"),
        KILN_LIST_MACRO("KILN_PARTIAL_ARGUMENTS(row, value)",
            KILN_PARTIALS, "$m_tile + (row) * KILN_PARTIAL_PITCH + (value)"),
        KILN_MACRO("KILN_WRITE_PARTIALS(pixel, i)", KILN_PARTIALS, "KILN_EACH(c, $n) $m[i * $n + c] = pixel.$m[c];"),
        KILN_MACRO("KILN_PARTIAL_TILES", KILN_PARTIALS,
            "KILN_PARTIAL_SPACE $T $m_tile[KILN_PARTIAL_ROWS * KILN_PARTIAL_PITCH] __attribute__((aligned(16)));"),
        KILN_STRUCT("kiln_partial_pointers", KILN_PARTIALS, "KILN_PARTIAL_SPACE const $T *$m;")),
    NULL};

static const glue scan_glue = {NULL,
    SNIPPETS(KILN_STRUCT("kiln_sums", KILN_PARTIALS, "$T $m[$n];")),
    SNIPPETS(
        KILN_FUNCTION_WITH("kiln_sums kiln_zero_sums(void)",
            "    kiln_sums sums;\n", KILN_PARTIALS, "KILN_EACH(c, $n) sums.$m[c] = 0;", "    return sums;\n"),
        KILN_FUNCTION_WITH("kiln_sums kiln_add(kiln_sums a, kiln_sums b)",
            "", KILN_PARTIALS, "KILN_EACH(c, $n) a.$m[c] = $A;", "    return a;\n"),
        KILN_FUNCTION_WITH("kiln_sums kiln_get_partials(const kiln_pixel *pixel)", "    kiln_sums sums;\n",
            KILN_PARTIALS, "KILN_EACH(c, $n) sums.$m[c] = kiln_is_on(pixel) ? pixel->$m[c] : 0;", "    return sums;\n"),
        KILN_FUNCTION("void kiln_set_partials(kiln_pixel *pixel, const kiln_sums *sums)",
            KILN_PARTIALS, "KILN_EACH(c, $n) pixel->$m[c] = sums->$m[c];"))};
/* clang-format on */

enum {
    MAX_GLUES = 4
};

/* Fills `glues` with what a skeleton is given, in order, and returns their number. */
static size_t glues_for(const kiln_formula *f, const char *file, bool is_gpu, const glue *glues[MAX_GLUES])
{
    bool is_stencil = strcmp(file, "skeletons/stencil.cl") == 0;
    size_t count = 0;
    glues[count++] = &formula_glue;
    if (strcmp(file, "skeletons/scan.cl") == 0) {
        glues[count++] = &scan_glue;
    } else if (is_stencil || strcmp(file, "skeletons/resample.cl") == 0) {
        glues[count++] = is_gpu ? &gpu_blocks_glue : &restrict_glue;
        if (is_stencil)
            glues[count++] = &stencil_glue;
        if (is_stencil && kiln_count_terms(f, KILN_PARTIAL))
            glues[count++] = &partial_tiles_glue;
    } else {
        if (!is_gpu && !kiln_is_tiled(f))
            glues[count++] = &restrict_glue;
        if (!kiln_is_tiled(f))
            glues[count++] = is_gpu ? &gpu_traversal_glue : &cpu_traversal_glue;
        if (strcmp(file, "skeletons/map.cl") == 0)
            glues[count++] = &map_glue;
        else if (strcmp(file, "skeletons/reduce.cl") == 0)
            glues[count++] = &reduce_glue;
    }
    return count;
}

/* The kernel's parameters, in the order in which kiln_dispatch_operands gives the arguments. */
static void write_parameters(const kiln_formula *f, kiln_buffer *out)
{
    kiln_buffer_puts(out, "#define KILN_PARAMETERS long rows, long cols");
    KILN_EACH_TERM(term, f) {
        const kiln_member m = kiln_member_of(f, term);
        for (size_t c = 0; c < kiln_number_count(term); c++)
            kiln_buffer_printf(out, ", %s %s_value_%zu", kiln_value_type(term->depth), term->name, c);
        if (!kiln_is_in_memory(term))
            continue;
        for (size_t entry = 0; entry < (kiln_is_listed(term) ? f->batch : 1); entry++)
            kiln_buffer_printf(out, ", global %suchar *%s_%zu, long %s_%zu_step, long %s_%zu_offset",
                               kiln_is_written(term) ? "" : "const ", m.text, entry, m.text, entry, m.text, entry);
        if (term->passes_length)
            kiln_buffer_printf(out, ", long %s_length", m.text);
    }
    kiln_buffer_puts(out, "\n");
}

static void write_matrix_value(const char *m, size_t batch, kiln_buffer *out)
{
    kiln_buffer_puts(out, ", {(global uchar *)(");
    for (size_t entry = 1; entry < batch; entry++)
        kiln_buffer_printf(out, "kiln_entry == %zu ? %s_%zu + %s_%zu_offset : ", entry, m, entry, m, entry);
    kiln_buffer_printf(out, "%s_0 + %s_0_offset), ", m, m);
    for (size_t entry = 1; entry < batch; entry++)
        kiln_buffer_printf(out, "kiln_entry == %zu ? %s_%zu_step : ", entry, m, entry);
    kiln_buffer_printf(out, "%s_0_step}", m);
}

static void write_operand_values(const kiln_formula *f, kiln_buffer *out)
{
    kiln_buffer_puts(out, "#define KILN_OPERANDS(kiln_entry) {rows, cols");
    KILN_EACH_TERM(term, f) {
        const kiln_member m = kiln_member_of(f, term);
        for (size_t c = 0; c < kiln_number_count(term); c++)
            kiln_buffer_printf(out, ", %s%s_value_%zu%s", c ? "" : "{", term->name, c,
                               c + 1 < kiln_number_count(term) ? "" : "}");
        if (kiln_is_in_memory(term))
            write_matrix_value(m.text, kiln_is_listed(term) ? f->batch : 1, out);
        if (term->passes_length)
            kiln_buffer_printf(out, ", %s_length", m.text);
    }
    kiln_buffer_puts(out, "}\n");
}

static void write_operands_type(const kiln_formula *f, kiln_buffer *out)
{
    kiln_buffer_puts(out, "\ntypedef struct {\n    long rows, cols;\n");
    KILN_EACH_TERM(term, f) {
        const kiln_member m = kiln_member_of(f, term);
        if (kiln_number_count(term))
            kiln_buffer_printf(out, "    %s %s[%zu];\n", kiln_value_type(term->depth), m.text, kiln_number_count(term));
        else if (kiln_is_in_memory(term))
            kiln_buffer_printf(out, "    kiln_matrix %s;\n", m.text);
        if (term->passes_length)
            kiln_buffer_printf(out, "    long %s_length;\n", m.text);
    }
    kiln_buffer_puts(out, "} kiln_operands;\n");
}

void kiln_write_glue_types(const kiln_formula *formula, const char *file, bool is_gpu, kiln_buffer *out)
{
    const glue *glues[MAX_GLUES];
    size_t count = glues_for(formula, file, is_gpu, glues);
    const bool has_mask = kiln_count_terms(formula, KILN_MASK) > 0;
    kiln_buffer_printf(out,
                       "#define KILN_MASKED %d\n#define KILN_KEEPS_OUTPUTS %d\n#define KILN_HAS_OUTPUTS %d\n"
                       "#define KILN_HAS_PARTIALS %d\n#define KILN_TILED %d\n#define KILN_COMPUTES_SOURCE %d\n",
                       formula->fused ? kiln_fused_mask(formula->fused) != KILN_NONE : has_mask, has_mask,
                       kiln_count_terms(formula, KILN_OUT) > 0, kiln_count_terms(formula, KILN_PARTIAL) > 0,
                       kiln_is_tiled(formula), formula->fused && formula->fused->stages[0].feeds_source);
    kiln_write_passed_values(formula, out);
    if (kiln_is_tiled(formula))
        kiln_write_tile_types(formula, out);
    if (kiln_count_selected(formula, KILN_TOTALS))
        kiln_buffer_printf(out, "#define KILN_LOCATED %zu\n", kiln_count_selected(formula, KILN_LOCATED_TOTALS));
    write_parameters(formula, out);
    write_operand_values(formula, out);
    kiln_buffer_puts(out, "\n#include <clkiln/skeletons/matrix.clh>\n");
    for (size_t i = 0; i < count; i++)
        if (glues[i]->header)
            kiln_buffer_printf(out, "#include <clkiln/skeletons/%s>\n", glues[i]->header);
    write_operands_type(formula, out);
    for (size_t i = 0; i < count; i++)
        kiln_write_snippets(formula, glues[i]->types, out);
    kiln_buffer_puts(out, "\n");
}

void kiln_write_glue_functions(const kiln_formula *formula, const char *file, bool is_gpu, kiln_buffer *out)
{
    const glue *glues[MAX_GLUES];
    size_t count = glues_for(formula, file, is_gpu, glues);
    for (size_t i = 0; i < count; i++)
        kiln_write_snippets(formula, glues[i]->functions, out);
}
