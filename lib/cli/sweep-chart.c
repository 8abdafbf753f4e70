/* A sweep's results as SVG: a panel for each axis, with a dot for each variant that is ok, at its value and its time on
 * a logarithmic scale, and a line through the best at each value. */
#include "cli/sweep.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEFT = 80,
    TOP = 44,
    HEIGHT = 260,
    BOTTOM = 80,
    GAP = 24,
    COLUMN = 34,
    MIN_PANEL = 110,
    MIN_WIDTH = 560
};

typedef struct chart {
    FILE *out;
    const cli_sweep_plan *plan;
    const clkiln_result *ranking;
    size_t count; /* of those that are ok */
    double low, high;
} chart;

static void write_text(FILE *out, const char *text)
{
    json_t *valid = cli_json_text(text);
    for (const char *at = json_string_value(valid); *at; at++) {
        if (*at == '<' || *at == '>' || *at == '&')
            fprintf(out, "&#%d;", *at);
        else
            fputc((unsigned char)*at < ' ' ? ' ' : *at, out);
    }
    json_decref(valid);
}

static double y_of(const chart *c, double us)
{
    return TOP + HEIGHT * log(c->high / fmax(us, c->low)) / log(c->high / c->low);
}

static double panel_width(const clkiln_axis *axis)
{
    return fmax((double)axis->value_count * COLUMN, MIN_PANEL);
}

static void draw_scale(const chart *c, double width)
{
    double span = c->high / c->low;
    for (int decade = (int)floor(log10(c->low)); pow(10, decade) <= c->high; decade++) {
        for (int digit = 1; digit < 10; digit++) {
            double us = digit * pow(10, decade);
            if (us < c->low || us > c->high || (span > 8 && digit != 1 && (span > 1000 || (digit != 2 && digit != 5))))
                continue;
            fprintf(c->out,
                    "<path d='M%d %.1fH%.0f' stroke='#ddd'/><text x='%d' y='%.1f' text-anchor='end'>%g %s</text>\n",
                    LEFT, y_of(c, us), width - GAP, LEFT - 6, y_of(c, us) + 4, us < 1000 ? us : us / 1000,
                    us < 1000 ? "µs" : "ms");
        }
    }
}

static void draw_panel(const chart *c, size_t axis, double left)
{
    const clkiln_axis *values = &c->plan->axes[axis];
    double column = panel_width(values) / (double)values->value_count,
           *best = cli_alloc(values->value_count, sizeof *best);
    fputs("<g fill='#3b75af' fill-opacity='.4'>", c->out);
    for (size_t i = c->count; i-- > 0;) {
        size_t choice = clkiln_space_choice(c->plan->space, c->ranking[i].variant, axis);
        double sideways = i ? ((double)(c->ranking[i].variant * 7919 % 101) / 100 - 0.5) * 16 : 0;
        best[choice] = y_of(c, c->ranking[i].median_us);
        fprintf(c->out, "<circle cx='%.0f' cy='%.0f' r=%s/>", left + column * ((double)choice + 0.5) + sideways,
                best[choice], i ? "'2.5'" : "'5' fill='#d9540b' fill-opacity='1'");
    }
    fputs("</g>\n<polyline fill='none' stroke='#d9540b' points='", c->out);
    for (size_t i = 0; i < values->value_count; i++)
        if (best[i] > 0)
            fprintf(c->out, "%.0f,%.0f ", left + column * ((double)i + 0.5), best[i]);
    fputs("'/>\n", c->out);
    for (size_t i = 0; i < values->value_count; i++) {
        fprintf(c->out, "<text transform='translate(%.0f %d) rotate(-35)' text-anchor='end'>",
                left + column * ((double)i + 0.5) + 4, TOP + HEIGHT + 16);
        write_text(c->out, *values->values[i] ? values->values[i] : "(none)");
        fputs("</text>\n", c->out);
    }
    fprintf(c->out, "<text x='%.0f' y='%d' text-anchor='middle' font-weight='bold'>", left + panel_width(values) / 2,
            TOP + HEIGHT + BOTTOM - 12);
    write_text(c->out, values->name);
    fputs("</text>\n", c->out);
    free(best);
}

void cli_sweep_write_chart(FILE *out, const cli_sweep_results *results)
{
    size_t ranked;
    chart c = {.out = out, .plan = results->plan, .ranking = clkiln_search_ranking(results->search, &ranked)};
    while (c.count < ranked && c.ranking[c.count].verdict == CLKILN_VERDICT_OK)
        c.count++;
    c.low = c.count ? fmax(c.ranking[0].median_us, 0.01) / 1.25 : 1;
    c.high = fmax(c.count ? c.ranking[c.count - 1].median_us * 1.1 : 0, c.low * 2.1);
    double width = LEFT;
    for (size_t axis = 0; axis < c.plan->axis_count; axis++)
        width += panel_width(&c.plan->axes[axis]) + GAP;
    fprintf(
        out,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%d' font-family='sans-serif' font-size='12'>\n"
        "<rect width='100%%' height='100%%' fill='white'/>\n<text x='%d' y='24' font-size='14'>",
        fmax(width, MIN_WIDTH), TOP + HEIGHT + BOTTOM, LEFT);
    write_text(out, c.plan->call.kernel);
    fprintf(out, ": %zu variants on ", c.count);
    write_text(out, results->device);
    fputs("</text>\n", out);
    draw_scale(&c, width);
    double left = LEFT;
    for (size_t axis = 0; axis < c.plan->axis_count; axis++) {
        draw_panel(&c, axis, left);
        left += panel_width(&c.plan->axes[axis]) + GAP;
    }
    fputs("</svg>\n", out);
}
