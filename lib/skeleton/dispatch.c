#include "skeleton/dispatch.h"

static void add_define(kiln_dispatch *dispatch, kiln_define define)
{
    if (dispatch->define_count++ < KILN_MAX_DEFINES)
        dispatch->defines[dispatch->define_count - 1] = define;
}

void kiln_dispatch_define(kiln_dispatch *dispatch, const char *name, int64_t value)
{
    add_define(dispatch, (kiln_define){name, value, NULL});
}

void kiln_dispatch_define_text(kiln_dispatch *dispatch, const char *name, const char *text)
{
    add_define(dispatch, (kiln_define){name, 0, text});
}

void kiln_add_dispatch(kiln_call *call, const kiln_dispatch *dispatch)
{
    if (dispatch->arg_count > KILN_MAX_ARGS)
        kiln_call_raise(call, CLKILN_ERROR_LIMIT, "the operands make more than %d arguments; put scalars in a table",
                        KILN_MAX_ARGS);
    if (dispatch->define_count > KILN_MAX_DEFINES)
        kiln_call_raise(call, CLKILN_ERROR_LIMIT, "its kernel is given more than %d macros", KILN_MAX_DEFINES);
    kiln_dispatch *kept = kiln_call_allocate(call, sizeof *dispatch);
    if (!kept)
        return;
    memcpy(kept, dispatch, offsetof(kiln_dispatch, defines) + dispatch->define_count * sizeof(kiln_define));
    kept->args = NULL; /* the command has them */
    for (size_t i = 0; i < dispatch->arg_count; i++)
        dispatch->args[i].flags |= dispatch->args[i].kind == CLKILN_ARG_MAT ? CLKILN_AS_MATRIX : 0U;
    kiln_add_command(
        call, (kiln_command){
                  .kind = KILN_DISPATCH, .args = dispatch->args, .arg_count = dispatch->arg_count, .dispatch = kept});
}
