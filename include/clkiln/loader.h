/* The OpenCL drivers that are installed. The ICD loader, libOpenCL, finds each driver through a small .icd file that
 * names its library. When a library does not load, the loader skips it without a word, and its devices are missing. */
#ifndef CLKILN_LOADER_H
#define CLKILN_LOADER_H

#include <clkiln/error.h>

CLKILN_BEGIN_DECLS

/* `finding` is a sentence for the user: which file names which library, or why the driver does not load and what to do
 * about it. It is valid during the call only. */
typedef void (*clkiln_driver_callback)(void *user, bool loads, const char *finding);

/* Tries to load each driver that the loader would, and calls `found` once for each. Like the loader, it follows
 * OCL_ICD_VENDORS, OPENCL_VENDOR_PATH and OCL_ICD_FILENAMES. A driver that does not load is no error. */
CLKILN_API clkiln_status clkiln_check_drivers(clkiln_driver_callback found, void *user, clkiln_error **error);

/* The loader can also put a layer between a program and its driver. clkiln's layer gives its cache to programs that
 * were not written for it, and `clkiln exec` starts them with it. These two calls are for another launcher. `program`
 * is looked for in PATH as execvp does, and may be NULL if it is not known. */

/* The variables to add to this process's environment for the program, as NAME=VALUE, ending with NULL. Free the list
 * with one clkiln_free. It fails if the layer is not installed. */
CLKILN_API char **clkiln_layer_environment(const char *program, clkiln_error **error);
/* For a program that ran with those variables and yet did not load the layer: the cause, or the possible causes, as a
 * clause. Free it with clkiln_free. */
CLKILN_API char *clkiln_layer_obstacle(const char *program, clkiln_error **error);

CLKILN_END_DECLS
#endif
