/* Sets a flag if two buffers differ, so that a sweep reads back only what has changed. */

#define RUN 4

kernel void differs(global const uint4 *a, global const uint4 *b, ulong count, global int *flags, int which)
{
    uint4 difference = 0;
    for (ulong i = get_global_id(0) * RUN; i < min((ulong)(get_global_id(0) + 1) * RUN, count); i++)
        difference |= a[i] ^ b[i];
    if (difference.x | difference.y | difference.z | difference.w)
        atomic_or(flags + which, 1);
}
