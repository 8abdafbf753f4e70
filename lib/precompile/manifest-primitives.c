/* Opening a manifest, with its primitives read against their table, and tuning what it lists. */
#include "device/opencl.h"
#include "manifest/read.h"
#include "precompile/calls.h"
#include "precompile/primitive.h"

#include <stdlib.h>
#include <strings.h>

static const char *word_at(json_t *words, size_t index)
{
    const char *word = json_string_value(kiln_item_at(words, index));
    return word ? word : "";
}

static void check_parameter(const void *user, const char *name, const char *text, clkiln_error **error)
{
    const clkiln_op *op = user;
    size_t index = kiln_param_index(op, name, error), count;
    if (text)
        free(clkiln_op_param_parse(op->params[index], text, &count, error));
}

/* Adds a program for each of the entry's types that the primitive takes. */
static void add_types(const kiln_location *at, json_t *entry, const clkiln_op *op, kiln_manifest_primitive primitive,
                      clkiln_manifest *manifest)
{
    json_t *types = json_object_get(entry, "type"), *parameters = json_object_get(entry, "parameters");
    size_t variants;
    primitive.name = op->name;
    kiln_read_variants(KILN_AT_KEY(at, "parameters"), parameters, check_parameter, op, &variants);
    for (size_t i = 0; !*at->error && i < kiln_item_count(types); i++) {
        clkiln_error *trouble = NULL;
        primitive.type = clkiln_type_parse(word_at(types, i), &trouble);
        clkiln_mat_desc shapes[CLKILN_MAX_OP_MATS];
        if (kiln_relay(KILN_AT_KEY(at, "type"), trouble) &&
            clkiln_op_shapes(op, CLKILN_MAT(.rows = primitive.rows, .cols = primitive.cols, .type = primitive.type),
                             shapes, NULL))
            kiln_manifest_add(
                at, manifest,
                &(kiln_manifest_program){.title = op->name, .primitive = primitive, .defines = parameters}, variants);
    }
}

/* A name is a primitive's, or else a family's, or "all". */
static void add_name(const kiln_location *at, json_t *entry, const char *name, kiln_manifest_primitive model,
                     clkiln_manifest *manifest)
{
    clkiln_error *trouble = NULL;
    const clkiln_op *named = clkiln_op_find(name, &trouble), *op;
    size_t before = manifest->variant_count;
    bool is_known = false;
    for (size_t i = 0; !*at->error && (op = clkiln_op_at(i)); i++) {
        if (named ? op == named : strcasecmp(name, "all") == 0 || strcasecmp(name, op->family) == 0) {
            is_known = true;
            add_types(at, entry, op, model, manifest);
        }
    }
    if (is_known)
        clkiln_error_free(trouble);
    else
        kiln_relay(KILN_AT_KEY(at, "name"), trouble);
    if (manifest->variant_count == before) {
        char *types = named ? clkiln_op_types(named, at->error) : NULL;
        kiln_refuse(at, "%s takes none of these types%s%s", name, types ? "; it takes " : "", types ? types : "");
        free(types);
    }
}

/* 0.1.0 called the shape "size". */
static bool read_shape(const kiln_location *at, json_t *entry, kiln_manifest_primitive *primitive)
{
    const char *key = json_object_get(entry, "size") ? "size" : "shape";
    if (json_object_get(entry, "size") && json_object_get(entry, "shape"))
        return kiln_refuse(at, "has both \"shape\" and \"size\", which is its older name; keep only \"shape\"");
    return kiln_read_shape(KILN_AT_KEY(at, key), json_object_get(entry, key), &primitive->rows, &primitive->cols);
}

static void read_primitives(const kiln_location *at, json_t *entry, clkiln_manifest *manifest)
{
    kiln_manifest_primitive model = {.rows = KILN_DEFAULT_ROWS, .cols = KILN_DEFAULT_COLS};
    json_t *names = json_object_get(entry, "name");
    if (kiln_read_flag(at, entry, "mask", &model.with_mask) && kiln_read_flag(at, entry, "list", &model.as_list) &&
        read_shape(at, entry, &model) && !(kiln_item_count(names) && kiln_item_count(json_object_get(entry, "type"))))
        kiln_refuse(at, "needs a \"name\" and a \"type\"");
    for (size_t i = 0; !*at->error && i < kiln_item_count(names); i++)
        add_name(at, entry, word_at(names, i), model, manifest);
}

