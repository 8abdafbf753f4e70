"""clkiln sweep."""

import csv
import json
import os
import signal
import subprocess
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from support import CLKILN, EXAMPLES, Case, entries, main, write

KERNEL = """
#include <clkiln/mat.clh>
#if MODE == 1
#error not this one
#endif
kernel void k(MAT_IN(int, a), MAT_OUT(int, b))
{
    int x = get_global_id(0), first = get_global_id(1) * ROWS;
    if (x >= b_cols || first >= b_rows)
        return;
    for (int y = first; y < min(first + ROWS, b_rows); y++)
        AT(b, y, x) = 2 * AT(a, y, x) + (MODE == 2);
    if (MODE == 3)
        *(volatile global int *)(size_t)(8 * (a_rows > 0)) = 1;
    while (MODE == 4 && *(volatile global int *)ROW(a, 0) >= 0)
        ;
}
"""
SWEEP = ["sweep", "k.cl", "k", "--per-item", "1,ROWS", "in:9x21:s32=random:7", "out=never.npy"]
# Each MODE but 0 is fast, and right on the swept shape. 1 skips a row's tail, and 2 crashes on tiny shapes.
SHAPED = """
#include <clkiln/mat.clh>
kernel void k(MAT_IN(int, a), MAT_OUT(int, b))
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= b_cols || y >= b_rows || (MODE == 1 && x >= b_cols / 16 * 16))
        return;
    uint spin = x;
    for (int turn = 0; MODE == 0 && turn < 4000; turn++)
        spin = spin * spin + turn;
    if (MODE == 2 && b_cols < 8)
        *(volatile global int *)(size_t)(8 * (a_rows > 0)) = 1;
    AT(b, y, x) = 2 * AT(a, y, x) + (spin & a_step >> 24); // adds 0, but no compiler can drop the loop
}
"""
SHAPED_SWEEP = ["sweep", "shaped.cl", "k", "in:64x64:s32=random", "out=b"]
# A GPU is not hung on purpose.
on_cpu = unittest.skipUnless(any(device["chosen"] and device["type"] == "cpu" for device in json.loads(
    subprocess.run([CLKILN, "devices", "--json"], capture_output=True, check=True).stdout)), "needs a CPU device")


def statuses(results, name):
    return {variant["defines"][name]: variant["status"] for variant in results["variants"]}


def shapes(results):
    return {kind: outcome["status"] for kind, outcome in results["shapes"].items()}


def winners(folder="cache"):
    return [line.split("-D ", 1)[-1] for path in Path(folder).glob("*.tuned") for line in path.read_text().splitlines()[1:]]


