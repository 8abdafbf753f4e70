/* What the commands of the clkiln program share. The program may exit when memory runs out; the library never does. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <argp.h>
#include <clkiln.h>
#include <jansson.h>
#include <stdio.h>

#define CLI_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define CLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    CLI_EXIT_FAILED = 1,
    CLI_EXIT_USAGE = 2,
    CLI_EXIT_NO_DEVICE = 3,
};

/* Each takes the arguments after its own name, with "clkiln NAME" first, and returns the exit status. */
int cli_devices(int argc, char **argv);
int cli_doctor(int argc, char **argv);
int cli_build(int argc, char **argv);
int cli_inspect(int argc, char **argv);
int cli_run(int argc, char **argv);
int cli_sweep(int argc, char **argv);
int cli_precompile(int argc, char **argv);
int cli_exec(int argc, char **argv);
int cli_cache(int argc, char **argv);
int cli_embed(int argc, char **argv);
int cli_op(int argc, char **argv);
int cli_map(int argc, char **argv);
int cli_reduce(int argc, char **argv);
int cli_stencil(int argc, char **argv);
int cli_resample(int argc, char **argv);
int cli_scan(int argc, char **argv);
int cli_tune(int argc, char **argv);

/* Raises an error unless there is one already, and returns false. */
bool cli_fail(clkiln_error **error, clkiln_status status, const char *format, ...) CLI_PRINTF(3, 4);
/* Prints and frees an error, which may be NULL, and returns the exit status for it. */
int cli_finish(clkiln_error *error);
int cli_exit_status(clkiln_status status);

/* These exit if memory runs out. */
void *cli_need(void *allocated) __attribute__((returns_nonnull));
void *cli_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *cli_format(const char *format, ...) CLI_PRINTF(1, 2) __attribute__((returns_nonnull));

/* Asks for huge pages, before a block is touched: faulting in small ones takes longer than most kernels. */
void cli_expect_filling(void *block, size_t size);

/* A JSON string; bytes that are not UTF-8 become '?'. */
json_t *cli_json_text(const char *text);
/* An array of the sizes before the first 0. */
json_t *cli_json_sizes(const size_t sizes[3]);
/* Prints to standard output, and drops the reference. */
void cli_print_json(json_t *value);
/* "" for a field that is absent. */
const char *cli_json_get(const json_t *object, const char *key);

typedef struct cli_number_text {
    char text[40];
} cli_number_text;

/* "1.5 MiB". */
cli_number_text cli_size(uint64_t bytes);
/* The shortest text that reads back as the same number, which is usually the one that a person wrote. */
cli_number_text cli_real(double number);
double cli_seconds(void);

/* Parses an integer in [min, max], with nothing after it. */
bool cli_parse_count(const char *text, uint64_t min, uint64_t max, uint64_t *count);

#endif
