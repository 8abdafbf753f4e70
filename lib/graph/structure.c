#include "graph/structure.h"

#include "memory/mat.h"

typedef struct walk {
    uint64_t hash;
    kiln_value_visitor *visit;
    void *user;
} walk;

static void add_bytes(walk *w, const void *bytes, size_t size)
{
    w->hash = XXH3_64bits_withSeed(bytes, size, w->hash);
}

#define ADD_WORDS(w, ...) add_bytes(w, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

/* The nodes point to their own copies, in the call's memory, so these may be written. */
static void add_span(walk *w, const void *at, size_t size)
{
    kiln_value_span span = {NULL, size};
    memcpy(&span.at, &at, sizeof at);
    ADD_WORDS(w, size, at != NULL);
    if (w->visit && at)
        w->visit(w->user, span);
}

/* A temporary is made anew each time, so it is known only by its layout. */
static void add_mat(walk *w, const clkiln_mat *mat)
{
    if (!mat)
        return;
    const kiln_layout *l = &mat->layout;
    ADD_WORDS(w, mat->storage && !mat->storage->is_deferred ? (uintptr_t)mat->storage : 0, l->type, l->slices, l->rows,
              l->cols, l->step, l->slice_step, l->offset, mat->x, mat->y);
}

static void add_operands(walk *w, const kiln_operands *o)
{
    w->hash = kiln_formula_hash(&o->formula, w->hash).low64;
    add_bytes(w, &o->params, sizeof o->params);
    ADD_WORDS(w, o->shape.slices, o->shape.rows, o->shape.cols, o->list_length);
    KILN_EACH_TERM(term, &o->formula) {
        for (size_t i = 0; term->mats && i < (kiln_is_listed(term) ? o->list_length : 1); i++)
            add_mat(w, term->mats[i]);
        if (term->values)
            add_span(w, term->values, term->value_count * sizeof *term->values);
    }
}

static void add_arg(walk *w, const clkiln_arg *arg)
{
    if (arg->kind == CLKILN_ARG_MAT) {
        ADD_WORDS(w, arg->flags, arg->wscale, arg->iwscale);
        add_mat(w, arg->value.mat);
    } else if (kiln_pointed_size(arg)) {
        ADD_WORDS(w, arg->kind);
        add_span(w, arg->value.bytes, kiln_pointed_size(arg));
    } else {
        /* Fusion moves nothing past a launch that is given an image. */
        ADD_WORDS(w, arg->kind == CLKILN_ARG_IMAGE);
        add_span(w, arg, sizeof *arg);
    }
}

static void add_command(walk *w, const kiln_command *command)
{
    ADD_WORDS(w, command->kind, command->arg_count);
    if (command->kind == KILN_DISPATCH) {
        const kiln_dispatch *d = command->dispatch;
        ADD_WORDS(w, (uintptr_t)d->kernel, d->work[0], d->work[1], d->work[2], d->is_not_launched);
        add_bytes(w, d->defines, d->define_count * sizeof *d->defines);
        w->hash = d->formula ? kiln_formula_hash(d->formula, w->hash).low64 : w->hash;
    } else if (command->kind == KILN_LAUNCH) {
        add_bytes(w, command->launch, sizeof *command->launch);
    }
    for (size_t i = 0; i < command->arg_count; i++)
        add_arg(w, &command->args[i]);
}

uint64_t kiln_structure_of(const kiln_node *nodes, kiln_value_visitor *visit, void *user)
{
    walk w = {0, visit, user};
    for (const kiln_node *node = nodes; node; node = node->next) {
        ADD_WORDS(&w, (uintptr_t)node->skeleton);
        if (node->skeleton)
            add_operands(&w, node->operands);
        for (const kiln_command *command = node->commands; command; command = command->next)
            add_command(&w, command);
    }
    return w.hash;
}
