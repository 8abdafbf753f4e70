#include "graph/dataflow.h"

#include "memory/mat.h"

bool kiln_is_intermediate(const clkiln_mat *mat)
{
    return mat && mat->storage && mat->storage->is_deferred;
}

bool kiln_is_same_view(const clkiln_mat *a, const clkiln_mat *b)
{
    return clkiln_mat_overlap(a, b) == CLKILN_SAME_PIXELS && a->layout.type == b->layout.type;
}

/* A user's kernel may go beyond the view that it is given. */
static bool overlap(const kiln_access *a, const kiln_access *b)
{
    if (!a->mat || !b->mat)
        return !kiln_is_intermediate(a->mat ? a->mat : b->mat);
    if (a->mat->storage == b->mat->storage)
        return !a->term || !b->term || clkiln_mat_overlap(a->mat, b->mat);
    return !kiln_is_intermediate(a->mat) && !kiln_is_intermediate(b->mat) && clkiln_mat_overlap(a->mat, b->mat);
}

bool kiln_flows_conflict(const kiln_flow *a, const kiln_flow *b)
{
    for (const kiln_access *x = a->accesses; x < a->accesses + a->access_count; x++)
        for (const kiln_access *y = b->accesses; y < b->accesses + b->access_count; y++)
            if ((x->is_written || y->is_written) && overlap(x, y))
                return true;
    return false;
}

static void list_commands(const kiln_command *commands, kiln_buffer *accesses)
{
    for (const kiln_command *command = commands; command; command = command->next) {
        if (command->kind == KILN_SETUP)
            list_commands(command->setup_commands, accesses);
        for (const clkiln_arg *arg = command->args; arg < command->args + command->arg_count; arg++) {
            bool is_mat = arg->kind == CLKILN_ARG_MAT && arg->value.mat;
            kiln_access access = {is_mat ? arg->value.mat : NULL, true, !(is_mat && arg->flags & CLKILN_READ_ONLY),
                                  NULL, 0};
            if (is_mat || arg->kind == CLKILN_ARG_IMAGE)
                kiln_buffer_add(accesses, &access, sizeof access);
        }
    }
}

static void list_terms(const kiln_operands *o, kiln_buffer *accesses)
{
    KILN_EACH_TERM(term, &o->formula) {
        for (size_t i = 0, x, y; term->mats && i < (kiln_is_listed(term) ? o->list_length : 1); i++) {
            clkiln_mat *mat =
                term->role == KILN_SOURCE ? clkiln_mat_surroundings(term->mats[i], &x, &y) : term->mats[i];
            const bool is_read = !kiln_is_written(term) || (term->role == KILN_OUT && o->mask);
            kiln_buffer_add(accesses, &(kiln_access){mat, is_read, kiln_is_written(term), term, 0},
                            sizeof(kiln_access));
        }
    }
}

/* `pending` has the reads of intermediates that come later and that no write in between satisfies. Returns whether
 * anything needs the node. */
static bool count_readers(const kiln_flow *flow, const kiln_buffer *pending)
{
    bool is_needed = !flow->node->skeleton || flow->node->operands->params.to_host;
    for (kiln_access *write = flow->accesses; write < flow->accesses + flow->access_count; write++) {
        for (size_t i = 0;
             write->is_written && kiln_is_intermediate(write->mat) && i < KILN_ITEM_COUNT(pending, kiln_access); i++)
            write->readers += overlap(&KILN_ITEMS(pending, kiln_access)[i], write);
        is_needed |= write->is_written && (write->readers || !kiln_is_intermediate(write->mat));
    }
    return is_needed;
}

static void update_pending(const kiln_flow *flow, kiln_buffer *pending)
{
    kiln_access *reads = KILN_ITEMS(pending, kiln_access);
    size_t count = KILN_ITEM_COUNT(pending, kiln_access);
    for (const kiln_access *write = flow->accesses; write < flow->accesses + flow->access_count; write++)
        for (size_t i = count; write->is_written && write->term && i-- > 0;)
            if (reads[i].term && reads[i].mat->storage == write->mat->storage &&
                kiln_is_same_view(reads[i].mat, write->mat))
                reads[i] = reads[--count];
    kiln_buffer_truncate(pending, count * sizeof *reads);
    for (const kiln_access *read = flow->accesses; read < flow->accesses + flow->access_count; read++)
        if (read->is_read && kiln_is_intermediate(read->mat))
            kiln_buffer_add(pending, read, sizeof *read);
}

kiln_flow *kiln_trace_flows(kiln_graph *graph, size_t *count)
{
    kiln_call *call = &graph->call;
    kiln_buffer pending = {0}, accesses = {0};
    size_t total = 0;
    for (const kiln_node *node = graph->nodes; node; node = node->next)
        total++;
    kiln_flow *flows = kiln_call_allocate(call, total * sizeof *flows);
    size_t first = total;
    kiln_node *node = graph->nodes;
    for (size_t left = total; left && !call->error; left--) {
        node = node->prev;
        kiln_buffer_truncate(&accesses, 0);
        if (node->skeleton)
            list_terms(node->operands, &accesses);
        else
            list_commands(node->commands, &accesses);
        const kiln_flow flow = {node, kiln_call_copy(call, kiln_buffer_text(&accesses), accesses.size),
                                KILN_ITEM_COUNT(&accesses, kiln_access)};
        if (kiln_buffer_check(&accesses, &call->error) == CLKILN_OK && !call->error && count_readers(&flow, &pending)) {
            update_pending(&flow, &pending);
            flows[--first] = flow;
        }
        kiln_buffer_check(&pending, &call->error);
    }
    kiln_buffer_free(&pending);
    kiln_buffer_free(&accesses);
    *count = total - first;
    return call->error ? NULL : flows + first;
}
