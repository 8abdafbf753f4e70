"""PNG, JPEG and .npy, against Pillow and NumPy; and how every command writes its outputs."""

import io
import json
import os
import signal
import struct
import subprocess
import time
import zlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from support import CLKILN, PLAIN_KERNEL, Case, main, write

RANDOM = np.random.default_rng(1)


def chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def exif(orientation, order="<", thumbnail=1):
    """A TIFF header, and the directories of a picture and of its thumbnail."""
    directory = order + "HHHIHHI"
    return (struct.pack(order + "2sHI", b"II" if order == "<" else b"MM", 42, 8) +
            struct.pack(directory, 1, 0x112, 3, 1, orientation, 0, 26) + struct.pack(directory, 1, 0x112, 3, 1, thumbnail, 0, 0))


def jpeg_with(pixels, *segments):
    """A JPEG with these APP1 segments."""
    plain = io.BytesIO()
    Image.fromarray(pixels).save(plain, "JPEG")
    return b"\xff\xd8" + b"".join(b"\xff\xe1" + struct.pack(">H", len(body) + 2) + body for body in segments) + plain.getvalue()[2:]


def png(width, height, depth, colour, rows, interlaced=False):
    """What Pillow cannot write."""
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

    def test_a_jpeg_is_turned_upright_in_each_orientation(self):
        pixels = RANDOM.integers(0, 256, (70, 131, 3), np.uint8)
        for orientation in range(1, 9):
            write("a.jpg", jpeg_with(pixels if orientation % 3 else pixels[..., 0], b"http://ns.adobe.com/xap/1.0/\0<x/>",
                                     b"Exif\0\0" + exif(orientation, "<>"[orientation % 2], thumbnail=3)))
            expected = np.asarray(ImageOps.exif_transpose(Image.open("a.jpg")))
            self.assertEqual(expected.shape[:2], (131, 70) if orientation > 4 else (70, 131))
            self.assert_reads("a.jpg", expected)

    def test_a_png_is_turned_upright_whether_its_exif_comes_first_or_last(self):
        pixels = RANDOM.integers(0, 65536, (9, 13, 3), np.uint16)
        plain = png(13, 9, 16, 2, pixels.astype(">u2"))
        for following, orientation, turns in [(b"IDAT", 6, -1), (b"IEND", 8, 1)]:
            at = plain.index(following) - 4
            write("a.png", plain[:at] + chunk(b"eXIf", exif(orientation)) + plain[at:])
            self.assert_reads("a.png", np.rot90(pixels, turns))

    def test_damaged_exif_leaves_a_picture_as_it_is_stored(self):
        pixels = RANDOM.integers(0, 256, (9, 13, 3), np.uint8)
        stored = np.asarray(Image.open(io.BytesIO(jpeg_with(pixels))))
        for damaged in (b"", exif(6)[:15], exif(0), exif(9), b"II*\0\xff\xff\xff\xff"):
            write("a.jpg", jpeg_with(pixels, b"Exif\0\0" + damaged))
            self.assert_reads("a.jpg", stored)

    def test_npy(self):
        values = RANDOM.integers(0, 100, (4, 5, 3))
        for dtype in ("u1", "i1", "u2", ">i2", "u4", "i4", ">f2", "f4", ">f8"):
            np.save("a.npy", np.asfortranarray(values.astype(dtype)) if ">" in dtype else values.astype(dtype))
            self.assert_reads("a.npy", values.astype(dtype.lstrip(">")))
        for dtype in ("i8", ">i8", "u8", ">u8"):
            ends = np.iinfo(dtype)
            values = np.array([[ends.min, ends.max, 2**53 + 1], [ends.max - 1, 0, ends.min + 1]], dtype)
            np.save("a.npy", np.asfortranarray(values) if ">" in dtype else values)
            self.assert_reads("a.npy", values.astype(dtype.lstrip(">")))
        for shape in [(7,), (3, 4), (3, 4, 1), (2, 3, 4, 2)]:
            values = RANDOM.random(shape, np.float32)
            with open("a.npy", "wb") as file:
                np.lib.format.write_array(file, np.asfortranarray(values), (2, 0))
            self.assert_reads("a.npy", values)
        # An empty matrix may not be given to a grid that runs, so the grid is the matrix itself.
        np.save("a.npy", np.zeros((0, 3), np.float32))
        self.clkiln("run", "none.cl", "k", "inout:ptr=a.npy", "to=out.npy")
        self.assertEqual((np.load("out.npy").dtype, np.load("out.npy").shape), (np.float32, (0, 3)))
        np.save("a.npy", np.eye(3, dtype=bool))
        self.assert_reads("a.npy", np.eye(3, dtype=np.uint8))

    def test_npy_that_needs_saying_more(self):
        values = RANDOM.integers(-300, 300, (3, 4, 5))
        np.save("a.npy", values)
        self.refused(self.words("a.npy"), "last axis of 5", ":3d")
        self.assert_reads("a.npy", values, ":3d")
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
            done = self.call("sh", "-c", 'ulimit -f 2048; exec "$@"', "sh", CLKILN, *self.words("a.npy", name), status=1)
            self.assertIn(f"cannot write {name}: File too large", done.stderr)
            self.assertEqual((Path(name).read_text(), list(Path().glob(".clkiln-*"))), ("old", []))


