/* The calling thread's current context, for programs that would rather not pass a context around.
 *
 * It is made at its first use. Threads that use the same device share one context, and so share its programs and
 * matrices. A thread releases its context when it ends, but the main thread does so only in clkiln_current_reset.
 */
#ifndef CLKILN_CURRENT_H
#define CLKILN_CURRENT_H

#include <clkiln/context.h>

CLKILN_BEGIN_DECLS

/* The number of devices on all platforms, which is 0 if there is no driver. */
CLKILN_API size_t clkiln_device_count(void);

/* The context is valid until the thread next changes its current context. clkiln_context_device and clkiln_device_index
 * tell which device it is on. */
CLKILN_API clkiln_context *clkiln_current_context(clkiln_error **error);

/* Both also turn acceleration on. After an error the current context is unchanged. */
CLKILN_API clkiln_status clkiln_current_set_device(size_t index, clkiln_error **error);
CLKILN_API clkiln_status clkiln_current_set_context(clkiln_context *context, clkiln_error **error);

/* Releases the thread's contexts and forgets its choices. Like clkiln_context_unref, it may compile. */
CLKILN_API void clkiln_current_reset(void);

/* Turning acceleration off gives this thread a context on the CPU device, or CLKILN_ERROR_NO_DEVICE if there is none.
 * Turning it on restores the earlier context. Matrices and kernels stay with the context that made them. */
CLKILN_API clkiln_status clkiln_current_set_acceleration(bool on, clkiln_error **error);
CLKILN_API bool clkiln_current_acceleration(void);

/* Sets the cache folder of the contexts that these calls make, in every thread. NULL means the default. Call it first,
 * because a thread that has a context keeps it until it resets or sets a device. */
CLKILN_API clkiln_status clkiln_current_set_binary_path(const char *path, clkiln_error **error);

CLKILN_END_DECLS
#endif
