/* A sweep's results as a table, JSON and CSV. */
#include "cli/resources.h"
#include "cli/sweep.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHOWN_OK = 15,
    SHOWN_FAILED = 10
};

static char *title_of(const cli_sweep_plan *plan, size_t variant)
{
    char *title = cli_format("%s", plan->axis_count ? "" : "(the only variant)");
    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        char *longer =
            cli_format("%s%s%s=%s", title, axis ? " " : "", plan->axes[axis].name, cli_axis_value(plan, variant, axis));
        free(title);
        title = longer;
    }
    return title;
}

/* The columns for resources. One that the driver tells for no variant is left out. */
static const char *const resource_headings[] = {
    [CLKILN_RESOURCE_MAX_WORK_GROUP] = "max group", [CLKILN_RESOURCE_LOCAL_MEMORY] = "local B",
    [CLKILN_RESOURCE_PRIVATE_MEMORY] = "private B", [CLKILN_RESOURCE_REGISTERS] = "registers",
    [CLKILN_RESOURCE_SPILLS] = "spills B",
};

/* Returns a bit for each resource that has a column. */
static unsigned print_headings(const clkiln_result *ranking, size_t count)
{
    unsigned columns = 0;
    fputs("rank     median us  spread us  runs  of best", stdout);
    for (clkiln_resource resource = 0; resource < CLI_COUNT(resource_headings); resource++) {
        for (size_t i = 0; i < count; i++)
            columns |= (unsigned)cli_resource_is_known(ranking[i].resources, resource) << resource;
        if (columns & 1U << resource)
            printf("  %s", resource_headings[resource]);
    }
    puts("  variant");
    return columns;
}

static void print_row(const cli_sweep_plan *plan, const clkiln_result *result, const clkiln_result *best,
                      unsigned columns)
{
    bool is_ok = result->verdict == CLKILN_VERDICT_OK;
    if (is_ok)
        printf("%4td%c %12.2f %10.2f %5zu %7.2fx", result - best + 1, result->is_tie ? '=' : ' ', result->median_us,
               result->spread_us, result->count, best->median_us > 0 ? result->median_us / best->median_us : 1);
    else
        printf("      %-38s", clkiln_verdict_name(result->verdict));
    for (clkiln_resource resource = 0; resource < CLI_COUNT(resource_headings); resource++)
        if (columns & 1U << resource)
            printf("  %*s", (int)strlen(resource_headings[resource]),
                   cli_resource_text(result->resources, resource, "-").text);
    char *title = title_of(plan, result->variant);
    printf("  %s%s%.*s\n", title, is_ok ? "" : ": ", (int)strcspn(result->message, "\n"), result->message);
    free(title);
}

static bool expects_files(const cli_arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        if (arguments->items[i].is_written && !arguments->items[i].expect_path)
            return false;
    return true;
}

static bool is_first_stored(const clkiln_winner *winner)
{
    return winner->is_stored && !winner->is_rival_kept;
}

static const char *outcome_on(const clkiln_winner *winner, clkiln_shape_kind kind)
{
    return winner->passed & 1U << kind ? "passed" : winner->failed & 1U << kind ? "failed" : "unchecked";
}

static int first_line(const char *text)
{
    return (int)strcspn(text, "\n");
}

static void print_winner(const clkiln_winner *winner)
{
    if (winner->rival_verdict == CLKILN_VERDICT_OK)
        printf("Side by side, the first takes %.2f us and the stored winner %.2f us, so that is %s.\n",
               winner->median_us, winner->rival_us, winner->is_rival_kept ? "kept" : "replaced");
    else if (winner->rival_verdict)
        printf("The stored winner is replaced, because it no longer works (%s): %.*s\n",
               clkiln_verdict_name(winner->rival_verdict), first_line(winner->rival_message), winner->rival_message);
    printf("The winner serves the swept shape%s\n", winner->passed ? ", and the kinds that it passed:" : " only:");
    for (clkiln_shape_kind kind = 0; kind < CLKILN_SHAPE_KINDS; kind++)
        printf("  %-7s %s%s%.*s\n", clkiln_shape_kind_name(kind), outcome_on(winner, kind),
               *winner->reasons[kind] ? ": " : "", first_line(winner->reasons[kind]), winner->reasons[kind]);
}

void cli_sweep_print_table(const cli_sweep_results *results)
{
    const cli_sweep_plan *plan = results->plan;
    size_t count, ok = 0, ties = 0, wrong = 0, reference = clkiln_search_reference(results->search);
    const clkiln_result *ranking = clkiln_search_ranking(results->search, &count);
    printf("%s on %s\n", plan->call.kernel, results->device);
    unsigned columns = print_headings(ranking, count);
    for (size_t i = 0; i < count; i++) {
        bool is_ok = ranking[i].verdict == CLKILN_VERDICT_OK;
        if (plan->call.context.verbose ||
            (is_ok ? i < SHOWN_OK || ranking[i].variant == reference : i - ok < SHOWN_FAILED))
            print_row(plan, &ranking[i], ranking, columns);
        ok += is_ok;
        ties += ranking[i].is_tie;
        wrong += ranking[i].verdict == CLKILN_VERDICT_WRONG_OUTPUT;
    }
    printf("%zu of %zu variants tried, %zu ok", count, clkiln_space_count(plan->space), ok);
    if (ties)
        printf("; %zu tie with the first (=)", ties);
    printf("%s%s\n", is_first_stored(&results->winner) ? "; the first is stored" : "",
           ok > SHOWN_OK || count - ok > SHOWN_FAILED ? "; -v shows all" : "");
    if (ok && wrong > ok && !expects_files(&plan->call.arguments))
        printf("Most variants differ from the first one that ran, which may be the one that is wrong; give "
               "expect=PATH.\n");
    if (results->winner.is_stored)
        print_winner(&results->winner);
}