class Outputs(Case):
    def setUp(self):
        super().setUp()
        write("k.cl", '#include "h.h"\nkernel void k(global uchar *a, global uchar *y, global uchar *z) { *y = *z = *a; }')
        write("h.h", "// a header")
        np.save("a.npy", np.full((1, 1), 7, np.uint8))
        np.save("mask.npy", np.ones((1, 1), np.uint8))
        self.kernel = ["k.cl", "k", "--global", "1", "in:ptr=a.npy"]

    def assert_each_refused(self, cause, commands):
        def contents():
            return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}

        before = contents()
        for words in commands:
            with self.subTest(words):
                self.refused(words, cause)
                self.assertEqual(contents(), before)

    def test_no_command_overwrites_an_input(self):
        os.symlink("a.npy", "link.npy")
        os.link("k.cl", "twin.npy")
        write("shard.json", "{}")
        sweep = ["sweep", *self.kernel, "out:ptr=y.npy", "out:ptr=z.npy", "expect=mask.npy"]
        self.assert_each_refused("would overwrite the input", [
            ["embed", "k.cl", "-o", "k.cl"],
            ["embed", "k.cl", "--header", "h.h"],
            ["embed", "k.cl", "-o", "k.c", "--depfile", self.folder / "k.cl"],
            ["run", *self.kernel, "out:ptr=link.npy", "out:ptr=z.npy"],
            ["run", *self.kernel, "out:ptr=y.npy", "out:ptr=twin.npy"],
            ["op", "invert", "a.npy", "./a.npy"],
            ["op", "invert", "--mask", "mask.npy", "a.npy", "mask.npy"],
            ["map", "a", "a:in=link.npy", "y:out=a.npy"],
            ["map", "a", "--mask", "mask.npy", "a:in=a.npy", "y:out=mask.npy"],
            ["stencil", "a(0, 0)", "--header", "k.cl", "a:source=a.npy", "y:out=twin.npy"],
            [*sweep, "--csv", "a.npy"],
            [*sweep, "--csv", "mask.npy"],
            [*sweep, "--chart", "h.h"],
            [*sweep, "--merge", "shard.json", "--csv", "shard.json"],
        ])
        self.env["CLKILN_TRACE"] = "a.npy"
        self.assert_each_refused("would overwrite the input", [["run", "k.cl", "k", "in=./a.npy"]])

    def test_no_command_writes_two_outputs_to_one_file(self):
        os.symlink(".", "here")
        np.save("two.npy", np.ones((1, 1, 2), np.uint8))
        self.assert_each_refused("two results would be written", [
            ["embed", "k.cl", "-o", "x.c", "--header", "x.c"],
            ["embed", "k.cl", "-o", "x.c", "--depfile", "here/x.c"],
            ["run", *self.kernel, "out:ptr=y.npy", "out:ptr=./y.npy"],
            ["op", "split", "two.npy", "y.npy", self.folder / "y.npy"],
            ["map", "y = a; z = a;", "a:in=a.npy", "y:out=mask.npy", "z:out=here/mask.npy"],
            ["sweep", *self.kernel, "out:ptr=y.npy", "out:ptr=z.npy", "--csv", "r.svg", "--chart", "r.svg"],
        ])
        self.clkiln("embed", "k.cl", "-o", "/dev/null", "--header", "/dev/null")

    def test_a_matrix_is_replaced_by_an_output_that_is_spelled_alike(self):
        self.clkiln("run", *self.kernel, "out:ptr=mask.npy", "out:ptr=a.npy")
        self.assertEqual((np.load("a.npy"), np.load("mask.npy")), (7, 7))

    def test_one_output_that_cannot_be_written_keeps_the_others_from_being_replaced(self):
        write("k.c", "old")
        self.refused(["embed", "k.cl", "-o", "k.c", "--header", "/dev/full"], "/dev/full: No space left on device")
        self.assertEqual(Path("k.c").read_text(), "old")

    def test_a_signal_during_a_write_leaves_nothing_behind(self):
        """The second output is a pipe that nobody reads, so the command waits with the first one half done."""
        os.mkfifo("pipe.npy")
        write("y.npy", "old")
        run = ["run", *self.kernel, "out:ptr=y.npy", "out:ptr=pipe.npy"]
        for number, words in [(signal.SIGINT, run), (signal.SIGTERM, run),
                              (signal.SIGHUP, ["embed", "k.cl", "--header", "y.npy", "-o", "pipe.npy"])]:
            process = subprocess.Popen([CLKILN, *words], env=self.env, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
            while process.poll() is None and not list(Path().glob(".clkiln-*")):
                time.sleep(0.01)
            process.send_signal(number)
            self.assertEqual((process.wait(60), list(Path().glob(".clkiln-*")), Path("y.npy").read_text()), (-number, [], "old"))

    def test_what_cannot_be_printed_is_a_failure_with_its_true_cause(self):
        np.save("rgb.npy", RANDOM.integers(0, 256, (64, 64, 3), np.uint8))
        for words in (["op", "histogram", "rgb.npy"], ["embed", "k.cl"], ["run", "--help"], ["devices", "--json"]):
            done = self.call("sh", "-c", 'exec "$@" >/dev/full', "sh", CLKILN, *words, status=1)
            self.assertEqual(done.stderr.splitlines()[-1], "clkiln: cannot write to standard output: No space left on device")
        done = self.call("sh", "-c", 'exec "$@" >&-', "sh", CLKILN, "embed", "k.cl", "--header", "k.h", status=1)
        self.assertIn("standard output: Bad file descriptor", done.stderr)

    def test_a_name_in_latin_1_leaves_json_valid(self):
        self.use_fake_driver()
        name = os.fsdecode("é.cl".encode() + "é.cl".encode("latin-1"))
        write(name, PLAIN_KERNEL)
        self.clkiln("build", name, "-D", f"NAME={name}", env={"CLKILN_TRACE": "trace.json"})
        self.assertIn("é.cl?.cl", [event["name"] for event in json.loads(Path("trace.json").read_bytes())])
        self.assertRegex(self.json("cache", "list")[0]["source"], r"\.cl\?\.cl")

    def test_a_result_in_latin_1_is_not_dropped_from_json(self):
        result = os.fsdecode("s /* é */".encode("latin-1"))
        done = self.refused(["reduce", "a", "a:in=a.npy", "s:sum", "--json", "--result", result], "UTF-8")
        self.assertEqual(done.stdout, "")


main()
