/* The report in which some drivers' compilers describe each kernel. It comes in the build log, if the driver's
 * report_option asks for it. Every build from source does, and its cache entry keeps the report. */
#ifndef KILN_PROGRAM_REPORT_H
#define KILN_PROGRAM_REPORT_H

#include "program/build.h"

/* For a build that has no report, because the driver's own cache answered or the entry is old: compiles it again, at
 * most once, and adds the report to the entry. Needs the build's lock. */
clkiln_status kiln_report_obtain(kiln_build *build, clkiln_error **error);

#endif
