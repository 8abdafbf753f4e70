#include "precompile/formula.h"

#include "manifest/read.h"
#include "manifest/words.h"

#include <clkiln/stencil.h>

#define SHARED_KEYS "code, header, options, include, operands, per_pixel, mask"
#define SHARED_FIELDS(d)                                                                          \
    .code = (d)->code, .header = (d)->header, .options = (d)->options, .operands = (d)->operands, \
    .operand_count = (d)->operand_count, .per_pixel = (d)->per_pixel, .mask = (d)->mask,          \
    .list_length = (d)->list_length, .prepare = (d)->prepare

enum {
    MAX_CHANNELS = 16
};

/* A depth alone stays a depth, so that an output takes its channels from the input. */
static uint32_t read_type(const kiln_location *at, const json_t *entry, const char *key)
{
    const char *name = kiln_read_text(at, entry, key);
    clkiln_error *trouble = NULL;
    clkiln_type type = name ? clkiln_type_parse(name, &trouble) : CLKILN_TYPE_NONE;
    kiln_relay(KILN_AT_KEY(at, key), trouble);
    return name && !strpbrk(name, "cC") ? (uint32_t)clkiln_type_depth(type) : (uint32_t)type;
}

static void read_operand(kiln_replay *r, const kiln_location *at, json_t *entry, size_t list_length,
                         clkiln_operand *operand)
{
    json_t *names = json_object_get(entry, "matrix");
    if (!kiln_check_keys(at, entry, "name, role, type, matrix, values"))
        return;
    operand->name = kiln_read_text(at, entry, "name");
    operand->role = kiln_read_word(at, entry, "role", kiln_role_words);
    operand->type = read_type(at, entry, "type");
    const clkiln_arg values = kiln_replay_numbers(r, KILN_AT_KEY(at, "values"), json_object_get(entry, "values"), NULL);
    operand->values = values.value.lanes;
    operand->value_count = values.size;
    operand->type |= CLKILN_VALUES_ARE(values.flags);
    bool is_table = operand->role == CLKILN_ROLE_TABLE;
    bool takes_values =
        operand->role == CLKILN_ROLE_SCALAR || operand->role == CLKILN_ROLE_TAPS || (is_table && !names);
    bool takes_matrix = !takes_values && operand->role != CLKILN_ROLE_PARTIAL;
    if (!operand->name || !operand->role)
        kiln_refuse(at, "needs a \"name\" and a \"role\"");
    else if (takes_values != (operand->values != NULL) || takes_matrix != (names != NULL))
        kiln_refuse(at, "has the role \"%s\", so it must have %s", kiln_role_words[operand->role],
                    is_table       ? "either a \"matrix\" or \"values\""
                    : takes_values ? "\"values\" and no \"matrix\""
                    : takes_matrix ? "a \"matrix\" and no \"values\""
                                   : "no \"matrix\" and no \"values\"");
    if (!names)
        return;
    operand->mats = kiln_replay_allocate(r, list_length, sizeof(clkiln_mat *));
    kiln_replay_fill(r, KILN_AT_KEY(at, "matrix"), names, operand->role == CLKILN_ROLE_OUT, operand->mats,
                     is_table ? 1 : list_length);
}

static void read_total(const kiln_location *at, json_t *entry, clkiln_total *total)
{
    if (!kiln_check_keys(at, entry, "name, combiner, depth, combine, identity"))
        return;
    total->name = kiln_read_text(at, entry, "name");
    total->combiner = kiln_read_word(at, entry, "combiner", kiln_combiner_words);
    total->depth = read_type(at, entry, "depth");
    total->combine = kiln_read_text(at, entry, "combine");
    total->identity = kiln_read_text(at, entry, "identity");
    if (!total->name || !total->combiner)
        kiln_refuse(at, "needs a \"name\" and a \"combiner\"");
}

