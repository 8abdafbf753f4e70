/* Flags that several commands take, as argp children. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "cli/cli.h"

/* --device, --binary-path and --verbose. */
typedef struct cli_context_flags {
    const char *device, *binary_path;
    bool verbose;
} cli_context_flags;

extern const struct argp cli_context_argp;

/* Its log goes to standard error. flags must outlive the context. */
clkiln_context_desc cli_context_desc(cli_context_flags *flags);
clkiln_context *cli_open_context(cli_context_flags *flags, clkiln_error **error);

/* -D, -U, -I and --options, into a clkiln_options * that starts NULL and is the caller's to release. */
extern const struct argp cli_build_argp;

/* Exits on a usage error. Negative numbers reach the parser as arguments, with a space before them. */
void cli_parse(const struct argp *argp, int argc, char **argv, void *input);

/* --shard I/N. Shards 1 to N and 0 to N-1 both cover everything, so the numbers of GNU Parallel and of Slurm both work.
 */
typedef struct cli_shard {
    uint64_t index, count;
} cli_shard;

void cli_parse_shard(const struct argp_state *state, const char *text, cli_shard *shard);

/* These parse the value of a flag, and exit if it is wrong. The second returns an index into names, which ends with
 * NULL. */
uint64_t cli_flag_count(const struct argp_state *state, const char *flag, const char *text, uint64_t min, uint64_t max);
size_t cli_flag_choice(const struct argp_state *state, const char *flag, const char *text, const char *const *names);

/* Reads "X,Y,Z" or "XxYxZ"; text may be NULL. */
bool cli_parse_sizes(const char *flag, const char *text, size_t sizes[3], clkiln_error **error);

/* Appends to a list that is separated by commas, for a flag that may be repeated. The list starts NULL, and is the
 * caller's to free. */
void cli_add_to_list(char **list, const char *text);

#endif
