/* What CLKILN_CAPTURE asks for. It belongs to the process, so that only one launch of all its contexts is captured. */
#ifndef KILN_CONTEXT_CAPTURE_REQUEST_H
#define KILN_CONTEXT_CAPTURE_REQUEST_H

#include "manifest/capture.h"

#include <pthread.h>

typedef struct kiln_winner_note kiln_winner_note;

typedef struct kiln_capture_request {
    struct kiln_capture_request *next;
    char *kernel, *folder;     /* the folder is absolute */
    const kiln_logger *logger; /* it outlives every context */

    pthread_mutex_t lock; /* for what follows */
    bool is_taken;
    json_t *launched; /* its keys are the names of the other kernels */
    kiln_winner_note *winners;
} kiln_capture_request;

/* Gives NULL if the variable is not set. Without a logger, warnings go to standard error, since the person who set the
 * variable has to learn why there is no capture. */
clkiln_status kiln_capture_request_read(const kiln_logger *logger, kiln_capture_request **request,
                                        clkiln_error **error);

/* Whether a launch of this kernel is the one to capture. After that, none is, unless the request is given back. */
bool kiln_capture_request_take(kiln_capture_request *request, const char *kernel);
void kiln_capture_request_give_back(kiln_capture_request *request);

/* Keeps the options and the launch that a program gave when it was handed a winner, which has tuned_options. A later
 * sweep has to store its winner under those. request may be NULL. */
void kiln_capture_request_note_winner(kiln_capture_request *request, const char *kernel, const char *tuned_options,
                                      const char *options, const clkiln_launch_desc *launch);
/* Gives a capture those, if its options are a winner's. args are its launch's. error must not be NULL. */
void kiln_capture_request_find_untuned(kiln_capture_request *request, const clkiln_arg *args, clkiln_capture *capture,
                                       clkiln_error **error);

#endif
