"""The pipelines in OpenCV's G-API, with its Fluid back end, which passes a few rows at a time from step to step.

Fluid runs on one thread. So a frame is cut into a strip for each core, with enough rows around it for the windows, and
each strip has a graph of its own. Where Fluid has no kernel for a step, the comment says what is done instead. Its erosion
and dilation have only the default border, which gives what a replicated one does."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np
from pipelines_opencv import EDGE, MEANS, SCALES, SQUARE, histogram, network_size

if not hasattr(cv2, "gapi") or not hasattr(cv2.gapi, "combine"):
    raise ImportError("this OpenCV has no G-API")
g = cv2.gapi
FLUID = g.compile_args(g.combine(g.core.fluid.kernels(), g.imgproc.fluid.kernels()))
CORES = len(os.sched_getaffinity(0))
threads = ThreadPoolExecutor(CORES)


def graph(steps, input_count=1):
    inputs = [cv2.GMat() for _ in range(input_count)]
    computation = cv2.GComputation(cv2.GIn(*inputs), cv2.GOut(*steps(*inputs)))

    def apply(*pictures):
        outputs = computation.apply(cv2.gin(*pictures), args=FLUID)
        return outputs if isinstance(outputs, tuple) else (outputs,)
    return apply


def in_strips(make_graph, halo, inputs, statistic=None, count=CORES):
    """Fluid has no reductions, so OpenCV's ordinary function gives the statistic of each strip."""
    rows = len(inputs[0])

    def do_strip(apply, top, bottom):
        first, last = max(top - halo, 0), min(bottom + halo, rows)
        outputs = [each[top - first:len(each) - last + bottom] for each in apply(*(each[first:last] for each in inputs))]
        return outputs, statistic(outputs[0]) if statistic else 0

    strips = [partial(do_strip, make_graph(), rows * i // count, rows * (i + 1) // count) for i in range(count)]

    def do_frame():
        others = [threads.submit(strip) for strip in strips[1:]]
        pictures, statistics = zip(strips[0](), *(other.result() for other in others))
        return [partial(np.concatenate, parts) for parts in zip(*pictures)] + [sum(statistics)]
    return do_frame


def binary(picture, level, value=255, kind=cv2.THRESH_BINARY):
    return g.threshold(picture, cv2.GScalar((level, 0, 0, 0)), cv2.GScalar((value, 0, 0, 0)), kind)


def gaussian(picture, side):
    return g.gaussianBlur(picture, (side, side), 0, borderType=EDGE)


def motion(inputs):
    def steps(frame, background):
        return [g.dilate(binary(g.absDiff(gaussian(g.BGR2Gray(frame), 5), background), 25), SQUARE)]
    return [in_strips(partial(graph, steps, 2), 3, inputs, cv2.countNonZero)]


def network(inputs):
    """A strip cannot be resized alone. So either Fluid does it all on one thread, or OpenCV's ordinary resize comes first."""
    size = network_size(inputs[0])

    def normalise(small):
        planes = g.split3(small)
        return [g.convertTo(planes[2 - i], cv2.CV_32F, SCALES[i], -MEANS[i] * SCALES[i]) for i in range(3)]

    small = cv2.resize(inputs[0], size)
    rest = in_strips(partial(graph, normalise), 0, [small])
    return [in_strips(partial(graph, lambda frame: normalise(g.resize(frame, size))), 0, inputs, count=1),
            lambda: (cv2.resize(inputs[0], size, small), rest())[1]]


def colour(inputs):
    def steps(frame):
        mask = binary(g.split3(g.RGB2HSV(gaussian(frame, 5)))[1], 60)
        return [g.dilate(g.erode(mask, SQUARE), SQUARE)]
    return [in_strips(partial(graph, steps), 4, inputs)]


def radiograph(inputs):
    def steps(frame, dark):
        net = g.sub(frame, dark)
        return [g.convertTo(g.addWeighted(net, 2, gaussian(net, 5), -1, 0), cv2.CV_8U, 1 / 16)]
    return [in_strips(partial(graph, steps, 2), 2, inputs, histogram)]


def stars(inputs):
    """Fluid's box is only 3 by 3, so OpenCV's ordinary one runs between two graphs."""
    def find(calibrated, sky):
        height = g.sub(gaussian(calibrated, 3), sky)
        peak = g.dilate(height, SQUARE)
        return [g.bitwise_and(g.cmpGE(height, peak), g.cmpGE(height, cv2.GScalar((30, 0, 0, 0))))]

    def make_graph():
        first, second = graph(lambda raw, dark, flat: [g.div(g.sub(raw, dark), flat, 1)], 3), graph(find, 2)

        def apply(*pictures):
            calibrated, = first(*pictures)
            return second(calibrated, cv2.blur(calibrated, (9, 9), borderType=EDGE))
        return apply
    return [in_strips(make_graph, 5, inputs, cv2.countNonZero)]


def cartoon(inputs):
    def steps(frame):
        dx, dy = (g.absDiffC(each, cv2.GScalar((0, 0, 0, 0))) for each in g.SobelXY(g.BGR2Gray(frame), cv2.CV_16S, 1, borderType=EDGE))
        bits = binary(g.add(dx, dy, cv2.CV_8U), 100, 0xe0, cv2.THRESH_BINARY_INV)
        return [g.bitwise_and(frame, g.merge3(bits, bits, bits))]
    return [in_strips(partial(graph, steps), 1, inputs)]


def documents(inputs):
    """Fluid's morphology is only 3 by 3, so it is done three times."""
    def steps(frame):
        paper = gray = g.BGR2Gray(frame)
        for step in 3 * [g.dilate] + 3 * [g.erode]:
            paper = step(paper, SQUARE)
        return [binary(g.sub(paper, gray), 3)]
    return [in_strips(partial(graph, steps), 6, inputs, cv2.countNonZero)]


def inspection(inputs):
    def steps(part, good):
        beyond = g.add(g.sub(part, g.dilate(good, SQUARE)), g.sub(g.erode(good, SQUARE), part))
        return [binary(g.blur(beyond, (3, 3), borderType=EDGE), 20)]
    return [in_strips(partial(graph, steps, 2), 2, inputs, cv2.countNonZero)]


PIPELINES = {each.__name__: each for each in (motion, network, colour, radiograph, stars, cartoon, documents, inspection)}


def ways(peer, pipeline, inputs):
    return PIPELINES[pipeline](inputs) if pipeline in PIPELINES else [], lambda: None