/* As on the command line, fewer numbers than channels are repeated. */
static clkiln_border read_border(kiln_replay *r, const kiln_location *at, json_t *step, double fill[4],
                                 const int64_t **s64, const uint64_t **u64)
{
    const clkiln_arg given = kiln_replay_numbers(r, KILN_AT_KEY(at, "fill"), json_object_get(step, "fill"), NULL);
    void *numbers = given.flags ? kiln_replay_allocate(r, 4, sizeof *fill) : fill;
    *s64 = given.flags == CLKILN_S64 ? numbers : NULL;
    *u64 = given.flags == CLKILN_U64 ? numbers : NULL;
    if (given.size > 4)
        kiln_refuse(KILN_AT_KEY(at, "fill"), "must be one to four numbers");
    for (size_t c = 0; numbers && given.size && c < 4; c++)
        memcpy((double *)numbers + c, &given.value.lanes[c % given.size], sizeof *fill);
    return (clkiln_border)kiln_read_word(at, step, "border", kiln_border_words);
}

static void call_map(kiln_replay *r, const kiln_location *at, json_t *step, const clkiln_map_desc *shared)
{
    (void)step;
    if (r->queue)
        clkiln_map(r->queue, shared, at->error);
}

static void call_reduce(kiln_replay *r, const kiln_location *at, json_t *step, const clkiln_map_desc *shared)
{
    json_t *totals = json_object_get(step, "totals"), *results = json_object_get(step, "results");
    json_t *to_device = json_object_get(step, "to_device");
    clkiln_reduce_desc desc = *CLKILN_REDUCE(SHARED_FIELDS(shared), .total_count = kiln_item_count(totals),
                                             .result_count = kiln_item_count(results));
    clkiln_total *read = kiln_replay_allocate(r, desc.total_count, sizeof *read);
    const char **codes = kiln_replay_allocate(r, desc.result_count, sizeof *codes);
    const kiln_location *at_totals = KILN_AT_KEY(at, "totals");
    for (size_t i = 0; !*at->error && i < desc.total_count; i++)
        read_total(KILN_AT_INDEX(at_totals, i), kiln_item_at(totals, i), &read[i]);
    for (size_t i = 0; !*at->error && i < desc.result_count; i++)
        if (!(codes[i] = json_string_value(kiln_item_at(results, i))))
            kiln_refuse(KILN_AT_KEY(at, "results"), "must be expressions, as strings");
    desc.totals = read;
    desc.result_depth = read_type(at, step, "result_depth");
    desc.results = desc.result_count ? codes : NULL;
    bool to_host;
    if (kiln_read_flag(at, step, "to_host", &to_host) && (!desc.total_count || (!to_host && !to_device)))
        kiln_refuse(at, "needs \"totals\", and either a matrix's name in \"to_device\" or \"to_host\": true");
    if (to_host && r->queue)
        desc.to_host = kiln_replay_allocate(r, (desc.result_count + 3 * desc.total_count) * desc.list_length,
                                            MAX_CHANNELS * sizeof(double));
    if (to_device) {
        desc.to_device = kiln_replay_allocate(r, desc.list_length, sizeof(clkiln_mat *));
        kiln_replay_fill(r, KILN_AT_KEY(at, "to_device"), to_device, true, desc.to_device, desc.list_length);
    }
    if (r->queue)
        clkiln_reduce(r->queue, &desc, at->error);
    kiln_replay_adopt(r, to_device, desc.to_device);
}

static void call_stencil(kiln_replay *r, const kiln_location *at, json_t *step, const clkiln_map_desc *shared)
{
    clkiln_stencil_desc desc = *CLKILN_STENCIL(SHARED_FIELDS(shared), .across = kiln_read_text(at, step, "across"));
    bool is_separable = strcmp(kiln_json_get(step, "call"), "separable") == 0;
    desc.border = read_border(r, at, step, desc.fill, &desc.fill_s64, &desc.fill_u64);
    desc.width = kiln_read_size(at, step, "width");
    desc.height = kiln_read_size(at, step, "height");
    if (!desc.width || !desc.height || (is_separable && !desc.across))
        kiln_refuse(at, "needs %sthe window's \"width\" and \"height\"", is_separable ? "\"across\", and " : "");
    if (r->queue)
        (is_separable ? clkiln_separable : clkiln_stencil)(r->queue, &desc, at->error);
}

