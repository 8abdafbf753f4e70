"""PNG, JPEG and .npy, against Pillow and NumPy."""

import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image
from support import CLKILN, Case, main, write

RANDOM = np.random.default_rng(1)


def png(width, height, depth, colour, rows, interlaced=False):
    """What Pillow cannot write."""
    def chunk(name, body):
        return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))

    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")


class Files(Case):
    def setUp(self):
        super().setUp()
        write("none.cl", "kernel void k(global uchar *m) {}")

    def words(self, path, to="out.npy", modifiers=""):
        return ["run", "none.cl", "k", "--global", "1", f"inout:ptr{modifiers}={path}", f"to={to}"]

    def assert_reads(self, path, expected, modifiers=""):
        self.clkiln(*self.words(path, modifiers=modifiers))
        read = np.load("out.npy")
        self.assertEqual((read.dtype, read.shape), (expected.dtype, expected.shape), path)
        np.testing.assert_array_equal(read, expected)

    def test_png_of_every_kind(self):
        pixels = RANDOM.integers(0, 256, (9, 13, 4), np.uint8)
        colour = Image.fromarray(pixels)
        for mode in ("L", "LA", "RGB", "RGBA"):
            colour.convert(mode).save("a.png")
            self.assert_reads("a.png", np.asarray(colour.convert(mode)))
        colour.convert("1").save("bits.PNG")
        self.assert_reads("bits.PNG", np.asarray(Image.open("bits.PNG").convert("L")))
        colour.convert("RGB").quantize(12).save("palette.png")
        self.assert_reads("palette.png", np.asarray(Image.open("palette.png").convert("RGB")))
        colour.convert("RGB").quantize(12).save("clear.png", transparency=3)
        self.assert_reads("clear.png", np.asarray(Image.open("clear.png").convert("RGBA")))

        deep = RANDOM.integers(0, 65536, (9, 13, 3), np.uint16)
        write("deep.png", png(13, 9, 16, 2, deep.astype(">u2")))
        self.assert_reads("deep.png", deep)
        passes = [(0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2), (1, 2, 0, 1)]
        write("laced.png", png(13, 9, 8, 6, [row for y, dy, x, dx in passes for row in pixels[y::dy, x::dx]], True))
        self.assert_reads("laced.png", pixels)

    def test_pictures_are_written_for_others_to_read(self):
        for shape, dtype in [((5, 7), np.uint8), ((5, 7, 2), np.uint8), ((5, 7, 4), np.uint8), ((5, 7), np.uint16)]:
            pixels = RANDOM.integers(0, np.iinfo(dtype).max, shape, dtype)
            np.save("a.npy", pixels)
            self.clkiln(*self.words("a.npy", "out.PNG"))
            np.testing.assert_array_equal(np.asarray(Image.open("out.PNG")), pixels)
        np.save("a.npy", np.full((16, 16, 3), (200, 100, 30), np.uint8))
        self.clkiln(*self.words("a.npy", "out.jpeg"))
        np.testing.assert_allclose(np.asarray(Image.open("out.jpeg")), np.load("a.npy"), atol=2)

    def test_jpeg(self):
        picture = Image.fromarray(RANDOM.integers(0, 256, (37, 51, 3), np.uint8))
        for mode, progressive in [("RGB", False), ("RGB", True), ("L", False)]:
            picture.convert(mode).save("a.JPG", progressive=progressive)
            self.assert_reads("a.JPG", np.asarray(Image.open("a.JPG")))
        picture.convert("CMYK").save("a.jpg")
        self.refused(self.words("a.jpg"), "CMYK")

    def test_npy(self):
        values = RANDOM.integers(0, 100, (4, 5, 3))
        for dtype in ("u1", "i1", "u2", ">i2", "u4", "i4", ">f2", "f4", ">f8"):
            np.save("a.npy", np.asfortranarray(values.astype(dtype)) if ">" in dtype else values.astype(dtype))
            self.assert_reads("a.npy", values.astype(dtype.lstrip(">")))
        for shape in [(7,), (3, 4), (3, 4, 1), (2, 3, 4, 2), (0, 3)]:
            values = RANDOM.random(shape, np.float32)
            with open("a.npy", "wb") as file:
                np.lib.format.write_array(file, np.asfortranarray(values), (2, 0))
            self.assert_reads("a.npy", values)
        np.save("a.npy", np.eye(3, dtype=bool))
        self.assert_reads("a.npy", np.eye(3, dtype=np.uint8))

    def test_npy_that_needs_saying_more(self):
        values = RANDOM.integers(-300, 300, (3, 4, 5))
        np.save("a.npy", values)
        self.refused(self.words("a.npy"), "last axis of 5", ":3d")
        self.refused(self.words("a.npy", modifiers=":3d"), "64-bit integers")
        self.assert_reads("a.npy", values.astype(np.int32), ":3d:s32")
        self.assert_reads("a.npy", values.clip(0, 255).astype(np.uint8).reshape(6, 10), ":3d:u8c1:6x10")
        self.refused(self.words("a.npy", modifiers=":3d:f32c3"), "not channels")
        self.refused(self.words("a.npy", modifiers=":3d:f32:6x11"), "does not resize")
        for odd in (np.zeros(2, complex), np.zeros(2, "i4,f4"), np.array(["text"])):
            np.save("a.npy", odd)
            self.refused(self.words("a.npy"), "dtype")
        np.savez("a.npz", values)
        self.refused(self.words("a.npz"), ".npz")

    def test_cut_and_huge_headed_files_are_refused_and_the_old_output_stays(self):
        pixels = RANDOM.integers(0, 256, (64, 64, 3), np.uint8)
        np.save("a.npy", pixels)
        Image.fromarray(pixels).save("a.png")
        Image.fromarray(pixels).save("a.jpg")
        write("out.npy", "old")
        for name in ("a.npy", "a.png", "a.jpg"):
            whole = Path(name).read_bytes()
            for size in (0, 9, 30, len(whole) // 2, len(whole) - 5):
                write("cut", whole[:size])
                self.refused(self.words("cut"), "cut")
        jpeg = Path("a.jpg").read_bytes()
        size_at = jpeg.index(b"\xff\xc0") + 5
        for huge in (png(2**31 - 1, 2**31 - 1, 8, 6, []), jpeg[:size_at] + b"\xff\x00" * 2 + jpeg[size_at + 4:],
                     Path("a.npy").read_bytes().replace(b"(64, 64, 3), }" + b" " * 16, b"(9999999999, 9999999999, 3), }")):
            write("huge", huge)
            self.refused(self.words("huge"), "its header claims")
        self.assertEqual(Path("out.npy").read_text(), "old")

    def test_a_write_that_fails_half_way_leaves_the_old_output(self):
        np.save("a.npy", RANDOM.integers(0, 256, (2048, 2048), np.uint8))
        self.clkiln(*self.words("a.npy"))  # a compiler's own files could pass the cap
        for name in ("out.npy", "out.png", "out.jpg"):
            write(name, "old")
            done = self.call("sh", "-c", 'trap "" XFSZ; ulimit -f 2048; exec "$@"', "sh", CLKILN, *self.words("a.npy", name), status=1)
            self.assertIn(f"cannot write {name}", done.stderr)
            self.assertEqual((Path(name).read_text(), list(Path().glob(".clkiln-*"))), ("old", []))


main()
