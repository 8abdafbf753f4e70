/* c = a * b. A work-group takes tiles of a and b through local memory, DEPTH columns of a at a time, and each work-item
 * sums a block of COLS by ROWS results in registers. Launch it over c, with a per-item block of COLS,ROWS and a
 * work-group of GX,GY. The defaults are the textbook setting. */
#include <clkiln/mat.clh>

#ifndef GX
#define GX 16
#endif
#ifndef GY
#define GY 16
#endif
#ifndef COLS
#define COLS 1
#endif
#ifndef ROWS
#define ROWS 1
#endif
#ifndef DEPTH
#define DEPTH 8
#endif
#define WIDTH (GX * COLS)
#define HEIGHT (GY * ROWS)

kernel __attribute__((reqd_work_group_size(GX, GY, 1))) void matmul(MAT_IN(float, a), MAT_IN(float, b),
                                                                    MAT_OUT(float, c))
{
    local float a_tile[HEIGHT][DEPTH], b_tile[DEPTH][WIDTH];
    const int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * WIDTH, top = get_group_id(1) * HEIGHT;
    float sums[ROWS][COLS] = {{0}};

    for (int start = 0; start < a_cols; start += DEPTH) {
        for (int i = y * GX + x; i < HEIGHT * DEPTH; i += GX * GY) {
            int r = top + i / DEPTH, k = start + i % DEPTH;
            a_tile[i / DEPTH][i % DEPTH] = r < a_rows && k < a_cols ? AT(a, r, k) : 0;
        }
        for (int i = y * GX + x; i < DEPTH * WIDTH; i += GX * GY) {
            int k = start + i / WIDTH, col = left + i % WIDTH;
            b_tile[i / WIDTH][i % WIDTH] = k < b_rows && col < b_cols ? AT(b, k, col) : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < DEPTH; k++)
            for (int r = 0; r < ROWS; r++)
                for (int col = 0; col < COLS; col++)
                    sums[r][col] += a_tile[y + r * GY][k] * b_tile[k][x + col * GX];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int r = 0; r < ROWS; r++)
        for (int col = 0; col < COLS; col++)
            if (top + y + r * GY < c_rows && left + x + col * GX < c_cols)
                AT(c, top + y + r * GY, left + x + col * GX) = sums[r][col];
}
