/* The requests that precompiling sends to workers, their replies, and the service that answers them. */
#ifndef KILN_PRECOMPILE_SERVICE_H
#define KILN_PRECOMPILE_SERVICE_H

#include "kernel/precompile.h"
#include "manifest/manifest.h"
#include "worker/worker.h"

extern const kiln_service kiln_precompile_service;

/* A request for the context that the pool describes has this in place of a device's index. */
#define KILN_POOLS_DEVICE SIZE_MAX

/* What the owner needs to know of a device, which it may never open itself. */
typedef struct kiln_target {
    size_t index;
    const char *name, *type;
    const char *description; /* from clkiln_device_target */
    bool compiles_each_work_group;
} kiln_target;

/* The reply is a series of targets, which point into it. */
void kiln_ask_for_targets(kiln_buffer *request, bool all_devices);
kiln_target kiln_get_target(kiln_reader *reply);

/* The reply is empty. */
void kiln_ask_to_import_winners(kiln_buffer *request, size_t device, const char *path, bool check);

/* A primitive may have several programs, and the reply then tells of the least ready one. With explain, the note of an
 * incomplete entry is from clkiln_cache_explain. The result points into the reply. */
void kiln_ask_for_program(kiln_buffer *request, size_t device, const clkiln_precompile_desc *program, bool explain);
void kiln_ask_for_primitive(kiln_buffer *request, size_t device, const kiln_variant *variant, bool check, bool explain);
clkiln_precompiled kiln_get_precompiled(kiln_reader *reply, kiln_sequel *sequel);

/* Whether to ask a new worker, after a reply with this sequel. *tries starts at 0, and counts those that tried. */
bool kiln_needs_new_worker(const clkiln_precompiled *result, kiln_sequel sequel, unsigned *tries);

#endif
