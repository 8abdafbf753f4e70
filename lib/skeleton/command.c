#include "skeleton/command.h"

#include "memory/array.h"
#include <clkiln/array.h>

#include "base/table.h"

void kiln_add_command(kiln_call *call, kiln_command command)
{
    command.args = kiln_call_copy(call, command.args, command.arg_count * sizeof *command.args);
    kiln_command *kept = kiln_call_copy(call, &command, sizeof command);
    if (!kept)
        return;
    for (size_t i = 0; i < command.arg_count; i++) {
        clkiln_arg *arg = &command.args[i];
        if (arg->kind == CLKILN_ARG_BYTES || arg->kind == CLKILN_ARG_CONSTANT)
            arg->value.bytes = kiln_call_copy(call, arg->value.bytes, arg->size);
    }
    DL_APPEND(call->commands, kept);
}

kiln_command *kiln_take_commands(kiln_call *call)
{
    kiln_command *commands = call->commands;
    call->commands = NULL;
    return commands;
}

void kiln_add_zero(kiln_call *call, clkiln_mat *mat)
{
    clkiln_arg args[] = {clkiln_arg_mat(mat, CLKILN_WRITE_ONLY)};
    kiln_add_command(call, (kiln_command){.kind = KILN_ZERO, .args = args, .arg_count = KILN_COUNT(args)});
}

void kiln_add_copy(kiln_call *call, clkiln_mat *from, clkiln_mat *to)
{
    clkiln_arg args[] = {clkiln_arg_mat(from, CLKILN_READ_ONLY), clkiln_arg_mat(to, CLKILN_WRITE_ONLY)};
    kiln_add_command(call, (kiln_command){.kind = KILN_COPY, .args = args, .arg_count = KILN_COUNT(args)});
}

clkiln_mat *kiln_temporary_copy(kiln_call *call, clkiln_mat *mat)
{
    const clkiln_mat_desc shape = kiln_shape_of(mat);
    const size_t element_size = clkiln_array_element_size(mat);
    clkiln_mat *copy =
        element_size ? kiln_temporary(call, 1, mat->layout.span, CLKILN_U8C1) : kiln_temporary_of(call, &shape);
    if (element_size)
        copy = kiln_call_keep(call, kiln_reshape(copy, &shape, element_size, &call->error));
    kiln_add_copy(call, mat, copy);
    return copy;
}
