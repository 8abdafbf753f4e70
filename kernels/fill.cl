/* Repeats a pattern of PERIOD bytes along every row of a view. */

#define CHUNK 16

/* Long enough for a chunk to start at any byte of the period. */
typedef struct {
    uchar bytes[PERIOD + CHUNK];
} pattern;

/* A work-item owns one aligned chunk of memory, so that all but the ends of a row are single wide stores. */
kernel void fill(global uchar *buffer, long slice_step, long step, long offset, long slices, long rows, long grid_bytes,
                 long row_bytes, pattern value)
{
    long row = get_global_id(1);
    if (row >= rows || (long)get_global_id(0) * CHUNK >= grid_bytes)
        return;
    global uchar *bytes = buffer + offset + get_global_id(2) * slice_step + row * step;
    long first = (long)get_global_id(0) * CHUNK - (long)((size_t)bytes % CHUNK);
    if (first >= 0 && first + CHUNK <= row_bytes) {
        *(global uchar16 *)(bytes + first) = vload16(0, value.bytes + (ulong)first % PERIOD);
        return;
    }
    for (long i = max(first, 0L); i < min(first + CHUNK, row_bytes); i++)
        bytes[i] = value.bytes[(ulong)i % PERIOD];
}
