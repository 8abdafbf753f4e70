/* What checked mode learns from a launch's memory before and after it. No OpenCL call is made here.
 *
 * A kernel runs on its real data, and also on data in which each byte that it has no reason to read is inverted: the
 * guards, what nobody has set, and write-only outputs. No value that it stores can equal both forms of such a byte, so
 * every write there is seen; and a result that differs between the two runs has come from such a byte. */
#ifndef KILN_KERNEL_FINDINGS_H
#define KILN_KERNEL_FINDINGS_H

#include "memory/shadows.h"
#include "program/signature.h"

/* The host's copies of one shadow. */
typedef struct kiln_snapshot {
    size_t size;
    unsigned char *before, *after;
    unsigned char *mask;     /* 0xFF for each byte that is inverted, and else 0 */
    unsigned char *inverted; /* after the other run, with the mask applied again; NULL if there is only one run */
} kiln_snapshot;

/* An argument that is a matrix with pixels. */
typedef struct kiln_checked_arg {
    size_t param;
    unsigned flags;
    bool is_output, is_pointer_only;
    clkiln_mat *mat;
    kiln_shadowed *buffer;
    kiln_snapshot *snapshot;
    kiln_layout layout; /* in the shadow */
} kiln_checked_arg;

typedef struct kiln_checked_args {
    const kiln_signature *signature;
    kiln_checked_arg *items;
    size_t count;
} kiln_checked_args;

/* Fills the masks, which start as all 0xFF. */
void kiln_choose_inverted_bytes(const kiln_checked_args *args);

/* Each of these describes the first finding of its kind, or returns false. The last two need both runs. */
bool kiln_find_stray_write(const kiln_checked_args *args, const kiln_snapshot *snapshot, kiln_buffer *message);
bool kiln_find_unwritten(const kiln_checked_args *args, const kiln_checked_arg *output, kiln_buffer *message);
bool kiln_find_unset_source(const kiln_checked_args *args, kiln_buffer *message);

/* Whether the run on the real data changed a pixel. */
bool kiln_has_changed(const kiln_checked_arg *output);
/* Marks the values that the kernel wrote as set in the caller's matrix. */
void kiln_mark_written(const kiln_checked_arg *output);

#endif
