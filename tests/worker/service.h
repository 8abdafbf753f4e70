/* A service that does what its request's first word says, for the tests of the pool. */
#ifndef TEST_SERVICE_H
#define TEST_SERVICE_H

#include "worker/worker.h"

extern const kiln_service test_service;

#endif