/* A list of the words between the commas. */
static json_t *split_words(const char *text, clkiln_error **error)
{
    json_t *words = json_array();
    char *copy = strdup(text), *rest = copy;
    do {
        if (!copy || json_array_append_new(words, kiln_json_text(strsep(&rest, ","))) != 0)
            kiln_raise_memory(error);
    } while (rest);
    free(copy);
    return words;
}

static void fill(clkiln_manifest *manifest, const clkiln_manifest_desc *desc, clkiln_error **error)
{
    const kiln_location top = {.path = desc->path, .error = error};
    if (desc->path)
        kiln_manifest_read(&top, manifest);
    kiln_read_list(&top, manifest, "primitives", "name, type, parameters, mask, list, shape, size", read_primitives);
    kiln_read_calls(&top, manifest);
    if (!desc->primitives)
        return;
    json_t *entry =
        json_pack("{so so s[II]}", "name", split_words(desc->primitives, error), "type",
                  split_words(desc->types, error), "shape", (json_int_t)(desc->rows ? desc->rows : KILN_DEFAULT_ROWS),
                  (json_int_t)(desc->cols ? desc->cols : KILN_DEFAULT_COLS));
    if (!entry)
        kiln_raise_memory(error);
    read_primitives(&(kiln_location){.error = error}, entry, manifest);
    json_decref(entry);
}

clkiln_manifest *clkiln_manifest_new(const clkiln_manifest_desc *desc, clkiln_error **error)
{
    clkiln_manifest_desc ours;
    if (kiln_stuck(error) || KILN_DESC_READ(&ours, desc, error) != CLKILN_OK ||
        KILN_ENTER(error, (ours.path || ours.primitives) && !ours.primitives == !ours.types,
                   "a path, or both primitives and types") != CLKILN_OK)
        return NULL;
    clkiln_error *trouble = NULL;
    clkiln_manifest *manifest = malloc(sizeof *manifest);
    if (manifest)
        *manifest = (clkiln_manifest){.refs = 1, .generated = json_object()};
    if (manifest && manifest->generated)
        fill(manifest, &ours, &trouble);
    else
        kiln_raise_memory(&trouble);
    if (kiln_forward(error, trouble) == CLKILN_OK)
        return manifest;
    clkiln_manifest_unref(manifest);
    return NULL;
}

typedef struct listener {
    clkiln_manifest_tuned_fn tuned;
    void *user;
    kiln_variant variant;
} listener;

static void pass_on(void *user, const char *kernel, clkiln_space *space, clkiln_search *search)
{
    const listener *l = user;
    if (l->tuned)
        l->tuned(l->user, l->variant.title.data, kernel, space, search);
}

clkiln_status clkiln_manifest_tune(clkiln_context *context, clkiln_manifest *manifest, const clkiln_search_desc *search,
                                   clkiln_manifest_tuned_fn tuned, void *user, clkiln_error **error)
{
    clkiln_status status = KILN_ENTER_CL(error, context && manifest, "a context and a manifest");
    if (status != CLKILN_OK)
        return status;
    listener l = {.tuned = tuned, .user = user};
    const clkiln_preparation *prepare =
        CLKILN_PREPARATION(.tune = search ? search : CLKILN_SEARCH(.trials = 0), .tuned = pass_on, .user = &l);
    clkiln_error *trouble = NULL;
    for (size_t i = 0; !trouble && i < manifest->variant_count; i++) {
        if (kiln_manifest_variant(manifest, i, &l.variant, &trouble) == CLKILN_OK && l.variant.program->primitive.name)
            kiln_prepare_primitive(context, &l.variant.program->primitive, kiln_buffer_bytes(&l.variant.parameters),
                                   false, prepare, &trouble);
        else if (l.variant.program->calls.item)
            kiln_prepare_calls(context, &l.variant.program->calls, prepare, &trouble);
        kiln_variant_free(&l.variant);
    }
    return kiln_forward(error, trouble);
}
