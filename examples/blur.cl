/* A box blur of an 8-bit picture with cn channels, in integers, so every device gives the same pixels.
 *
 *   clkiln run blur.cl blur -D cn=3 -D RADIUS=4 in=photo.jpg out=blurred.png
 */
#include <clkiln/mat.clh>

#ifndef cn
#define cn 3
#endif
#ifndef RADIUS
#define RADIUS 2
#endif
#define AREA ((2 * RADIUS + 1) * (2 * RADIUS + 1))

kernel void blur(MAT_IN(uchar, src), MAT_OUT(uchar, dst))
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= dst_cols || y >= dst_rows)
        return;
    int sums[cn] = {0};
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        global const uchar *row = ROW(src, clamp(y + dy, 0, src_rows - 1));
        for (int dx = -RADIUS; dx <= RADIUS; dx++)
            for (int c = 0; c < cn; c++)
                sums[c] += row[clamp(x + dx, 0, src_cols - 1) * cn + c];
    }
    for (int c = 0; c < cn; c++)
        AT(dst, y, x * cn + c) = (sums[c] + AREA / 2) / AREA;
}
