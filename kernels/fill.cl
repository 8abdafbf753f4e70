/* Repeats a pattern of PERIOD bytes along every row of a view. */

#define CHUNK 16

/* Only an embedded profile may lack 64-bit integers. A launch is refused if a size does not fit its parameter. */
#if defined(__EMBEDDED_PROFILE__) && !defined(cles_khr_int64)
#define INDEX int
#else
#define INDEX long
#endif

/* Long enough for a chunk to start at any byte of the period. */
typedef struct {
    uchar bytes[PERIOD + CHUNK];
} pattern;

/* A work-item owns one aligned chunk of memory, so that all but the ends of a row are single wide stores. */
kernel void fill(global uchar *buffer, INDEX slice_step, INDEX step, INDEX offset, INDEX slices, INDEX rows,
                 INDEX grid_bytes, INDEX row_bytes, pattern value)
{
    INDEX row = get_global_id(1);
    if (row >= rows || (INDEX)get_global_id(0) * CHUNK >= grid_bytes)
        return;
    global uchar *bytes = buffer + offset + get_global_id(2) * slice_step + (size_t)row * step;
    INDEX first = (INDEX)get_global_id(0) * CHUNK - (INDEX)((size_t)bytes % CHUNK);
    if (first >= 0 && first + CHUNK <= row_bytes) {
        *(global uchar16 *)(bytes + first) = vload16(0, value.bytes + (size_t)first % PERIOD);
        return;
    }
    for (INDEX i = max(first, (INDEX)0); i < min(first + CHUNK, row_bytes); i++)
        bytes[i] = value.bytes[(size_t)i % PERIOD];
}
