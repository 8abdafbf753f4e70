/* How a manifest's calls and graphs spell the values of enums. Each list is in the order of its enum's values, starts
 * with that of 0, and ends with NULL. An empty word stands for a value that cannot be written. */
#ifndef KILN_MANIFEST_WORDS_H
#define KILN_MANIFEST_WORDS_H

extern const char *const kiln_role_words[], *const kiln_combiner_words[], *const kiln_border_words[],
                                                                              *const kiln_interpolation_words[],
                                                                                  *const kiln_direction_words[],
                                                                                      *const kiln_fusion_words[];
/* The keys that list a launch's matrices, for CLKILN_READ_WRITE, CLKILN_READ_ONLY and CLKILN_WRITE_ONLY. */
extern const char *const kiln_access_words[];
/* For captures: clkiln_arg_kind, the bits of clkiln_arg_flags from the lowest, and clkiln_addressing. */
extern const char *const kiln_arg_kind_words[], *const kiln_arg_flag_words[], *const kiln_addressing_words[];

#endif
