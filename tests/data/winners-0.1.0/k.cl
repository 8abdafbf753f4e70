#include <clkiln/mat.clh>

kernel void k(MAT_IN(uchar, a), MAT_OUT(uchar, b))
{
}