class Sweep(Case):
    def setUp(self):
        super().setUp()
        write("k.cl", KERNEL)
        write("shaped.cl", SHAPED)

    @on_cpu
    def test_each_bad_kind_is_labelled_and_the_rest_go_on(self):
        results = self.json(*SWEEP, "-DROWS=2", "--vary", "MODE=1,0,2,3,4,5", "--vary", "local=8x2,4096x4096", "--where",
                            "local_x == 8 || MODE == 5", "--timeout", "12")
        self.assertEqual([variant["status"] for variant in sorted(results["variants"], key=lambda variant: variant["index"])],
                         ["build-failed", "ok", "wrong-output", "crashed", "timed-out", "ok", "launch-failed"])
        first, second, third = results["variants"][:3]
        self.assertLessEqual(first["median_us"], second["median_us"])
        self.assertIn("k.cl:4:", third["message"])
        self.assertFalse(Path("never.npy").exists())

    def test_a_file_is_the_reference_and_with_none_right_it_fails(self):
        a = np.random.default_rng(3).integers(0, 99, (9, 21))
        np.save("a.npy", a)
        np.save("b.npy", 2 * a)
        words = ["sweep", "k.cl", "k", "-DROWS=1", "in:s32=a.npy", "out=b", "expect=b.npy", "--vary"]
        self.assertEqual(statuses(self.json(*words, "MODE=2,0"), "MODE"), {"2": "wrong-output", "0": "ok"})
        self.assertEqual(statuses(self.json(*words, "MODE=2,0", "--tolerance", "0,1"), "MODE"), {"2": "ok", "0": "ok"})
        self.refused([*words, "MODE=2"], "no variant is right", "row 0, col 0")
        self.refused([*words, "MODE=0", "--where", "MOD > 1"], "'MOD > 1'", status=2)

    def test_the_matrix_product_is_numpys(self):
        a, b = (np.random.default_rng(seed).normal(size=shape) for seed, shape in enumerate([(37, 53), (53, 41)]))
        for name, values in (("a", a), ("b", b), ("c", a @ b)):
            np.save(name, values)
        results = self.json("sweep", EXAMPLES / "matmul.cl", "matmul", "--vary", "COLS=1,4", "-DROWS=2", "--per-item", "COLS,ROWS",
                            "in:f32=a.npy", "in:f32=b.npy", "out:37x41=c", "expect=c.npy")
        self.assertEqual(statuses(results, "COLS"), {"1": "ok", "4": "ok"})

    def test_table_csv_and_chart_keep_text_as_text(self):
        table = self.clkiln(*SWEEP, "-DMODE=0", "--vary", "ROWS=1,3", "--vary", 'NOTE=-x,f("<a>",&b)', "--csv", "r.csv", "--chart", "r.svg").stdout
        self.assertRegex(table, r"\n   1  +[\d.]+ +[\d.]+ +\d+ +1.00x( +\d+)+  ROWS=")
        self.assertIn("4 of 4 variants tried, 4 ok", table)
        with open("r.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        self.assertEqual({(row["NOTE"], row["status"]) for row in rows}, {("'-x", "ok"), ('f("<a>",&b)', "ok")})
        chart = ElementTree.parse("r.svg")
        self.assertEqual(len(chart.findall(".//{*}circle")), 2 * 4)
        self.assertIn('f("<a>",&b)', [text.text for text in chart.findall(".//{*}text")])

    @on_cpu
    def test_an_interrupted_sweep_goes_on(self):
        words = [*SWEEP, "-DROWS=1", "--vary", "MODE=0,5,4,6"]
        process = subprocess.Popen([CLKILN, *words], env=self.env, start_new_session=True, stderr=subprocess.PIPE, text=True)
        while process.poll() is None and sum(path.read_text().count("}") for path in Path("cache").glob("*.sweep")) < 2:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        self.assertIn("interrupted", process.communicate()[1])
        self.assertEqual(process.returncode, -signal.SIGINT)
        journal = next(Path("cache").glob("*.sweep"))
        before = json.loads(journal.read_text().splitlines()[-1])
        journal.write_text(journal.read_text() + '\n{"index": 3, "stat')

        done = self.clkiln(*words, "--json", "--timeout", "12")
        self.assertIn("going on after 2 variants", done.stderr)
        results = json.loads(done.stdout)
        self.assertEqual(statuses(results, "MODE"), {"0": "ok", "5": "ok", "4": "timed-out", "6": "ok"})
        after = next(variant for variant in results["variants"] if variant["index"] == before["index"])
        self.assertLessEqual({round(us, 2) for us in before["samples_us"]}, {round(us, 2) for us in after["samples_us"]})
        self.assertFalse(journal.exists())

    def test_shards_merge_and_the_winner_ships(self):
        words = [*SWEEP, "-DMODE=0", "--vary", "ROWS=1,2,3", "--vary", "local=8x1,4x2"]
        for shard in (1, 2):
            results = self.json(*words, "--shard", f"{shard}/2", "--binary-path", f"machine{shard}")
            self.assertEqual((len(results["variants"]), results["stored"]), (2 + shard, False))
            write(f"{shard}.json", results)
        self.refused([*words, "--vary", "X=1", "--merge", "1.json"], "1.json is not of this sweep")
        merged = self.json(*words, "--merge", "1.json", "--merge", "2.json", "--export", "winners")
        self.assertEqual((len(merged["variants"]), merged["stored"]), (6, True))

        best = merged["variants"][0]
        (entry,) = json.loads(Path("winners/manifest.json").read_text())["programs"][-1:]
        self.assertEqual((entry["options"], entry["launches"]), (f"-D MODE=0 {best['options']}", [{"kernel": "k", "local": best["local"] + [1]}]))
        self.clkiln("precompile", "winners/manifest.json", "--binary-path", "shipped")
        self.assertEqual([path.read_text() for path in Path("shipped").glob("*.tuned")], [next(Path("cache").glob("*.tuned")).read_text()])
        self.assertEqual(len(entries("shipped")), 1)

    @on_cpu
    def test_a_crash_in_the_export_loses_no_result(self):
        # In a sweep, guard bytes come before the matrix.
        write("edge.cl", KERNEL.replace("MODE == 3", "b_offset == 0"))
        words = ["sweep", "edge.cl", "k", "-DROWS=1", "--vary", "MODE=0", "--global", "4,4", "in:4x4:s32=random", "out=b"]
        done = subprocess.run([CLKILN, *words, "--json", "--csv", "r.csv", "--export", "out"], env=self.env, capture_output=True)
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual((json.loads(done.stdout)["stored"], winners()), (True, ["MODE=0"]))
        self.assertIn("0,ok,", Path("r.csv").read_text())

    def test_the_winner_is_checked_on_other_shapes_unasked(self):
        table = self.clkiln(*SHAPED_SWEEP, "--vary", "MODE=1,0").stdout
        self.assertIn("ragged  failed: on 63x63 s32c1, argument 2, at row 0, col 48, was not written", table)
        self.assertIn("tiny    unchecked: it did not pass on ragged shapes", table)
        self.assertIn("offset  passed", table)

    @on_cpu
    def test_a_crash_on_one_kind_of_shape_costs_only_that_kind(self):
        results = self.json(*SHAPED_SWEEP, "--vary", "MODE=2")
        self.assertEqual(shapes(results), {"ragged": "passed", "tiny": "failed", "mixed": "passed", "offset": "passed"})
        self.assertTrue(results["stored"])

    def test_the_stored_winner_competes(self):
        self.clkiln(*SHAPED_SWEEP, "--vary", "MODE=0")
        self.clkiln(*SHAPED_SWEEP, "--vary", "MODE=3")
        self.assertEqual(winners(), ["MODE=3"])
        results = self.json(*SHAPED_SWEEP, "--vary", "MODE=0", "--local", "1,1", "--export", "kept")
        self.assertEqual((winners(), winners("kept")), (["MODE=3"], ["MODE=3"]))
        self.assertEqual((results["stored"], results["rival"]["kept"]), (False, True))
        self.assertLess(results["rival"]["median_us"], results["rival"]["first_us"])

    @on_cpu
    def test_a_stored_winner_that_crashes_or_is_shown_wrong_is_replaced(self):
        np.save("a.npy", np.arange(20, dtype=np.int32).reshape(4, 5))
        np.save("b.npy", 2 * np.load("a.npy"))
        words = ["sweep", "k.cl", "k", "-DROWS=1", "--vary", "MODE=0", "in=a.npy", "out=b"]
        self.clkiln(*words)
        (path,) = Path("cache").glob("*.tuned")
        for mode, status in ("MODE=3", "crashed"), ("MODE=2", "wrong-output"):
            path.write_text(path.read_text().replace("MODE=0", mode))
            if status == "wrong-output":
                self.refused(words, "the stored winner is kept", path.name)
            self.assertEqual(self.json(*words, "expect=b.npy")["rival"]["status"], status)
            self.assertEqual(winners(), ["MODE=0"])

    def test_a_winner_that_cannot_be_kept_is_refused_before_the_work(self):
        words = [*SWEEP, "-DMODE=0", "--vary", "ROWS=1"]
        manifest = '{ "programs": [ { "source": "k.cl" } ] }'
        write("typed/manifest.json", manifest)
        write("file", "")
        for flags, env, cause in (([], {"CLKILN_CACHE": "off"}, "--no-store"),
                                  (["--binary-path", "file/cache"], {}, "a winner cannot be stored"),
                                  (["--export", "file/out"], {}, "file/out"),
                                  (["--export", "typed"], {}, "manifest.json")):
            self.assertEqual(self.refused([*words, *flags], cause, env=env).stdout, "")
        self.refused([*words, "--shard", "1/2", "--export", "out"], "--shard", status=2)
        self.assertEqual((entries(), winners(), Path("typed/manifest.json").read_text()), ([], [], manifest))
        results = self.json(*words, "--no-store", env={"CLKILN_CACHE": "off"})
        self.assertEqual((statuses(results, "ROWS"), results["stored"]), ({"1": "ok"}, False))

    def test_a_budget_tries_only_so_many(self):
        results = self.json(*SWEEP, "-DMODE=0", "-DROWS=1", "--vary", "local=" + ",".join(f"{x}x1" for x in range(1, 31)), "--trials", "4")
        self.assertEqual((results["space"], len(results["variants"])), (30, 4))


main()
