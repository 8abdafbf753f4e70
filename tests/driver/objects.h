#ifndef FAKE_OBJECTS_H
#define FAKE_OBJECTS_H

#include "driver/fake.h"

#include <CL/cl_icd.h>
#include <stdlib.h>
#include <string.h>

extern fake_state fake;
extern cl_icd_dispatch fake_dispatch;

/* Every kind of handle is one of these. */
typedef struct object {
    cl_icd_dispatch *dispatch;
    atomic_long refs;
    struct object *parent; /* retained */
    void *device;
    size_t size; /* of a buffer */
    char *text;  /* a program's source, a kernel's declaration, or a buffer's mapping */
    char *name;  /* of a kernel */
    bool is_program, from_binary, is_timed;
} object;

#define OBJECT(handle) ((object *)(handle))

void *fake_new(void *parent, cl_int *code);
cl_int fake_retain(void *handle);
cl_int fake_release(void *handle);

/* Counts a call, and says whether it is the one to fail. */
bool fake_fails(void);
#define ENTER()                           \
    do {                                  \
        if (fake_fails())                 \
            return CL_OUT_OF_HOST_MEMORY; \
    } while (0)
void *fake_refuse(cl_int *code, cl_int why);

cl_int fake_answer(const void *value, size_t size, size_t room, void *out, size_t *told);
#define ANSWER(type, ...) fake_answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), room, out, told)
#define ANSWER_TEXT(text) fake_answer(text, strlen(text) + 1, room, out, told)

const char *fake_setting(const char *name, const char *otherwise);

/* Each fills its part of the dispatch table. */
void fake_add_programs(void);
void fake_add_commands(void);

#define DISPATCH(name, function) (fake_dispatch.name = (__typeof__(fake_dispatch.name))(void (*)(void))(function))

#endif
