/* Turning a portable cache entry into one that is ready to launch. */
#ifndef KILN_PROGRAM_READY_H
#define KILN_PROGRAM_READY_H

#include "program/build.h"

/* What a driver keeps open from one entry to the next. Its lock is held while an entry is worked on. */
typedef struct kiln_finisher {
    pthread_mutex_t lock;
    void *session;
} kiln_finisher;

void kiln_finisher_close(kiln_finisher *finisher, const kiln_driver *driver);

/* Whether kiln_ready_after_use may have anything to do. It reads no file. */
bool kiln_ready_may_gain(const kiln_build *build);
/* Adds to a build's entry the code for how its kernels were launched, which may compile. Trouble is logged. */
void kiln_ready_after_use(kiln_finisher *finisher, kiln_build *build);

/* Leaves in shapes, a buffer of kiln_kernel_shape, those for which the driver would still compile the entry. */
void kiln_keep_missing_shapes(const kiln_driver *driver, const kiln_entry *entry, kiln_buffer *shapes);

/* Compiles shapes into an entry and stores it; *changed says whether that gained anything. On a driver that compiles
 * for each shape, only a worker may call this. */
clkiln_status kiln_ready_ahead(kiln_finisher *finisher, clkiln_context *context, const kiln_request *request,
                               const kiln_entry *entry, const kiln_buffer *shapes, bool *changed, bool *is_deferred,
                               clkiln_error **error);

#endif
