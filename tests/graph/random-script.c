/* Makes the script of a seed, and prints one. */
#include "graph/random.h"

typedef struct generator {
    script *s;
    uint64_t draws;
    bool is_common, is_tiny, has_gpu_shape;
    unsigned oddity; /* scales the chance of views, masks and outputs that exist: 0, 1 or 2 */
    int head;        /* the picture that was last written */
} generator;

static size_t below(generator *g, size_t bound)
{
    return mix(g->s->seed, g->draws++) % bound;
}

static bool chance(generator *g, unsigned percent)
{
    return below(g, 100) < percent;
}

#define ONE_OF(g, ...) ((const size_t[]){__VA_ARGS__})[below(g, CLKILN_COUNT_(__VA_ARGS__))]

static int add_matrix(generator *g, origin origin, size_t rows, size_t cols, clkiln_type type)
{
    const int index = g->s->matrix_count++;
    ck_assert_int_lt(index, MAX_MATRICES);
    script_matrix *m = &g->s->matrices[index];
    *m = (script_matrix){rows, cols, origin, type, .root = index};
    if (origin == GIVEN && chance(g, 25 * g->oddity)) {
        m->offset = below(g, 40);
        m->padding = below(g, 20);
    }
    m->is_swapped = chance(g, 70);
    m->is_moved = origin == GIVEN && chance(g, 8 * g->oddity);
    return index;
}

static int add_view(generator *g, int parent, size_t rows, size_t cols)
{
    const script_matrix *of = &g->s->matrices[parent];
    const int index = add_matrix(g, chance(g, 50) ? VIEW : VIEW_IN_PARENT, rows, cols, of->type);
    script_matrix *view = &g->s->matrices[index];
    view->root = of->root;
    view->parent = parent;
    view->x = below(g, of->cols - cols + 1);
    view->y = below(g, of->rows - rows + 1);
    return index;
}

/* Sides at and around multiples of a tile's are the likeliest to go wrong. */
static size_t choose_side(generator *g, size_t tile, size_t max_tiles)
{
    const size_t whole_tiles = tile * (1 + below(g, max_tiles));
    return chance(g, 50) ? whole_tiles + ONE_OF(g, 0, 1, 2, 2, 3, 5) - 2 : 1 + below(g, whole_tiles + tile / 4);
}

static int add_picture(generator *g)
{
    size_t rows = 1 + below(g, 4), cols = 1 + below(g, 4);
    const size_t size = below(g, 10);
    if (size >= 1 && (size < 4 || g->is_tiny || g->is_common)) {
        rows = 1 + below(g, g->is_tiny ? 12 : 40);
        cols = 1 + below(g, g->is_tiny ? 24 : 70);
    }
    if (g->is_tiny && size >= 6) {
        rows = size < 8 ? choose_side(g, 64, 1) : 1 + below(g, 3);
        cols = size < 8 ? 1 + below(g, 4) : choose_side(g, 128, 1);
    } else if (!g->is_tiny && size >= 4) {
        rows = choose_side(g, 64, 3);
        cols = g->has_gpu_shape || size < 8 ? choose_side(g, 128, 4) : choose_side(g, 2048, 2);
    }
    const clkiln_depth depth = (clkiln_depth)ONE_OF(g, CLKILN_U8, CLKILN_U8, CLKILN_U8, CLKILN_U8, CLKILN_U8, CLKILN_S8,
                                                    CLKILN_U16, CLKILN_S16, CLKILN_F32, CLKILN_F32, CLKILN_S32);
    const bool is_plain = g->is_common || (depth == CLKILN_S32 && !device_has(CLKILN_FEATURE_DOUBLES));
    return add_matrix(g, GIVEN, rows, cols,
                      is_plain ? (clkiln_type)ONE_OF(g, CLKILN_U8C1, CLKILN_U8C3)
                               : clkiln_type_make(depth, ONE_OF(g, 1, 1, 1, 1, 2, 3, 3, 4)));
}

static bool is_inexact(const script *s, int matrix)
{
    return s->matrices[s->matrices[matrix].root].is_inexact;
}

/* A matrix of this shape and type that the script has already, or a view of a larger one; or else NONE. It is not one
 * of the roots to avoid. */