static void call_resample(kiln_replay *r, const kiln_location *at, json_t *step, const clkiln_map_desc *shared)
{
    clkiln_resample_desc desc = *CLKILN_RESAMPLE(SHARED_FIELDS(shared));
    desc.border = read_border(r, at, step, desc.fill, &desc.fill_s64, &desc.fill_u64);
    desc.interpolation = (clkiln_interpolation)kiln_read_word(at, step, "interpolation", kiln_interpolation_words);
    desc.rows = kiln_read_size(at, step, "rows");
    desc.cols = kiln_read_size(at, step, "cols");
    if (r->queue)
        clkiln_resample(r->queue, &desc, at->error);
}

static void call_scan(kiln_replay *r, const kiln_location *at, json_t *step, const clkiln_map_desc *shared)
{
    clkiln_scan_desc desc = *CLKILN_SCAN(SHARED_FIELDS(shared), .summand = kiln_read_text(at, step, "summand"));
    desc.direction = (clkiln_direction)kiln_read_word(at, step, "direction", kiln_direction_words);
    if (r->queue)
        clkiln_scan(r->queue, &desc, at->error);
}

typedef struct skeleton {
    const char *name, *keys;
    void (*call)(kiln_replay *r, const kiln_location *at, json_t *step, const clkiln_map_desc *shared);
} skeleton;

static const skeleton *find_skeleton(const char *name)
{
    static const skeleton skeletons[] = {
        {"map", SHARED_KEYS, call_map},
        {"reduce", SHARED_KEYS ", totals, results, result_depth, to_device, to_host", call_reduce},
        {"stencil", SHARED_KEYS ", width, height, border, fill", call_stencil},
        {"separable", SHARED_KEYS ", across, width, height, border, fill", call_stencil},
        {"resample", SHARED_KEYS ", interpolation, rows, cols, border, fill", call_resample},
        {"scan", SHARED_KEYS ", summand, direction", call_scan},
    };
    for (size_t i = 0; i < KILN_COUNT(skeletons); i++)
        if (strcmp(name, skeletons[i].name) == 0)
            return &skeletons[i];
    return NULL;
}

const char *kiln_formula_keys(const char *name)
{
    const skeleton *found = find_skeleton(name);
    return found ? found->keys : NULL;
}

void kiln_replay_formula(kiln_replay *r, const kiln_location *at, json_t *step)
{
    json_t *entries = json_object_get(step, "operands");
    const kiln_location *at_operands = KILN_AT_KEY(at, "operands");
    clkiln_operand operands[CLKILN_MAX_OPERANDS] = {{0}};
    clkiln_map_desc desc = *CLKILN_MAP(.code = kiln_read_text(at, step, "code"), .operands = operands, .list_length = 1,
                                       .prepare = r->prepare);
    if (!desc.code || !json_array_size(entries) || json_array_size(entries) > CLKILN_MAX_OPERANDS) {
        kiln_refuse(at, "needs \"code\", and a list of 1 to %d \"operands\"", CLKILN_MAX_OPERANDS);
        return;
    }
    desc.operand_count = json_array_size(entries);
    for (size_t i = 0; i < desc.operand_count; i++) {
        size_t length = kiln_item_count(json_object_get(json_array_get(entries, i), "matrix"));
        desc.list_length = length > desc.list_length ? length : desc.list_length;
    }
    for (size_t i = 0; i < desc.operand_count; i++)
        read_operand(r, KILN_AT_INDEX(at_operands, i), json_array_get(entries, i), desc.list_length, &operands[i]);
    desc.header = kiln_read_text(at, step, "header");
    kiln_read_flag(at, step, "per_pixel", &desc.per_pixel);
    desc.mask = kiln_replay_matrix(r, KILN_AT_KEY(at, "mask"), json_object_get(step, "mask"));
    clkiln_options *options = kiln_read_options(at, step);
    desc.options = options && *clkiln_options_text(options) ? clkiln_options_text(options) : NULL;
    find_skeleton(kiln_json_get(step, "call"))->call(r, at, step, &desc);
    for (size_t i = 0; i < desc.operand_count; i++)
        if (operands[i].role == CLKILN_ROLE_OUT)
            kiln_replay_adopt(r, json_object_get(json_array_get(entries, i), "matrix"), operands[i].mats);
    clkiln_options_unref(options);
}
