/* A copy in the manner of OpenCV and Emgu CV: byte pointers, and rowsPerWI rows a work-item.
 * Build it with -D rowsPerWI=1 -D cn=1 -D srcT1_C1=uchar -D dstT_C1=uchar. */

__kernel void copy(__global const uchar *srcptr, int src_step, int src_offset, __global uchar *dstptr, int dst_step,
                   int dst_offset, int rows, int cols)
{
    int x = get_global_id(0), first = get_global_id(1) * rowsPerWI;
    if (x >= cols)
        return;
    for (int y = first; y < min(first + rowsPerWI, rows); y++) {
        __global const srcT1_C1 *from = (__global const srcT1_C1 *)(srcptr + src_offset + y * src_step);
        __global dstT_C1 *to = (__global dstT_C1 *)(dstptr + dst_offset + y * dst_step);
        for (int c = 0; c < cn; c++)
            to[x * cn + c] = (dstT_C1)from[x * cn + c];
    }
}
