/* Writing a capture's folder. Only its owner can read it. In this file, error must not be NULL. */
#ifndef KILN_MANIFEST_CAPTURE_WRITE_H
#define KILN_MANIFEST_CAPTURE_WRITE_H

#include "manifest/capture.h"

/* Makes the folder, or takes one that is empty, and returns its descriptor or -1. Of processes that race, one wins. */
int kiln_capture_claim_folder(const char *path, clkiln_error **error);

/* Writes the buffers as they were before the launch; or, once the capture has results, those that have changed. The
 * document is written last, and each time leaves a whole capture. */
clkiln_status kiln_capture_write(int folder, const clkiln_capture *capture, clkiln_error **error);

/* Removes what those two have made. */
void kiln_capture_remove(int folder, const char *path);

#endif