json_t *cli_samples_json(const double *samples_us, size_t count)
{
    json_t *list = cli_need(json_array());
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(samples_us[i]));
    return list;
}

static json_t *result_json(const cli_sweep_plan *plan, const clkiln_result *result)
{
    clkiln_variant *variant = cli_need(clkiln_space_variant(plan->space, result->variant, NULL));
    json_t *defines = cli_need(json_object());
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        if (strcmp(plan->axes[axis].name, "local") != 0 && strcmp(plan->axes[axis].name, "options") != 0)
            json_object_set_new(defines, plan->axes[axis].name,
                                cli_json_text(cli_axis_value(plan, result->variant, axis)));
    json_t *object =
        cli_need(json_pack("{sI so so so so so ss}", "index", (json_int_t)result->variant, "defines", defines,
                           "options", cli_json_text(variant->own_options), "local", cli_json_sizes(variant->local),
                           "per_item", cli_json_sizes(variant->per_item), "global", cli_json_sizes(variant->global),
                           "status", clkiln_verdict_name(result->verdict)));
    json_object_update_new(object, result->verdict == CLKILN_VERDICT_OK
                                       ? json_pack("{sf sf sb so}", "median_us", result->median_us, "spread_us",
                                                   result->spread_us, "tie", result->is_tie, "samples_us",
                                                   cli_samples_json(result->samples_us, result->count))
                                       : json_pack("{so}", "message", cli_json_text(result->message)));
    cli_resources_to_json(result->resources, object);
    clkiln_free(variant);
    return object;
}

static json_t *rival_json(const clkiln_winner *winner)
{
    if (!winner->rival_verdict)
        return json_null();
    json_t *rival =
        json_pack("{ss sb}", "status", clkiln_verdict_name(winner->rival_verdict), "kept", winner->is_rival_kept);
    json_object_update_new(rival,
                           winner->rival_verdict == CLKILN_VERDICT_OK
                               ? json_pack("{sf sf}", "median_us", winner->rival_us, "first_us", winner->median_us)
                               : json_pack("{so}", "message", cli_json_text(winner->rival_message)));
    return rival;
}

static json_t *shapes_json(const clkiln_winner *winner)
{
    json_t *shapes = cli_need(json_object());
    for (clkiln_shape_kind kind = 0; winner->is_stored && kind < CLKILN_SHAPE_KINDS; kind++)
        json_object_set_new(
            shapes, clkiln_shape_kind_name(kind),
            json_pack("{ss so}", "status", outcome_on(winner, kind), "message", cli_json_text(winner->reasons[kind])));
    return shapes;
}

json_t *cli_sweep_json(const cli_sweep_results *results)
{
    size_t count;
    const clkiln_result *ranking = clkiln_search_ranking(results->search, &count);
    json_t *variants = cli_need(json_array());
    for (size_t i = 0; i < count; i++)
        json_array_append_new(variants, result_json(results->plan, &ranking[i]));
    return json_pack("{ss so so sI sb so so so}", "sweep", results->id, "kernel",
                     cli_json_text(results->plan->call.kernel), "device", cli_json_text(results->device), "space",
                     (json_int_t)clkiln_space_count(results->plan->space), "stored", is_first_stored(&results->winner),
                     "rival", rival_json(&results->winner), "shapes", shapes_json(&results->winner), "variants",
                     variants);
}

/* A spreadsheet takes a cell that starts with = + - or @ for a formula, unless it is a number, so that gets an
 * apostrophe. */
static void write_cell(FILE *out, const char *text)
{
    char *end;
    (void)strtod(text, &end);
    bool is_formula = *text && strchr("=+-@\t", *text) && *end, quoted = strpbrk(text, "\",\r\n");
    fprintf(out, "%s%s", quoted ? "\"" : "", is_formula ? "'" : "");
    for (; *text; text++)
        fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quoted ? "\"" : "", out);
}

void cli_sweep_write_csv(FILE *out, const cli_sweep_results *results)
{
    const cli_sweep_plan *plan = results->plan;
    size_t count;
    const clkiln_result *ranking = clkiln_search_ranking(results->search, &count);
    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        write_cell(out, plan->axes[axis].name);
        fputc(',', out);
    }
    fputs("status,median_us,spread_us,runs,tie,message", out);
    for (clkiln_resource resource = 0; clkiln_resource_name(resource); resource++)
        fprintf(out, ",%s", clkiln_resource_name(resource));
    fputc('\n', out);
    for (const clkiln_result *result = ranking; result < ranking + count; result++) {
        for (size_t axis = 0; axis < plan->axis_count; axis++) {
            write_cell(out, cli_axis_value(plan, result->variant, axis));
            fputc(',', out);
        }
        if (result->verdict == CLKILN_VERDICT_OK)
            fprintf(out, "ok,%.3f,%.3f,%zu,%d,", result->median_us, result->spread_us, result->count, result->is_tie);
        else
            fprintf(out, "%s,,,,,", clkiln_verdict_name(result->verdict));
        write_cell(out, result->message);
        for (clkiln_resource resource = 0; clkiln_resource_name(resource); resource++)
            fprintf(out, ",%s", cli_resource_text(result->resources, resource, "").text);
        fputc('\n', out);
    }
}
