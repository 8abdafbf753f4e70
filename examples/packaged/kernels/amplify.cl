#include "include/gain.clh"
#include <clkiln/mat.clh>

kernel void amplify(MAT_INOUT(int, m))
{
    int c = get_global_id(0), r = get_global_id(1);
    if (c < m_cols && r < m_rows)
        AT(m, r, c) = AMPLIFY(AT(m, r, c));
}