static int find_matrix(generator *g, script_matrix like, bool must_be_exact, const bool *avoid)
{
    int found = NONE;
    size_t total = 0;
    for (int i = 0; i < g->s->matrix_count; i++) {
        const script_matrix *m = &g->s->matrices[i];
        const bool is_same = m->rows == like.rows && m->cols == like.cols;
        if (m->type != like.type || m->rows < like.rows || m->cols < like.cols || (!is_same && !g->oddity) ||
            (must_be_exact && is_inexact(g->s, i)) || (avoid && avoid[m->root]))
            continue;
        /* The first input itself is seldom the second too. */
        const size_t weight = i == g->head ? 1 : 5;
        total += weight;
        found = below(g, total) < weight ? i : found;
    }
    if (found == NONE || (g->s->matrices[found].rows == like.rows && g->s->matrices[found].cols == like.cols))
        return found;
    return add_view(g, found, like.rows, like.cols);
}

static int choose_input(generator *g, script_matrix like, clkiln_type type, bool must_be_exact)
{
    like.type = type;
    const int found = chance(g, 75) ? find_matrix(g, like, must_be_exact, NULL) : NONE;
    return found != NONE ? found : add_matrix(g, GIVEN, like.rows, like.cols, type);
}

static bool takes_only_exact(const step_kind *kind)
{
    return kind->gain == 0 || kind->flags & JUMPS;
}

static bool takes(const generator *g, const step_kind *kind, int first)
{
    const clkiln_type type = g->s->matrices[first].type;
    const clkiln_depth depth = clkiln_type_depth(type);
    const clkiln_op *op = kind->call == PRIMITIVE ? clkiln_op_find(kind->name, &err) : NULL;
    const unsigned depths = (op ? op->depths : ~(1U << CLKILN_F16)) & (kind->depths ? kind->depths : ~0U);
    const unsigned channels = (op ? op->channels : ~0U) & (kind->channels ? kind->channels : ~0U);
    const bool is_rare = !(kind->flags & COMMON) || (type != CLKILN_U8C1 && channels & 1U << 1); /* colour turns gray */
    return depths >> depth & 1 && channels >> clkiln_type_channels(type) & 1 && !(g->is_common && is_rare) &&
           !(takes_only_exact(kind) && is_inexact(g->s, first)) &&
           (!(kind->flags & NEEDS_DOUBLES) || device_has(CLKILN_FEATURE_DOUBLES));
}

static void choose_settings(generator *g, script_step *step, const script_matrix *first)
{
    const char *chosen = "";
    for (const char *rest = step->kind->settings; *rest;) {
        const char *piece = rest;
        size_t length = strcspn(rest, "{");
        if (length) {
            rest += length;
        } else {
            const char *choices = text_of("%.*s|", (int)strcspn(rest + 1, "}"), rest + 1);
            rest += strlen(choices) + 1;
            piece = choices;
            for (size_t skip = g->is_common ? 0 : below(g, count_of(choices, "|")); skip > 0; skip--)
                piece = strchr(piece, '|') + 1;
            length = strcspn(piece, "|");
        }
        chosen = text_of("%s%.*s", chosen, (int)length, piece);
    }
    const char *near = strstr(chosen, "NEAR");
    if (near) {
        const size_t cols = 1 + first->cols / 3 + below(g, first->cols);
        const size_t rows = 1 + first->rows / 3 + below(g, first->rows);
        chosen = text_of("%.*s%zu,%zu%s", (int)(near - chosen), chosen, cols, rows, near + strlen("NEAR"));
    }
    ck_assert_int_lt(snprintf(step->settings, sizeof step->settings, "%s", chosen), sizeof step->settings);
}

static int add_step(generator *g, const step_kind *kind, int first);

static int add_primitive(generator *g, const char *name, int first)
{
    const step_kind *kind = step_kinds;
    while (strcmp(kind->name, name) != 0)
        kind++;
    return add_step(g, kind, first);
}

