/* A Gaussian process over the space, and the lower confidence bound.
 *
 * It models ranks and not times, so that a few very slow variants do not flatten the differences among the good ones,
 * and a failure is just the worst rank. Variants are alike as far as their values are near on every axis.
 *
 * The model grows by one point at a time, as a Cholesky factor does by one column. A pick is added with no result,
 * which lowers the uncertainty around it, so that a batch spreads out.
 */
#include "tune/surrogate.h"

#include <math.h>
#include <stdlib.h>

#define NEIGHBOUR_SIMILARITY 0.75 /* of two values that are next to each other */
#define OTHER_SIMILARITY 0.55     /* of two that have no order */
#define NOISE 0.02
#define EXPLORATION 1.0 /* in standard deviations */

enum {
    MAX_MODELLED = 256
};

typedef struct model {
    const clkiln_space *space;
    size_t *variants;  /* the modelled results, then the candidates */
    uint32_t *choices; /* for each of those, on each axis */
    size_t count, added;
    double *columns; /* of the factor: one for each point added, over all points */
    double *mean, *variance;
} model;

uint64_t kiln_random_below(uint64_t *state, uint64_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 32) * bound >> 32;
}

static double similarity_by_steps(size_t a, size_t b)
{
    double similarity = 1;
    for (size_t steps = a > b ? a - b : b - a; steps > 0 && similarity > 1e-3; steps--)
        similarity *= NEIGHBOUR_SIMILARITY;
    return similarity;
}

static size_t doublings(size_t size)
{
    return size > 1 ? (size_t)(63 - __builtin_clzll(size)) : 0;
}

static double similarity_on_axis(const kiln_axis *axis, size_t a, size_t b)
{
    const kiln_choice *x = &axis->choices[a], *y = &axis->choices[b];
    if (a == b)
        return 1;
    if (axis->is_local && x->local[0] && y->local[0]) {
        double similarity = 0.95;
        for (size_t i = 0; i < 3; i++)
            similarity *= similarity_by_steps(doublings(x->local[i]), doublings(y->local[i]));
        return similarity;
    }
    return x->term.is_number && y->term.is_number ? similarity_by_steps(a, b) : OTHER_SIMILARITY;
}

static double similarity(const model *m, size_t a, size_t b)
{
    size_t axes = m->space->axis_count;
    double product = 1;
    for (size_t axis = 0; axis < axes; axis++)
        product *= similarity_on_axis(&m->space->axes[axis], m->choices[a * axes + axis], m->choices[b * axes + axis]);
    return product;
}

static void add_point(model *m, size_t point, double result)
{
    double *column = m->columns + m->added * m->count;
    for (size_t i = 0; i < m->count; i++)
        column[i] = similarity(m, point, i);
    for (const double *earlier = m->columns; earlier < column; earlier += m->count)
        for (size_t i = 0; i < m->count; i++)
            column[i] -= earlier[point] * earlier[i];
    double deviation = sqrt((m->variance[point] > 0 ? m->variance[point] : 0) + NOISE);
    double residual = (result - m->mean[point]) / deviation;
    for (size_t i = 0; i < m->count; i++) {
        column[i] /= deviation;
        m->mean[i] += column[i] * residual;
        m->variance[i] -= column[i] * column[i];
    }
    m->added++;
}

/* Which of the results stands at a place in the model: the best half as they are, and a spread of the rest. */
static size_t modelled_rank(size_t place, size_t modelled, size_t ranked)
{
    size_t half = modelled / 2;
    return place < half ? place : half + (place - half) * (ranked - half) / (modelled - half);
}

static void pick(model *m, size_t first, size_t *candidates, size_t count)
{
    for (size_t picked = 0; picked < count; picked++) {
        size_t best = SIZE_MAX;
        double best_bound = 0;
        for (size_t i = first; i < m->count; i++) {
            double bound = m->mean[i] - EXPLORATION * sqrt(fmax(m->variance[i], 0));
            if (m->variants[i] != CLKILN_NO_VARIANT && (best == SIZE_MAX || bound < best_bound)) {
                best = i;
                best_bound = bound;
            }
        }
        candidates[picked] = m->variants[best];
        m->variants[best] = CLKILN_NO_VARIANT;
        add_point(m, best, m->mean[best]);
    }
}

bool kiln_surrogate_pick(const clkiln_space *space, const clkiln_result *ranking, size_t ranked, size_t *candidates,
                         size_t candidate_count, size_t count)
{
    size_t modelled = ranked < MAX_MODELLED ? ranked : MAX_MODELLED, all = modelled + candidate_count,
           axes = space->axis_count;
    model m = {.space = space,
               .variants = calloc(all, sizeof *m.variants),
               .choices = calloc(all * axes + 1, sizeof *m.choices),
               .count = all,
               .columns = calloc((modelled + count) * all, sizeof *m.columns),
               .mean = calloc(all, sizeof *m.mean),
               .variance = calloc(all, sizeof *m.variance)};
    bool has_memory = m.variants && m.choices && m.columns && m.mean && m.variance;
    for (size_t i = 0; has_memory && i < all; i++) {
        m.variants[i] = i < modelled ? ranking[modelled_rank(i, modelled, ranked)].variant : candidates[i - modelled];
        m.variance[i] = 1;
        for (size_t axis = 0; axis < axes; axis++)
            m.choices[i * axes + axis] = (uint32_t)clkiln_space_choice(space, m.variants[i], axis);
    }
    for (size_t i = 0; has_memory && i < modelled; i++) {
        size_t rank = modelled_rank(i, modelled, ranked);
        double share = ranking[rank].verdict == CLKILN_VERDICT_OK ? ((double)rank + 0.5) / (double)ranked : 1;
        /* The root spreads the best ranks apart; the rest gives it a mean of 0 and a deviation of 1. */
        add_point(&m, i, (sqrt(share) - 2.0 / 3) * 4.24);
    }
    if (has_memory)
        pick(&m, modelled, candidates, count);
    free(m.variants);
    free(m.choices);
    free(m.columns);
    free(m.mean);
    free(m.variance);
    return has_memory;
}
