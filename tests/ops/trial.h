/* One call on a primitive with random inputs, and the plain scalar references that say what must come of it. */
#ifndef OPS_TRIAL_H
#define OPS_TRIAL_H

#include "support/picture.h"

typedef struct trial {
    const clkiln_op *op;
    picture inputs[CLKILN_MAX_OP_MATS], mask; /* without a mask, its values are NULL */
    size_t input_count, output_count;
    clkiln_value values[CLKILN_MAX_OP_PARAMS];
    size_t value_count;
    bool has_ties; /* its numbers are such that OpenCV rounds nothing before the result */
} trial;

#define IS(text) (strcmp(t->op->name, text) == 0)
#define FAMILY(text) (strcmp(t->op->family, text) == 0)
#define MENTIONS(text) (strstr(t->op->name, text) != NULL)

/* What is compiled follows from the type and `variant` alone, and all else is random. settings, such as
 * "size=3,5 border=2", overrides parameters; "pattern=ROWS,COLS" is a template's size. */
trial make_trial(const clkiln_op *op, clkiln_type type, long rows, long cols, unsigned variant, const char *settings);
/* Whether it looks beyond one pixel. */
bool has_window(const clkiln_op *op);
/* For those: gives a parameter that needs care its numbers, and returns how many, or else 0. */
size_t choose_window_numbers(const trial *t, const clkiln_op_param *param, unsigned variant, double *numbers);
void shape_window_inputs(trial *t, clkiln_type type, bool is_tame);
/* Gives half of the trials on YUV frames their inputs as planes, and their outputs as one matrix. */
void choose_planes(trial *t);
border border_of(const trial *t, clkiln_border usual);

bool has_param(const trial *t, const char *name);
/* A parameter's number for a channel, or its default. */
double param(const trial *t, const char *name, long channel);
clkiln_value param_list(const trial *t, const char *name);

/* Each returns false if the primitive is not one of its own. They fill a picture for each output, and ignore a mask
 * that only chooses among pixels. */
bool expect_per_channel(const trial *t, picture *out);
bool expect_per_pixel(const trial *t, picture *out);
bool expect_statistics(const trial *t, picture *out);
bool expect_filtered(const trial *t, picture *out);
bool expect_edges(const trial *t, picture *out);
bool expect_camera(const trial *t, picture *out);
bool expect_geometry(const trial *t, picture *out);
bool expect_analysis(const trial *t, picture *out);
/* A picture between its pixels. size receives the sum of the magnitudes that went in. */
double interpolate(const picture *a, border b, clkiln_interpolation how, double x, double y, long c, double *size);

/* The call must fail with these words, and leave `out` NULL. */
#define REFUSED(call, ...)                               \
    do {                                                 \
        call;                                            \
        assert_error(CLKILN_ERROR_INVALID, __VA_ARGS__); \
        ck_assert_ptr_null(out);                         \
    } while (0)

/* Sobel's derivative by x (axis 0) or by y, in the window of the parameter "size". */
picture sobel_of(const trial *t, border b, long axis);

/* A reference calls this if OpenCV has no such operation. Every other primitive must be compared with OpenCV's. */
void note_that_opencv_lacks(const trial *t);
bool opencv_lacks(const clkiln_op *op);
/* Returns how many values it compared. What it could not compare is noted, with the reason. */
size_t compare_with_opencv(const char *what, const trial *t, clkiln_mat **outputs);
/* Prints how many comparisons this process made, and names and counts those that it skipped. */
void report_comparisons(void);

size_t op_count(void);
/* The types that a primitive takes, and 0 past the last. */
clkiln_type type_for(const clkiln_op *op, size_t index);
size_t type_count(const clkiln_op *op);

#endif
