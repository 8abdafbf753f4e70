/* A build: the driver's program for one key in one context. Handles share it. */
#ifndef KILN_PROGRAM_BUILD_H
#define KILN_PROGRAM_BUILD_H

#include "context/context.h"
#include "program/signature.h"
#include "source/unit.h"

#include <clkiln/program.h>

/* What a program is in the eyes of the cache. */
typedef struct kiln_request {
    kiln_unit *unit;
    kiln_buffer identity;
    kiln_hash key;
    /* The host sets the kernels' arguments itself, so their types are not worth a second compile. */
    bool skips_types;
    /* A host's own binary, which is borrowed. It is loaded where a source would be compiled, and the unit is then only
     * a comment with its hash. */
    kiln_bytes binary;
} kiln_request;

/* Free the request whatever this returns. */
clkiln_status kiln_request_make(clkiln_context *context, clkiln_program_source *source, const char *options,
                                kiln_request *request, clkiln_error **error);
/* Makes a new request uncacheable, so that the compiler follows the includes by itself. */
clkiln_status kiln_request_leave_to_compiler(kiln_request *request, clkiln_error **error);
void kiln_request_free(kiln_request *request);
/* An entry with the fields that make the key, and the label. It borrows from the request. */
kiln_entry kiln_request_entry(const kiln_request *request);

/* Like kiln_unit_new, with the options that the context's driver appends. */
clkiln_status kiln_unit_for(const clkiln_context *context, clkiln_program_source *source, const char *options,
                            kiln_unit **unit, clkiln_error **error);

/* The folder that holds an entry to go by, which the caller then frees, or NULL. look is kiln_look bits. */
const char *kiln_request_load(clkiln_context *context, const kiln_request *request, unsigned look, kiln_entry *entry);
/* NULL, or why a sound entry in the folder at this index is passed over, to follow its name in a sentence. */
const char *kiln_request_objection(const clkiln_context *context, const kiln_request *request, size_t folder,
                                   const kiln_entry *entry);
/* As kiln_signatures_decode, with the limits that hold in this process. */
clkiln_status kiln_entry_signatures(const clkiln_device *device, const kiln_entry *entry, kiln_signatures *signatures);

typedef struct kiln_entry_point kiln_entry_point;
typedef struct kiln_alias kiln_alias;

typedef struct kiln_build {
    clkiln_context *context;
    kiln_request request;
    kiln_hash_name key_name;
    bool records_all_launches; /* so a recording that lists none means that there were none */

    /* Set by kiln_build_obtain, and then constant. */
    clkiln_origin origin;
    kiln_signatures signatures;
    char *log;        /* as kiln_log_abstract makes it */
    cl_int rejection; /* the compiler's verdict, if it will not build the program */
    uint64_t compile_ns;
    kiln_buffer kernel_info; /* as kiln_kernel_info_query makes it */

    pthread_mutex_t lock; /* for what follows */
    cl_program id;
    kiln_buffer report;                      /* see report.h */
    kiln_entry_point *_Atomic *entry_points; /* one for each signature, made at first use */
    bool from_binary, has_sought_report;
    atomic_bool may_improve; /* its entry has not been looked at since it last changed */

    /* These belong to the program cache, and are under its lock. */
    UT_hash_handle hh;
    struct kiln_build *prev, *next;
    size_t users;
    bool pending, listed;
    kiln_alias *aliases;
} kiln_build;

/* Takes over the request. NULL if memory runs out. */
kiln_build *kiln_build_new(clkiln_context *context, kiln_request *request);
/* Its entry points must have been freed. */
void kiln_build_free(kiln_build *build);

/* Fills a new build from a cache, or else from the compiler. For an installer, only the cache that is written counts,
 * and failing to write it is an error. */
clkiln_status kiln_build_obtain(kiln_build *build, bool installing, clkiln_error **error);

/* The last step of filling a build, once it has its signatures. */
clkiln_status kiln_build_complete(kiln_build *build, clkiln_error **error);

/* Raises a build's rejection, in the file names of this unit. */
clkiln_status kiln_build_raise(const kiln_build *build, const kiln_unit *unit, clkiln_error **error);

/* Needs the build's lock. If the driver refuses a cached binary this late, the source is compiled after all. */
clkiln_status kiln_build_create_kernel(kiln_build *build, const char *name, cl_kernel *kernel, clkiln_error **error);

/* The second needs the build's lock. It gives the caller a new program from the source, with any text after it. */
bool kiln_build_may_compile_again(const kiln_build *build);
clkiln_status kiln_build_compile_again(kiln_build *build, const char *appendix, cl_program *program,
                                       clkiln_error **error);

/* Lines that say why no cache holds the request, and what differs from the nearest entry. */
clkiln_explanation *kiln_explain(clkiln_context *context, const kiln_request *request, clkiln_error **error);

#endif
