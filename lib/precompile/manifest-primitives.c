/* The primitives that a manifest lists: checking them against the table, and tuning them. */
#include "device/opencl.h"
#include "manifest/read.h"
#include "precompile/primitive.h"

#include <stdlib.h>
#include <strings.h>

static const char *word_at(json_t *words, size_t index)
{
    const char *word = json_string_value(kiln_item_at(words, index));
    return word ? word : "";
}

/* Every value is parsed now, so that a slip shows before any work. */
static bool check_parameters(const kiln_location *at, const clkiln_op *op, json_t *parameters)
{
    const char *name;
    json_t *values;
    clkiln_error *trouble = NULL;
    json_object_foreach(parameters, name, values) {
        size_t index = kiln_param_index(op, name, &trouble), count;
        for (size_t i = 0; i < kiln_item_count(values); i++) {
            kiln_buffer text = {0};
            kiln_spell_value(&text, kiln_item_at(values, i));
            kiln_buffer_check(&text, &trouble);
            free(clkiln_op_param_parse(op->params[index], kiln_buffer_text(&text), &count, &trouble));
            kiln_buffer_free(&text);
        }
    }
    kiln_location at_parameters = kiln_at_key(at, "parameters");
    return kiln_relay(&at_parameters, trouble);
}

/* Adds a program for each of the types that the primitive takes. */
static void add_types(const kiln_location *at, const kiln_primitives_entry *entry, const clkiln_op *op,
                      clkiln_manifest *manifest)
{
    kiln_location at_type = kiln_at_key(at, "type");
    check_parameters(at, op, entry->parameters);
    for (size_t i = 0; !*at->error && i < kiln_item_count(entry->types); i++) {
        clkiln_error *trouble = NULL;
        kiln_manifest_program program = {.title = op->name, .primitive = entry->model, .defines = entry->parameters};
        kiln_manifest_primitive *primitive = &program.primitive;
        primitive->name = op->name;
        primitive->type = clkiln_type_parse(word_at(entry->types, i), &trouble);
        clkiln_mat_desc shapes[CLKILN_MAX_OP_MATS];
        if (kiln_relay(&at_type, trouble) &&
            clkiln_op_shapes(op, CLKILN_MAT(.rows = primitive->rows, .cols = primitive->cols, .type = primitive->type),
                             shapes, NULL))
            kiln_manifest_add(at, manifest, &program, entry->variants);
    }
}

/* A name is a primitive's, or else a family's, or "all". */
static void add_name(const kiln_location *at, const kiln_primitives_entry *entry, const char *name,
                     clkiln_manifest *manifest)
{
    clkiln_error *trouble = NULL;
    const clkiln_op *named = clkiln_op_find(name, &trouble), *op;
    size_t before = manifest->variant_count;
    bool is_known = false;
    for (size_t i = 0; !*at->error && (op = clkiln_op_at(i)); i++) {
        if (named ? op == named : strcasecmp(name, "all") == 0 || strcasecmp(name, op->family) == 0) {
            is_known = true;
            add_types(at, entry, op, manifest);
        }
    }
    kiln_location at_name = kiln_at_key(at, "name");
    if (is_known)
        clkiln_error_free(trouble);
    else
        kiln_relay(&at_name, trouble);
    if (manifest->variant_count == before) {
        char *types = named ? clkiln_op_types(named, at->error) : NULL;
        kiln_refuse(at, "%s takes none of these types%s%s", name, types ? "; it takes " : "", types ? types : "");
        free(types);
    }
}

static void add_primitives(const kiln_location *at, const kiln_primitives_entry *entry, clkiln_manifest *manifest)
{
    for (size_t i = 0; !*at->error && i < kiln_item_count(entry->names); i++)
        add_name(at, entry, word_at(entry->names, i), manifest);
}

clkiln_manifest *clkiln_manifest_new(const clkiln_manifest_desc *desc, clkiln_error **error)
{
    clkiln_manifest_desc ours;
    if (kiln_stuck(error) || KILN_DESC_READ(&ours, desc, error) != CLKILN_OK ||
        KILN_ENTER(error, (ours.path || ours.primitives) && !ours.primitives == !ours.types,
                   "a path, or both primitives and types") != CLKILN_OK)
        return NULL;
    clkiln_error *trouble = NULL;
    clkiln_manifest *manifest = kiln_manifest_read(&ours, add_primitives, &trouble);
    kiln_forward(error, trouble);
    return manifest;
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
        kiln_variant_free(&l.variant);
    }
    return kiln_forward(error, trouble);
}