static int choose_operand(generator *g, const step_kind *kind, char letter, int first)
{
    const script_matrix a = g->s->matrices[first];
    if (letter == 'a' || letter == 'x')
        return first;
    if (letter == 's')
        return add_primitive(g, "minimum", first);
    if (letter == 't') {
        const int table = add_matrix(g, GIVEN, 1, 256, CLKILN_U8C1);
        return chance(g, 40) ? add_primitive(g, "not", table) : table;
    }
    if (letter == 'b' || letter == 'c')
        return choose_input(g, a, a.type, takes_only_exact(kind));
    return choose_input(g, a, letter == 'g' ? CLKILN_U8C1 : CLKILN_F32C1, true);
}

static bool takes_mask(const step_kind *kind)
{
    return kind->call == PRIMITIVE ? clkiln_op_find(kind->name, &err)->takes_mask : kind->call < FILL;
}

/* Asks the library, by a call that launches nothing. */
static void infer_outputs(const script *s, const script_step *step, script_matrix *outputs)
{
    clkiln_mat *slots[MAX_OPERANDS] = {NULL};
    const size_t count = strlen(step->letters);
    for (size_t i = 0; i < count; i++) {
        const script_matrix *m = &s->matrices[step->matrices[step->matrices[i] == NONE ? 0 : i]];
        if (step->matrices[i] != NONE || step->kind->call >= FILL)
            slots[i] = clkiln_mat_new(ctx, CLKILN_MAT(.rows = m->rows, .cols = m->cols, .type = m->type), &err);
    }
    if (step->kind->call < FILL)
        call_step(step, step->k, slots, NULL, &shapes_only);
    ck_assert_msg(!err, "seed %u, %s %s on %s: %s", s->seed, step->kind->name, step->settings,
                  clkiln_type_name(s->matrices[step->matrices[0]].type), clkiln_error_message(err));
    for (size_t i = 0; i < count; i++) {
        outputs[i] =
            (script_matrix){clkiln_mat_rows(slots[i]), clkiln_mat_cols(slots[i]), MADE, clkiln_mat_type(slots[i])};
        clkiln_mat_unref(slots[i]);
    }
}

/* `taken` marks the roots that this output must not overlap. */
static int choose_output(generator *g, const script_step *step, script_matrix like, const bool *taken)
{
    const script_matrix *first = &g->s->matrices[step->matrices[0]];
    const bool fits_first = first->rows == like.rows && first->cols == like.cols && first->type == like.type;
    if (fits_first && !taken[first->root] && chance(g, 12))
        return step->matrices[0];
    const int found = chance(g, 10 * g->oddity) ? find_matrix(g, like, false, taken) : NONE;
    if (found != NONE)
        return found;
    const bool must_exist = step->kind->call >= FILL || (step->mask == NONE && chance(g, 8));
    return add_matrix(g, chance(g, 12) ? GIVEN : must_exist ? BLANK : MADE, like.rows, like.cols, like.type);
}

static void choose_outputs(generator *g, script_step *step)
{
    script *s = g->s;
    script_matrix shapes[MAX_OPERANDS] = {{GIVEN}};
    bool taken[MAX_MATRICES] = {false}, reads_inexact = false, reads_floats = false;
    infer_outputs(s, step, shapes);
    /* A user's kernel has no protection from an output that overlaps its input. */
    taken[s->matrices[step->matrices[0]].root] = step->kind->call == LAUNCH;
    for (size_t i = 0; step->letters[i]; i++) {
        const char letter = step->letters[i];
        if (step->matrices[i] != NONE) {
            reads_inexact |= is_inexact(s, step->matrices[i]);
            reads_floats |= is_float(shapes[i].type);
            continue;
        }
        step->matrices[i] = choose_output(g, step, shapes[i], taken);
        script_matrix *root = &s->matrices[s->matrices[step->matrices[i]].root];
        /* Statistics of integers are exact, though they are given as floats. */
        step->rounds |= step->kind->gain > 0 && is_float(root->type) && (letter != 'r' || reads_floats);
        root->is_inexact |= reads_inexact || step->rounds;
        root->is_kept |= letter == 'r' && chance(g, 80);
        taken[root->root] = true;
    }
}

