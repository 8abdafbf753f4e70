/* The calling thread's current context, for hosts that would rather not pass one around.
 *
 * It is made at first use. Threads that use the same device share one, and so share its programs and matrices. A thread
 * lets go of it when it ends; the main thread does so only with clkiln_current_reset.
 */
#ifndef CLKILN_CURRENT_H
#define CLKILN_CURRENT_H

#include <clkiln/context.h>

CLKILN_BEGIN_DECLS

/* Of all platforms; 0 with no driver. */
CLKILN_API size_t clkiln_device_count(void);

/* Lent until the thread next changes its current context. clkiln_context_device and clkiln_device_index tell which
 * device it is on. */
CLKILN_API clkiln_context *clkiln_current_context(clkiln_error **error);

/* Both also turn acceleration on. On an error the current context stays. */
CLKILN_API clkiln_status clkiln_current_set_device(size_t index, clkiln_error **error);
CLKILN_API clkiln_status clkiln_current_set_context(clkiln_context *context, clkiln_error **error);

/* Releases the thread's contexts and forgets its choices. */
CLKILN_API void clkiln_current_reset(void);

/* Off moves this thread's current context to the CPU device, or gives CLKILN_ERROR_NO_DEVICE if there is none. On moves
 * it back. Matrices and kernels stay with the context that made them. */
CLKILN_API clkiln_status clkiln_current_set_acceleration(bool on, clkiln_error **error);
CLKILN_API bool clkiln_current_acceleration(void);

/* The cache of implicit contexts, in every thread; NULL for the default. Call it before their first use: a thread that
 * has one keeps it until it resets or sets a device. */
CLKILN_API clkiln_status clkiln_current_set_binary_path(const char *path, clkiln_error **error);

CLKILN_END_DECLS
#endif
