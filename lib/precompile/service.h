/* The requests that precompiling sends to workers, their replies, and the service that answers them. */
#ifndef KILN_PRECOMPILE_SERVICE_H
#define KILN_PRECOMPILE_SERVICE_H

#include "kernel/precompile.h"
#include "manifest/manifest.h"
#include "worker/workers.h"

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

typedef enum kiln_errand_kind {
    KILN_LIST_TARGETS,   /* the reply is a series of targets */
    KILN_IMPORT_WINNERS, /* the reply is empty */
    KILN_PRECOMPILE,     /* the reply is a kiln_readiness */
} kiln_errand_kind;

/* One request to a worker. */
typedef struct kiln_errand {
    kiln_errand_kind kind;
    size_t device;
    bool all_devices;
    bool explain; /* the note of an incomplete entry is to come from clkiln_cache_explain */
    const char *winners_path;
    clkiln_precompile_desc program;    /* its .check holds for winners and primitives too */
    kiln_manifest_primitive primitive; /* stands for the program's source, if it has a name */
    kiln_bytes parameters;             /* the primitive's */
    kiln_manifest_calls calls;         /* stands for the source too, if it has an item */
    size_t only_program;               /* of the calls' programs, do only the one with this number from 1; 0 for all */
} kiln_errand;

/* A primitive, a call or a graph may have several programs, and this then tells of the least ready one. */
typedef struct kiln_readiness {
    clkiln_precompiled result;
    kiln_sequel sequel;
    size_t program_count;
} kiln_readiness;

void kiln_errand_send(kiln_workers *pool, size_t tag, const kiln_errand *errand, double timeout_seconds);
/* These point into the outcome's reply, and return false if it has an error, which a malformed reply becomes. */
bool kiln_get_target(kiln_outcome *outcome, kiln_target *target);
bool kiln_get_readiness(kiln_outcome *outcome, kiln_readiness *readiness);

/* Whether to ask a new worker after this reply. *tries starts at 0, and counts those that tried. */
bool kiln_needs_new_worker(const kiln_readiness *readiness, unsigned *tries);

#endif
