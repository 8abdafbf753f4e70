/* Draws the Julia set of z * z + c.
 *
 *   clkiln run julia.cl julia out:720x1280:u8c3=julia.png -0.8,0.156
 */
#include <clkiln/mat.clh>

#define STEPS 400

kernel void julia(MAT_OUT(uchar, picture), float2 c)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= picture_cols || y >= picture_rows)
        return;
    float2 z = (float2)(x - 0.5f * picture_cols, y - 0.5f * picture_rows) * (3.2f / picture_cols);
    int step = 0;
    for (; step < STEPS && dot(z, z) < 4; step++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    float heat = sqrt((float)step / STEPS);
    STORE(3, picture, y, x,
          convert_uchar3_sat(255 * (float3)(1.6f * heat, 1.3f * heat * heat, 0.9f * heat * heat * heat)));
}
