"""An OpenCV script that knows nothing of clkiln: eight calls on a UMat. It prints a digest of the results. On standard
error it prints the device, and the milliseconds to those results from when the context was ready."""

import hashlib
import sys
import time

import cv2
import numpy as np

frame = np.random.default_rng(1).integers(0, 256, (480, 640, 3), np.uint8)
assert cv2.ocl.useOpenCL()
cv2.UMat(frame).get()

start = time.perf_counter()
picture = cv2.UMat(frame)
gray = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
soft = cv2.GaussianBlur(gray, (5, 5), 0)
smooth = cv2.medianBlur(soft, 3)
results = [smooth, cv2.dilate(smooth, np.ones((3, 3), np.uint8)), cv2.resize(picture, (300, 200)), cv2.equalizeHist(gray),
           cv2.Sobel(soft, cv2.CV_16S, 1, 0), cv2.threshold(soft, 128, 255, cv2.THRESH_BINARY)[1]]
results = [result.get() for result in results]
took = time.perf_counter() - start

print(hashlib.sha256(b"".join(result.tobytes() for result in results)).hexdigest())
print(f"{cv2.ocl.Device.getDefault().name()}: first results in {1000 * took:.3f} ms", file=sys.stderr)
