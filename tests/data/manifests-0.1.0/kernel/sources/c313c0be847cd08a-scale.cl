#include <clkiln/mat.clh>
#include <gain.h>

kernel void scale(MAT_IN(uchar, a), MAT_OUT(uchar, y))
{
    int col = get_global_id(0), row = get_global_id(1);
    if (col < y_cols && row < y_rows)
        AT(y, row, col) = AT(a, row, col) * GAIN + BIAS;
}
