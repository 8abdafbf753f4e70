#include "cli/primitive.h"

#include <string.h>

size_t cli_param_count(const clkiln_op *op)
{
    size_t count = 0;
    while (op->params[count])
        count++;
    return count;
}

bool cli_values_parse(cli_values *values, const clkiln_op *op, size_t index, const char *text, clkiln_error **error)
{
    clkiln_free(values->owned[index]);
    values->owned[index] =
        clkiln_op_param_parse(op->params[index], text + (*text == ' '), &values->of[index].count, error);
    uint64_t integers[4];
    clkiln_depth depth = *error ? 0 : clkiln_parse_large_integers(text, integers, CLI_COUNT(integers));
    if (depth)
        memcpy(values->owned[index], integers, values->of[index].count * sizeof *integers);
    values->of[index] = clkiln_value_of(depth, values->owned[index], values->of[index].count);
    return !*error;
}

void cli_values_free(cli_values *values)
{
    for (size_t i = 0; i < CLKILN_MAX_OP_PARAMS; i++)
        clkiln_free(values->owned[i]);
    *values = (cli_values){0};
}

void cli_print_tuned(void *user, const char *kernel, clkiln_space *space, clkiln_search *search)
{
    size_t count;
    const clkiln_result *ranking = clkiln_search_ranking(search, &count), *first = ranking;
    for (size_t i = 0; i < count; i++)
        first = ranking[i].verdict == CLKILN_VERDICT_OK && ranking[i].variant < first->variant ? &ranking[i] : first;
    clkiln_variant *best = cli_need(clkiln_space_variant(space, ranking->variant, NULL));
    clkiln_winner winner;
    bool is_kept = clkiln_search_winner(search, &winner) && winner.is_rival_kept;
    printf("%s, kernel %s: %.1f us, and %.1f us by default; best of %zu: %s%s\n", (const char *)user, kernel,
           ranking->median_us, first->median_us, count, best->own_options,
           is_kept ? "; the stored winner is no slower, and is kept" : "");
    fflush(stdout);
    clkiln_free(best);
}
