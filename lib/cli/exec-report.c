#include "cli/exec-report.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

/* An array of the file's lines. One that a killed process left unfinished is skipped. */
static json_t *read_lines(const char *path)
{
    json_t *lines = cli_need(json_array());
    FILE *file = fopen(path, "re");
    char *text = NULL;
    for (size_t capacity = 0; file && getline(&text, &capacity, file) > 0;)
        json_array_append_new(lines, json_loads(text, 0, NULL));
    free(text);
    if (file)
        fclose(file);
    return lines;
}

bool cli_print_layer_log(const char *path)
{
    size_t i;
    bool is_loaded = false;
    json_t *lines = read_lines(path), *shown = cli_need(json_object()), *line;
    json_array_foreach(lines, i, line) {
        const char *kind = json_object_get(line, "error") ? "error" : "warning", *message = cli_json_get(line, kind);
        is_loaded |= json_is_true(json_object_get(line, "loaded"));
        if (*message && !json_object_get(shown, message))
            fprintf(stderr, "clkiln: %s: %s\n", kind, message);
        json_object_set_new(shown, message, json_true());
    }
    json_decref(shown);
    json_decref(lines);
    return is_loaded;
}

static void print_build(const json_t *build)
{
    const char *reason = cli_json_get(build, "reason");
    fprintf(stderr, "clkiln: %s: %s (%.1f ms)", cli_json_get(build, "outcome"), cli_json_get(build, "program"),
            json_number_value(json_object_get(build, "ms")));
    for (const char *separator = ": "; *reason; separator = "; ") {
        size_t length = strcspn(reason, "\n");
        fprintf(stderr, "%s%.*s", separator, (int)length, reason);
        reason += length + (reason[length] != '\0');
    }
    fputc('\n', stderr);
}

void cli_print_layer_stats(const char *path)
{
    static const char *const outcomes[] = {"hit", "miss", "passed through", "refused"};
    size_t i, counts[CLI_COUNT(outcomes)] = {0};
    double saved_ms = 0;
    json_t *builds = read_lines(path), *build;
    json_array_foreach(builds, i, build) {
        print_build(build);
        for (size_t j = 0; j < CLI_COUNT(outcomes); j++)
            counts[j] += strcmp(cli_json_get(build, "outcome"), outcomes[j]) == 0;
        if (json_object_get(build, "compile_ms"))
            saved_ms += json_number_value(json_object_get(build, "compile_ms")) -
                        json_number_value(json_object_get(build, "ms"));
    }
    fprintf(stderr, "clkiln: %zu hit%s, %zu miss%s, %zu passed through", counts[0], counts[0] == 1 ? "" : "s",
            counts[1], counts[1] == 1 ? "" : "es", counts[2]);
    if (counts[3])
        fprintf(stderr, ", %zu refused", counts[3]);
    fprintf(stderr, "; %.3f s of compiling saved\n", saved_ms > 0 ? saved_ms / 1000 : 0);
    json_decref(builds);
}

static int is_trace(const struct dirent *item)
{
    return strstr(item->d_name, ".json") != NULL;
}

bool cli_merge_traces(const char *folder, FILE *out)
{
    struct dirent **items = NULL;
    json_t *events = cli_need(json_array());
    int count = scandir(folder, &items, is_trace, versionsort);
    for (int i = 0; i < count; i++) {
        char *path = cli_format("%s/%s", folder, items[i]->d_name);
        json_t *more = json_load_file(path, 0, NULL);
        if (json_array_extend(events, more) != 0)
            fputs("clkiln: warning: the trace lacks a process that was killed while writing its part\n", stderr);
        json_decref(more);
        free(path);
        free(items[i]);
    }
    free(items);
    bool is_written = json_dumpf(events, out, JSON_COMPACT | JSON_REAL_PRECISION(16)) == 0;
    json_decref(events);
    return is_written;
}
