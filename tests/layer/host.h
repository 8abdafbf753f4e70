#ifndef HOST_H
#define HOST_H

#include <CL/cl.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

extern cl_context context;
extern cl_device_id devices[8];
extern cl_uint device_count;
extern cl_program program;

/* Commands that print what the driver says, in a form that is the same from run to run. Those that need a kernel take
 * its name as their first word. */
void describe_program(char **words);
void describe_arguments(char **words);
void describe_references(char **words);
void release_before_kernel(char **words);
void make_mistakes(char **words);
void describe_queues(char **words);

#endif
