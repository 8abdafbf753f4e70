"""Usage: program.py CLKILN

Times `clkiln op` from file to file, as a whole process with warm caches, beside a script that calls OpenCV's cv2."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

ROUNDS = 9
SIZES = [(487, 643), (2161, 3847), (7001, 12007)]
FORMATS = {"npy": ("np.load", "np.save"), "jpg": ("cv2.imread", "cv2.imwrite"), "png": ("cv2.imread", "cv2.imwrite")}


def milliseconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return (time.perf_counter() - start) * 1e3


def compare(clkiln: str, picture: np.ndarray, folder: str, extension: str) -> None:
    source, result = f"{folder}/in.{extension}", f"{folder}/out.{extension}"
    load, save = FORMATS[extension]
    (np.save if extension == "npy" else cv2.imwrite)(source, picture)
    script = f"import sys, cv2, numpy as np; {save}(sys.argv[2], cv2.GaussianBlur({load}(sys.argv[1]), (5, 5), 0))"
    commands = [clkiln, "op", "gaussian-blur", "--size", "5"], [sys.executable, "-c", script]
    rounds = [[milliseconds([*command, source, result]) for command in commands] for _ in range(1 + ROUNDS)]
    own, peer = map(statistics.median, zip(*rounds[1:]))
    print(f"{extension} {picture.shape[0]} rows x {picture.shape[1]} cols: {own:.0f} ms | cv2 {peer:.0f} ms ({peer / own:.2f}x)", flush=True)


def main(clkiln: str) -> None:
    subprocess.run([clkiln, "devices"], check=True)
    print("OpenCV", cv2.__version__)
    for rows, cols in SIZES:
        coarse = np.random.default_rng(1).integers(0, 256, (rows // 8, cols // 8, 3), np.uint8)
        picture = cv2.resize(coarse, (cols, rows), interpolation=cv2.INTER_CUBIC)
        for extension in FORMATS:
            with tempfile.TemporaryDirectory() as folder:
                compare(clkiln, picture, folder, extension)


main(str(Path(sys.argv[1]).resolve()))
