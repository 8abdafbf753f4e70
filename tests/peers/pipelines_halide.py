"""The motion pipeline in Halide, scheduled by hand. Its time leaves out the count, which favours it."""

from functools import cache, partial

import halide as hl
import numpy as np

# The rows of a strip, the lanes of a vector, and whether a strip slides down the stages a row at a time, or else has each
# stage done whole in turn.
SCHEDULES = (32, 32, False), (32, 64, False), (60, 32, True)


@cache
def compile_motion(strip_rows, lanes, slides):
    frame, background = hl.ImageParam(hl.UInt(8), 3), hl.ImageParam(hl.UInt(8), 2)
    frame.dim(0).set_bounds(0, 3).dim(1).set_stride(3)
    x, y, strip = hl.Var(), hl.Var(), hl.Var()
    gray, rows, moved, columns, mask = (hl.Func() for _ in range(5))
    cx, cy = hl.clamp(hl.likely(x), 0, background.width() - 1), hl.clamp(y, 0, background.height() - 1)

    def binomial(at):
        return at(-2) + at(2) + (at(-1) + at(1)) * 4 + at(0) * 6

    blue, green, red = (hl.u32(frame[channel, cx, cy]) for channel in range(3))
    gray[x, y] = hl.u8((blue * 3735 + green * 19235 + red * 9798 + (1 << 14)) >> 15)
    rows[x, y] = binomial(lambda dx: hl.u16(gray[x + dx, y]))
    soft = hl.u8((binomial(lambda dy: rows[x, y + dy]) + 128) >> 8)
    # Outside the picture nothing has moved, which gives a dilation what a replicated border does.
    inside = (hl.likely(x >= 0) & hl.likely(x < background.width())) & (y == cy)
    moved[x, y] = hl.select(inside, hl.likely(hl.select(hl.absd(soft, background[cx, cy]) > 25, hl.u8(255), hl.u8(0))), hl.u8(0))
    columns[x, y] = moved[x, y - 1] | moved[x, y] | moved[x, y + 1]
    mask[x, y] = columns[x - 1, y] | columns[x, y] | columns[x + 1, y]

    mask.split(y, strip, y, strip_rows).parallel(strip).vectorize(x, lanes)
    columns.compute_at(mask, y).vectorize(x, lanes)
    for stage in gray, rows, moved:
        stage.store_at(mask, strip).compute_at(mask, y if slides else strip).vectorize(x, lanes)
    target = hl.get_jit_target_from_environment().with_feature(hl.TargetFeature.NoAsserts)
    return hl.Pipeline(mask).compile_to_callable([frame, background], target)


def ways(peer, pipeline, inputs):
    mask = np.empty(inputs[0].shape[:2], "u1")
    buffers = [hl.Buffer(each) for each in (*inputs, mask)]

    def do_frame(compiled):
        compiled(*buffers)
        return mask, partial(np.count_nonzero, mask)
    fits = pipeline == "motion" and min(mask.shape) >= 64
    return [partial(do_frame, compile_motion(*schedule)) for schedule in SCHEDULES if fits], lambda: None