/* Returns the step's first output. */
static int add_step(generator *g, const step_kind *kind, int first)
{
    const script_matrix a = g->s->matrices[first];
    script_step step = {kind, .mask = NONE};
    step.k = step.second_k = (double)(60 + below(g, 120));
    choose_settings(g, &step, &a);
    if (scalar_name(&step) && chance(g, 50))
        step.second_k += 9;
    size_t count = 0;
    for (const char *letter = kind->operands; *letter; letter++) {
        for (size_t n = *letter == 'p' ? clkiln_type_channels(a.type) : 1; n > 0; n--, count++) {
            step.letters[count] = *letter;
            step.matrices[count] = strchr("yzpr", *letter) ? NONE : choose_operand(g, kind, *letter, first);
        }
    }
    if (takes_mask(kind) && !strstr(kind->settings, "NEAR") && !g->is_common && chance(g, 8 * g->oddity))
        step.mask = choose_input(g, a, CLKILN_U8C1, true);
    /* A step that was added for a table may have written to an input. */
    if (takes_only_exact(kind) && is_inexact(g->s, first))
        return first;
    choose_outputs(g, &step);
    ck_assert_int_lt(g->s->step_count, MAX_STEPS);
    g->s->steps[g->s->step_count++] = step;
    return step.matrices[strcspn(step.letters, "xypr")];
}

/* Mostly the last picture, which makes a chain. An earlier one makes a branch, and a new one an independent chain. */
static int choose_first_input(generator *g)
{
    int first = g->head;
    if (chance(g, 22)) {
        const int other = (int)below(g, (size_t)g->s->matrix_count);
        /* A statistic is seldom the input, and no common step takes one. */
        const bool may_be_statistic = g->s->matrices[other].rows <= 6;
        first = !may_be_statistic || (!g->is_common && chance(g, 30)) ? other : first;
    } else if (chance(g, 4)) {
        const script_matrix like = g->s->matrices[first];
        first = chance(g, 50) ? add_picture(g) : add_matrix(g, GIVEN, like.rows, like.cols, like.type);
    }
    if (!chance(g, 8 * g->oddity))
        return first;
    const script_matrix *m = &g->s->matrices[first];
    const size_t rows = m->rows - below(g, (m->rows + 2) / 3), cols = m->cols - below(g, (m->cols + 2) / 3);
    return add_view(g, first, rows, cols);
}

/* Windows are chosen twice as often as their share of the kinds, since fusing them has the most ways to fail. */
static const step_kind *choose_kind(generator *g, int first)
{
    for (;;) {
        const step_kind *kind = &step_kinds[below(g, step_kind_count)];
        const unsigned percent = strstr(kind->settings, "border=") ? 100 : kind->call >= FILL && g->is_common ? 20 : 50;
        if (takes(g, kind, first) && chance(g, percent))
            return kind;
    }
}

/* Two given matrices may be one in the second run, unless that could make a call invalid or an exact input inexact. */
static void choose_alias(generator *g)
{
    script *s = g->s;
    s->alias = s->aliased = NONE;
    for (const script_step *step = s->steps; step < s->steps + s->step_count; step++)
        if (step->kind->call == LAUNCH || step->rounds || step->letters[strcspn(step->letters, "xypr") + 1])
            return;
    for (int i = 0; i < s->matrix_count; i++) {
        for (int j = 0; j < i; j++) {
            const script_matrix *a = &s->matrices[i], *b = &s->matrices[j];
            if (a->origin == GIVEN && b->origin == GIVEN && a->rows == b->rows && a->cols == b->cols &&
                a->type == b->type && chance(g, 10 * g->oddity))
                s->alias = i, s->aliased = j;
        }
    }
}

void generate_script(script *s, unsigned seed, bool has_gpu_shape)
{
    *s = (script){.seed = seed};
    generator g = {s, .is_common = seed < FIRST_VARIED_SEED,
                   .is_tiny = seed >= FIRST_TINY_SEED && seed < FIRST_FULL_SEED, .has_gpu_shape = has_gpu_shape};
    g.oddity = (unsigned)below(&g, g.is_common ? 2 : 3);
    s->fusion = chance(&g, 60) ? CLKILN_FUSE_ALL : chance(&g, 75) ? CLKILN_FUSE_DEFAULT : CLKILN_FUSE_POINTWISE;
    g.head = add_picture(&g);
    int last = NONE;
    for (int count = 2 + (int)below(&g, chance(&g, 15) ? 12 : 6); s->step_count < count;) {
        const int first = choose_first_input(&g);
        const step_kind *kind = choose_kind(&g, first);
        last = add_step(&g, kind, first);
        g.head = kind->operands[strcspn(kind->operands, "xypr")] == 'r' ? first : last;
    }
    /* Results that are neither kept nor read stay in the script. */
    for (int i = 0; i < s->matrix_count; i++) {
        script_matrix *m = &s->matrices[i];
        m->is_kept |= i == last || i == g.head || chance(&g, 12);
        m->is_kept &= s->matrices[m->root].origin != GIVEN;
    }
    choose_alias(&g);
}

