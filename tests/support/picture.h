/* Pictures on the host, as doubles, which hold every depth exactly; and placing them on the device. All is kept until
 * release_all. */
#ifndef SUPPORT_PICTURE_H
#define SUPPORT_PICTURE_H

#include "support/support.h"

#include <math.h>

typedef struct picture {
    long rows, cols, channels;
    clkiln_depth depth;
    double *values;
    double *slack;                /* for one that is expected: how far each value may be off before rounding */
    const struct picture *parent; /* whose pixels are its border, or NULL */
    long x, y;
} picture;

#define AT(p, row, col, channel) (p)->values[((row) * (p)->cols + (col)) * (p)->channels + (channel)]
#define SLACK(p, row, col, channel) (p)->slack[&AT(p, row, col, channel) - (p)->values]
#define EACH_PIXEL(p)                          \
    for (long row = 0; row < (p)->rows; row++) \
        for (long col = 0; col < (p)->cols; col++)
#define EACH_VALUE(p) \
    EACH_PIXEL(p)     \
        for (long c = 0; c < (p)->channels; c++)

static inline bool is_integer(clkiln_depth depth)
{
    return depth < CLKILN_F16;
}

/* A real's range is 0 to 1. */
double lowest_of(clkiln_depth depth);
double highest_of(clkiln_depth depth);
/* Of the real that fractions of this depth are worked out in. */
double epsilon_of(clkiln_depth depth);
/* Rounded and saturated. */
double stored_as(clkiln_depth depth, long double value);
double random_between(double low, double high);

picture blank_picture(long rows, long cols, long channels, clkiln_depth depth);
/* With the depth's extremes among the values. Unless it is tame, those of a real are infinities, NaN and so on. */
picture random_picture(long rows, long cols, clkiln_type type, bool is_tame);
void expect_value(picture *p, long row, long col, long channel, long double value, double slack);

typedef struct border {
    clkiln_border kind;
    double fill[4];
} border;

/* The value at any place. */
double beyond(const picture *p, border b, long row, long col, long channel);

/* A matrix that holds a picture, inside a parent of random bytes. */
typedef struct placement {
    clkiln_mat *mat, *parent;
    unsigned char *before; /* the parent's bytes */
} placement;

/* Unless it is packed, at a random offset and with a random step. */
placement place(const picture *p, bool is_packed);
static inline clkiln_mat *placed(const picture *p)
{
    return place(p, false).mat;
}

picture picture_of(clkiln_mat *mat);
void assert_picture(const char *what, clkiln_mat *mat, const picture *expected);
void assert_outside_untouched(const char *what, const placement *given);

/* Before the context is opened: 0 is the CPU's shape of the skeletons and 1 the GPU's, on whatever the device is. */
void use_shape(int shape);
/* Under Oclgrind, where every step is slow. */
bool is_simulated(void);

#endif
