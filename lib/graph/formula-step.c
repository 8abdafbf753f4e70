/* A user's formula as a step of a recorded graph. */
#include "graph/formula-step.h"

#include "graph/passes.h"
#include "graph/record.h"
#include "graph/transcript.h"
#include "skeleton/operands.h"

static void add_formula(kiln_graph *graph, const kiln_skeleton_desc *desc)
{
    kiln_node *node = kiln_graph_add(graph, desc);
    if (node) {
        node->users_code = node->operands->formula.code;
        node->users_first = node->operands->formula.first;
    }
}

static void replay(kiln_graph *graph, const kiln_graph_step *step, clkiln_mat **mats)
{
    kiln_skeleton_desc desc = step->formula;
    clkiln_operand operands[CLKILN_MAX_OPERANDS];
    const clkiln_arg *scalar = step->scalars_now;
    for (size_t i = 0; i < desc.operand_count; i++) {
        operands[i] = desc.operands[i];
        if (operands[i].mats)
            operands[i].mats = mats + (operands[i].mats - step->mats);
        if (operands[i].values) {
            operands[i].type = operands[i].type % CLKILN_VALUES_ARE(1) | CLKILN_VALUES_ARE(scalar->flags);
            operands[i].values = scalar++->value.lanes;
        }
    }
    desc.operands = operands;
    desc.to_device = desc.to_device ? mats + (desc.to_device - step->mats) : NULL;
    desc.mask = desc.mask ? mats[step->mat_count - 1] : NULL;
    add_formula(graph, &desc);
}

/* It leaves out the fields that the operand's role does not use. */
static void copy_operand(kiln_step_builder *builder, clkiln_operand *operand, size_t list_length)
{
    const clkiln_operand given = *operand;
    operand->name = kiln_call_copy_text(builder->memory, given.name);
    operand->mats = NULL;
    operand->values = NULL;
    if (given.role == CLKILN_ROLE_SCALAR || given.role == CLKILN_ROLE_TAPS ||
        (given.role == CLKILN_ROLE_TABLE && !given.mats))
        operand->values =
            kiln_step_keep_scalar(builder, operand->name,
                                  kiln_vector_of(kiln_integers_in(&given), given.values, given.value_count))
                .value.lanes;
    else if (given.role != CLKILN_ROLE_PARTIAL)
        operand->mats = kiln_step_keep_mats(builder, given.mats, given.role == CLKILN_ROLE_TABLE ? 1 : list_length,
                                            given.role == CLKILN_ROLE_OUT);
}

static void copy_totals(kiln_call *memory, kiln_skeleton_desc *desc)
{
    clkiln_total *totals = kiln_call_copy(memory, desc->totals, desc->total_count * sizeof *totals);
    for (size_t i = 0; totals && i < desc->total_count; i++) {
        bool is_custom = totals[i].combiner == CLKILN_CUSTOM;
        totals[i].name = kiln_call_copy_text(memory, totals[i].name);
        totals[i].combine = is_custom ? kiln_call_copy_text(memory, totals[i].combine) : NULL;
        totals[i].identity = is_custom ? kiln_call_copy_text(memory, totals[i].identity) : NULL;
    }
    const char **results = kiln_call_copy(memory, desc->results, desc->result_count * sizeof *results);
    for (size_t i = 0; results && i < desc->result_count; i++)
        results[i] = kiln_call_copy_text(memory, results[i]);
    desc->totals = totals;
    desc->results = results;
}

static void copy_call(kiln_step_builder *builder, const kiln_skeleton_desc *given)
{
    kiln_call *memory = builder->memory;
    size_t length = given->list_length ? given->list_length : 1;
    kiln_graph_step *step = kiln_step_start(builder, KILN_STEP_FORMULA, replay, (given->operand_count + 1) * length + 1,
                                            given->operand_count);
    if (!step)
        return;
    kiln_skeleton_desc *desc = memcpy(&step->formula, given, sizeof *given);
    desc->code = kiln_call_copy_text(memory, given->code);
    desc->header = kiln_call_copy_text(memory, given->header);
    desc->options = kiln_call_copy_text(memory, given->options);
    desc->first = kiln_call_copy_text(memory, given->first);
    desc->size = kiln_call_copy(memory, given->size, sizeof *given->size);
    copy_totals(memory, desc);
    clkiln_operand *operands = kiln_call_copy(memory, given->operands, given->operand_count * sizeof *operands);
    for (size_t i = 0; operands && i < given->operand_count; i++)
        copy_operand(builder, &operands[i], length);
    desc->operands = operands;
    if (given->to_device)
        desc->to_device = kiln_step_keep_mats(builder, given->to_device, length, true);
    kiln_step_keep_mats(builder, &given->mask, given->mask != NULL, false);
}

clkiln_status kiln_finish_formula(kiln_graph *graph, const kiln_skeleton_desc *desc, clkiln_error **error)
{
    add_formula(graph, desc);
    if (!graph->call.error && graph->call.context->record_path)
        kiln_transcribe_formula(graph, desc);
    if (!graph->call.recording)
        return kiln_graph_finish(graph, error);
    kiln_step_builder builder;
    if (kiln_record_begin(&builder, graph))
        copy_call(&builder, desc);
    return kiln_record_end(&builder, error);
}
