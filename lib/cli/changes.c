#include "cli/changes.h"

#include <math.h>
#include <string.h>

enum {
    CHUNK = 1024
};

typedef struct changes {
    clkiln_depth depth;
    size_t value_size;
    size_t count, first;
    double largest;
    bool has_nan; /* a value has become NaN, or has stopped being one */
} changes;

/* Values differ if their bits do. A double cannot hold every 64-bit integer, so those are subtracted as they are. */
static double distance(const changes *found, const char *a, const char *b, double x, double y)
{
    if (found->depth != CLKILN_U64 && found->depth != CLKILN_S64)
        return fabs(x - y);
    uint64_t first, second;
    memcpy(&first, a, sizeof first);
    memcpy(&second, b, sizeof second);
    bool is_less = found->depth == CLKILN_U64 ? first < second : (int64_t)first < (int64_t)second;
    return (double)(is_less ? second - first : first - second);
}

static void compare_chunk(changes *found, const char *a, const char *b, size_t start, size_t count)
{
    double x[CHUNK], y[CHUNK];
    clkiln_depth_convert(found->depth, a, CLKILN_F64, x, count, NULL);
    clkiln_depth_convert(found->depth, b, CLKILN_F64, y, count, NULL);
    for (size_t i = 0; i < count; i++, a += found->value_size, b += found->value_size) {
        if (*a == *b && memcmp(a, b, found->value_size) == 0)
            continue;
        if (found->count++ == 0)
            found->first = start + i;
        double gap = distance(found, a, b, x[i], y[i]);
        found->has_nan |= !isnan(x[i]) != !isnan(y[i]);
        if (gap > found->largest)
            found->largest = gap;
    }
}

static void print_position(const cli_array *array, size_t pixel)
{
    if (array->slices)
        printf("slice %zu, ", pixel / array->cols / array->rows);
    if (array->is_1d)
        printf("index %zu", pixel);
    else
        printf("row %zu, column %zu", pixel / array->cols % array->rows, pixel % array->cols);
}

void cli_print_changes(const char *name, const cli_array *before, const cli_array *now)
{
    size_t channels = clkiln_type_channels(now->type), total = cli_array_pixels(now) * channels;
    changes found = {.depth = clkiln_type_depth(now->type), .value_size = clkiln_type_size(now->type) / channels};
    for (size_t start = 0; start < total; start += CHUNK) {
        size_t count = total - start < CHUNK ? total - start : CHUNK, offset = start * found.value_size;
        const char *a = (const char *)before->data + offset, *b = (const char *)now->data + offset;
        if (memcmp(a, b, count * found.value_size) != 0)
            compare_chunk(&found, a, b, start, count);
    }
    if (!found.count) {
        printf("  %s: unchanged\n", name);
        return;
    }
    printf("  %s: %zu of %zu values changed", name, found.count, total);
    if (found.largest > 0 || !found.has_nan)
        printf(", by at most %g", found.largest);
    printf("%s; the first is at ", found.has_nan ? ", some to or from NaN" : "");
    print_position(now, found.first / channels);
    putchar('\n');
}