static bool step_uses(const script *s, const script_step *step, int matrix)
{
    const size_t count = step->kind ? strlen(step->letters) + (step->mask != NONE) : 0;
    for (size_t i = 0; i < count; i++) {
        int used = step->letters[i] ? step->matrices[i] : step->mask;
        while (used != matrix && s->matrices[used].root != used)
            used = s->matrices[used].parent;
        if (used == matrix)
            return true;
    }
    return false;
}

static int first_user(const script *s, int matrix)
{
    for (int i = 0; i < s->step_count; i++)
        if (step_uses(s, &s->steps[i], matrix))
            return i;
    return NONE;
}

bool is_used(const script *s, int matrix)
{
    return first_user(s, matrix) != NONE;
}

void drop_step(script *s, int index)
{
    for (int i = 0; i < s->matrix_count; i++) {
        script_matrix *m = &s->matrices[i];
        if ((m->origin == MADE || m->origin == BLANK) && first_user(s, i) == index)
            m->origin = GIVEN;
        m->is_kept &= s->matrices[m->root].origin != GIVEN;
    }
    s->steps[index].kind = NULL;
}

static void print_matrix(const script *s, int index)
{
    static const char *const origins[] = {"given", "made by its step", "new without data", "view", "view in parent"};
    const script_matrix *m = &s->matrices[index];
    printf("  m%d: %zu rows, %zu cols, %s, %s", index, m->rows, m->cols, clkiln_type_name(m->type), origins[m->origin]);
    if (m->root != index)
        printf(" of m%d at x %zu, y %zu", m->parent, m->x, m->y);
    if (m->offset || m->padding)
        printf(", offset by %zu and padded by %zu channels", m->offset, m->padding);
    fputs(m->is_kept ? ", kept" : "", stdout);
    if (index == s->alias)
        printf("; in run 2 the same as m%d", s->aliased);
    else if (m->is_swapped && m->root == index && (m->origin == GIVEN || m->is_kept))
        printf("; swapped in run 2%s", m->is_moved ? ", with another alignment" : "");
    putchar('\n');
}

static void print_step(const script_step *step, int number)
{
    static const char *const skeletons[LAUNCH + 1] = {NULL,        "map",      "reduce", "stencil",
                                                      "separable", "resample", "scan"};
    const step_kind *kind = step->kind;
    printf("  %d. %s(", number, skeletons[kind->call] ? skeletons[kind->call] : kind->name);
    for (size_t i = 0; step->letters[i]; i++)
        printf("%s%c=m%d", i ? ", " : "", step->letters[i], step->matrices[i]);
    if (step->mask != NONE)
        printf(", mask=m%d", step->mask);
    printf(") %s%s", step->settings, kind->flags & PER_PIXEL ? " per-pixel" : "");
    if (scalar_name(step))
        printf(" (K is %g, and %g in run 2)", step->k, step->second_k);
    const char *const texts[] = {kind->options, kind->header, kind->first, skeletons[kind->call] ? kind->name : NULL};
    for (size_t i = 0; i < COUNT(texts); i++)
        if (texts[i])
            printf("\n       %s", texts[i]);
    putchar('\n');
}

void print_script(const script *s)
{
    printf("  CLKILN_FUSE_%s\n", s->fusion == CLKILN_FUSE_ALL       ? "ALL"
                                 : s->fusion == CLKILN_FUSE_DEFAULT ? "DEFAULT"
                                                                    : "POINTWISE");
    for (int i = 0; i < s->matrix_count; i++)
        if (is_used(s, i))
            print_matrix(s, i);
    for (int i = 0, number = 1; i < s->step_count; i++)
        if (s->steps[i].kind)
            print_step(&s->steps[i], number++);
}
