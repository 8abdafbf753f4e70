/* Marks each label from 1 to rows * cols that is in use. */

kernel __attribute__((reqd_work_group_size(KILN_GROUP, 1, 1))) void
mark(global const uchar *restrict labels, long step, long offset, int rows, int cols, global uchar *restrict marks)
{
    global const uint *line = (global const uint *)(labels + offset + get_global_id(1) * step);
    const long first = get_global_id(0) * KILN_LANES;
    uint before = 0;
    for (long i = first; i < first + KILN_LANES && i < cols; before = line[i++])
        if (line[i] != (i == first && i ? line[i - 1] : before) && line[i] - 1 < (uint)(rows * cols))
            marks[line[i] - 1] = 1;
}
