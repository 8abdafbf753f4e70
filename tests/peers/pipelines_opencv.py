"""The pipelines in OpenCV, on a Mat or a UMat. Each step writes into a matrix that is kept from frame to frame, in place
where it can. `t` holds those, and has None for one that has not been made yet."""

import os
from collections import defaultdict
from functools import partial

import cv2
import numpy as np

EDGE = cv2.BORDER_REPLICATE
SQUARE, LARGE_SQUARE = np.ones((3, 3), "u1"), np.ones((7, 7), "u1")
MEANS, SCALES = (124, 116, 104), (0.017, 0.018, 0.0175)
TABLES = [(np.arange(256, dtype="f4") - mean) * np.float32(scale) for mean, scale in zip(MEANS, SCALES)]


def network_size(frame):
    return frame.shape[1] // 2, frame.shape[0] // 2 + 2


def histogram(picture):
    return cv2.calcHist([picture], [0], None, [256], [0, 256])


def motion(t, frame, background):
    t[0] = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY, t[0])
    t[1] = cv2.GaussianBlur(t[0], (5, 5), 0, t[1], borderType=EDGE)
    cv2.absdiff(t[1], background, t[1])
    cv2.threshold(t[1], 25, 255, cv2.THRESH_BINARY, t[1])
    cv2.dilate(t[1], SQUARE, t[0], borderType=EDGE)
    return t[0], cv2.countNonZero(t[0])


def network(normalise, t, frame):
    """Splitting the bytes first makes the swap free, and leaves one pass over the floats."""
    t[3] = cv2.resize(frame, t["size"], t[3], interpolation=cv2.INTER_LINEAR)
    t[4] = cv2.split(t[3], t[4])
    for i in range(3):
        t[i] = normalise(t[4][2 - i], i, t[i])
    return t[0], t[1], t[2]


def by_table(plane, i, out):
    return cv2.LUT(plane, TABLES[i], out)


def by_weights(plane, i, out):
    return cv2.addWeighted(plane, SCALES[i], plane, 0, -MEANS[i] * SCALES[i], out, cv2.CV_32F)


def colour(t, frame):
    t[0] = cv2.GaussianBlur(frame, (5, 5), 0, t[0], borderType=EDGE)
    t[1] = cv2.cvtColor(t[0], cv2.COLOR_RGB2HSV, t[1])
    t[2] = cv2.extractChannel(t[1], 1, t[2])
    cv2.threshold(t[2], 60, 255, cv2.THRESH_BINARY, t[2])
    t[3] = cv2.erode(t[2], SQUARE, t[3], borderType=EDGE)
    return [cv2.dilate(t[3], SQUARE, t[2], borderType=EDGE)]


def radiograph(t, frame, dark):
    t[0] = cv2.subtract(frame, dark, t[0])
    t[1] = cv2.GaussianBlur(t[0], (5, 5), 0, t[1], borderType=EDGE)
    cv2.addWeighted(t[0], 2, t[1], -1, 0, t[1])
    t[2] = cv2.convertScaleAbs(t[1], t[2], 1 / 16)
    return t[2], histogram(t[2])


def stars(t, raw, dark, flat):
    t[0] = cv2.subtract(raw, dark, t[0])
    cv2.divide(t[0], flat, t[0])
    t[1] = cv2.GaussianBlur(t[0], (3, 3), 0, t[1], borderType=EDGE)
    t[2] = cv2.blur(t[0], (9, 9), t[2], borderType=EDGE)
    cv2.subtract(t[1], t[2], t[1])
    cv2.dilate(t[1], SQUARE, t[2], borderType=EDGE)
    cv2.max(t[2], (30, 0, 0, 0), t[2])
    t[3] = cv2.compare(t[1], t[2], cv2.CMP_GE, t[3])
    return t[3], cv2.countNonZero(t[3])


def cartoon(gradients, t, frame):
    """Magnitudes that saturate at 255 are on the same side of the level as the true ones."""
    t[0] = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY, t[0])
    t[1], t[2] = gradients(t[0], t[1], t[2])
    cv2.convertScaleAbs(t[1], t[0])
    t[3] = cv2.convertScaleAbs(t[2], t[3])
    cv2.add(t[0], t[3], t[0])
    cv2.threshold(t[0], 100, 0xe0, cv2.THRESH_BINARY_INV, t[0])
    t[4] = cv2.cvtColor(t[0], cv2.COLOR_GRAY2BGR, t[4])
    return [cv2.bitwise_and(frame, t[4], t[4])]


def in_two_calls(gray, dx, dy):
    return cv2.Sobel(gray, cv2.CV_16S, 1, 0, dx, borderType=EDGE), cv2.Sobel(gray, cv2.CV_16S, 0, 1, dy, borderType=EDGE)


def in_one_call(gray, dx, dy):
    return cv2.spatialGradient(gray, dx, dy, borderType=EDGE)


def documents(t, frame):
    t[0] = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY, t[0])
    t[1] = cv2.dilate(t[0], LARGE_SQUARE, t[1], borderType=EDGE)
    t[2] = cv2.erode(t[1], LARGE_SQUARE, t[2], borderType=EDGE)
    cv2.subtract(t[2], t[0], t[2])
    cv2.threshold(t[2], 3, 255, cv2.THRESH_BINARY, t[2])
    return t[2], cv2.countNonZero(t[2])


def inspection(t, part, good):
    t[0] = cv2.dilate(good, SQUARE, t[0], borderType=EDGE)
    t[1] = cv2.erode(good, SQUARE, t[1], borderType=EDGE)
    cv2.subtract(part, t[0], t[0])
    cv2.subtract(t[1], part, t[1])
    cv2.add(t[0], t[1], t[0])
    cv2.blur(t[0], (3, 3), t[1], borderType=EDGE)
    cv2.threshold(t[1], 20, 255, cv2.THRESH_BINARY, t[1])
    return t[1], cv2.countNonZero(t[1])


PIPELINES = {"motion": [motion], "network": [partial(network, by_weights), partial(network, by_table)], "colour": [colour],
             "radiograph": [radiograph], "stars": [stars], "documents": [documents], "inspection": [inspection],
             "cartoon": [partial(cartoon, in_two_calls), partial(cartoon, in_one_call)]}


def ways(peer, pipeline, inputs):
    on_device = peer == "UMat"
    if on_device and not (cv2.ocl.useOpenCL() and cv2.ocl.Device.getDefault().name() == os.environ["DEVICE_NAME"]):
        raise ImportError(f"OpenCV does not take {os.environ['DEVICE_NAME']}")
    mats = [cv2.UMat(each) for each in inputs] if on_device else inputs
    found = [partial(way, defaultdict(lambda: None, size=network_size(inputs[0])), *mats) for way in PIPELINES.get(pipeline, ())]
    return found, cv2.ocl.finish if on_device else lambda: None
