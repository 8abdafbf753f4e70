/* Doubles each of n floats. A work-item takes EACH neighbours, which `clkiln sweep` can vary. */
#ifndef EACH
#define EACH 1
#endif

kernel void scale(global float *a, int n)
{
    int first = get_global_id(0) * EACH;
    for (int i = first; i < min(first + EACH, n); i++)
        a[i] *= 2;
}
