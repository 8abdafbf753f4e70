/* Build options.
 *
 * Calls that compile take their options as one string, which is parsed by these rules on every driver:
 *
 *   - White space separates options. Double quotes group text into one word and are removed, and so are single
 *     quotes around a whole word. \" is a literal quote. Between double quotes, \\ is a literal backslash.
 *   - -D NAME, -D NAME=VALUE, -U NAME and -I FOLDER may be written with or without the space. clkiln handles these
 *     itself, so any value and any folder name works. The last mention of a name wins.
 *   - Every other option goes to the driver.
 *   - Options that the driver takes from the environment, such as POCL_EXTRA_BUILD_FLAGS, come after these.
 *
 * A clkiln_options writes such a string from typed values. It does the quoting, and no locale affects it.
 */
#ifndef CLKILN_OPTIONS_H
#define CLKILN_OPTIONS_H

#include <clkiln/type.h>

CLKILN_BEGIN_DECLS

/* For one thread at a time. */
typedef struct clkiln_options clkiln_options;

CLKILN_API clkiln_options *clkiln_options_new(clkiln_error **error);
CLKILN_API clkiln_options *clkiln_options_ref(clkiln_options *options);
CLKILN_API void clkiln_options_unref(clkiln_options *options);

/* The string so far. It is valid until the next change. */
CLKILN_API const char *clkiln_options_text(const clkiln_options *options);

/* Appends options that are already a string. */
CLKILN_API clkiln_status clkiln_options_add(clkiln_options *options, const char *text, clkiln_error **error);
CLKILN_API clkiln_status clkiln_options_include(clkiln_options *options, const char *folder, clkiln_error **error);

/* Defines name as value, character for character. A NULL value means 1. */
CLKILN_API clkiln_status clkiln_options_define(clkiln_options *options, const char *name, const char *value,
                                               clkiln_error **error);
CLKILN_API clkiln_status clkiln_options_define_int(clkiln_options *options, const char *name, int64_t value,
                                                   clkiln_error **error);
/* With these two the kernel sees exactly the same bits, for subnormals, -0.0 and infinities too. Any NaN becomes a
 * quiet NaN. */
CLKILN_API clkiln_status clkiln_options_define_float(clkiln_options *options, const char *name, float value,
                                                     clkiln_error **error);
CLKILN_API clkiln_status clkiln_options_define_double(clkiln_options *options, const char *name, double value,
                                                      clkiln_error **error);

/* Defines name as DIG(a)DIG(b)..., exactly, from count values of the given depth, as OpenCV's kernelToStr does.
 * The kernel says what DIG means: `#define DIG(x) x,` and `constant float taps[] = {NAME};`. */
CLKILN_API clkiln_status clkiln_options_define_taps(clkiln_options *options, const char *name, clkiln_depth depth,
                                                    const void *taps, size_t count, clkiln_error **error);

/* Defines name as the type's name in OpenCL C, such as uchar3 (OpenCV's typeToStr). */
CLKILN_API clkiln_status clkiln_options_define_type(clkiln_options *options, const char *name, clkiln_type type,
                                                    clkiln_error **error);
/* Defines name as the function that converts a depth to a type, rounding and saturating where it must, such as
 * convert_uchar3_sat_rte (OpenCV's convertTypeStr). Equal depths give noconvert, which <clkiln/mat.clh> defines. */
CLKILN_API clkiln_status clkiln_options_define_convert(clkiln_options *options, const char *name, clkiln_depth from,
                                                       clkiln_type to, clkiln_error **error);
/* Defines NAME_T (uchar3), NAME_T1 (uchar), NAME_CN, NAME_TSIZE, NAME_T1SIZE and NAME_DEPTH, as OpenCV's
 * buildOptionsAddMatrixDescription does. NAME_DEPTH has OpenCV's number for the depth. */
CLKILN_API clkiln_status clkiln_options_describe_type(clkiln_options *options, const char *name, clkiln_type type,
                                                      clkiln_error **error);

CLKILN_END_DECLS
#endif
