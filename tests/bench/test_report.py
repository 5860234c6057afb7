"""bench/report.py, on JSON that fake_bench has just written, and on made-up figures."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

from support import Case, bench, run

REPORT = Path(__file__).resolve().parents[2] / "bench/report.py"


class Report(Case):
    def report(self, *files):
        return run(sys.executable, "-B", REPORT, *files, "--page", self.folder / "page.md")

    def page(self, *files):
        result = self.report(*files)
        self.assertEqual(result.returncode, 0, result.stderr)
        return (self.folder / "page.md").read_text()

    def made_up(self, file, seed, ratios):
        """A file in which each case has this ratio to cublaslt, or fails if that is None."""
        runs = []
        for name, ratio in ratios.items():
            sizes = map(int, name.rpartition(":")[2].split("x"))
            figures = dict(zip("mnk", sizes, strict=True), us=1, Tops=700)
            failure = {"error_occurred": True, "error_message": "wrong"}
            outcome = {**figures, "ratio:cublaslt": ratio} if ratio else failure
            runs.append({"name": name, "run_type": "iteration", **outcome})
        context = {"machine": "GPU", "flags": "", "seed": seed}
        (self.folder / file).write_text(json.dumps({"context": context, "benchmarks": runs}))
        return self.folder / file

    def test_losses_stand_beside_wins(self):
        speeds, compiles = self.folder / "speeds.json", self.folder / "compiles.json"
        bench("--filter=plain|refusal", "--seed=77", f"--json={speeds}")
        speeds.write_text(speeds.read_text().replace("good/plain:", "good/plain:thin:"))
        row = {"name": "one kernel", "heddle": 2, "cutlass": 8}
        compiles.write_text(json.dumps({"context": {"machine": "nvcc"}, "compilations": [row]}))
        page = self.page(speeds, compiles)
        self.assertRegex(page, r"thin \| fast \| \*\*0.80\*\* \|.* 2 \| 77 \|")
        for expected in (
            "Fake GPU",
            "thin | slow | 2.00 |",
            "| bad/refusal:8x8x8 | `a`: refused",
            "| one kernel | 2.0 | 8.0 | 4.00 |",
        ):
            self.assertIn(expected, page)

    def test_a_drawn_set_is_one_line_and_a_panel(self):
        ratios = [0.5, 0.8, 0.9, *[1] * 15, 2, 2]
        first = {f"auto/bf16/rcr:square:{n}x{n}x{n}": 1.5 for n in (8, 16)}
        first |= {f"auto/bf16/rcr:forward:{32 + i}x512x512": r for i, r in enumerate(ratios)}
        second = {f"backward/bf16/crr:dw:512x512x{k}": None for k in (300, 301, 302)}
        second |= {"backward/bf16/crr:dw:512x512x400": 1.1, "auto/bf16/rcr:square:8x8x8": 0.96}
        page = self.page(self.made_up("1.json", "5", first), self.made_up("2.json", "6", second))
        self.assertIn(
            "| bf16 forward | cublaslt | 1.02 | **0.90** | **0.50** | 32x512x512 | 700 | 20 | 5 |\n"
            "| bf16 dW | cublaslt | 1.10 |  |  | 512x512x400 | 700 | 1 | 6 |\n"
            "| `auto/bf16/rcr` square | cublaslt | 1.20 |  | **0.96** | 8x8x8 | 700 | 2 |  |\n\n"
            "![The ratio of each drawn shape, against its tokens](page-tokens.svg)",
            page,
        )
        self.assertIn("| backward/bf16/crr:dw:512x512x300, and 2 more | wrong |", page)
        self.assertNotIn("33x512x512", page)
        svg = ElementTree.parse(self.folder / "page-tokens.svg")
        dots = [use for use in svg.findall(".//{*}use") if "fill" in use.get("style", "")]
        self.assertEqual(len(dots), 21)

    def test_layouts_are_folded(self):
        ratios = {"sm80/f16/rcr:8x8x8": 2, "sm80/f16/rrr:8x8x8": 0.5, "sm80/f16/rrr:4x8x8": 1}
        self.assertIn(
            "| `sm80/f16` | rcr, rrr | 8³, 4x8x8 | cublaslt | 1.00 | **0.50** | 700 |",
            self.page(self.made_up("1.json", "1", ratios)),
        )

    def test_a_layer_has_a_line_for_each_single_shape_and_for_each_workload(self):
        ratios = {"layer/argmin:64x8x8": 2.5, "layer/argmin:32x8x8": 0.9}
        ratios |= {"layer/argmin:clusters:1x8x8": 4, "layer/argmin:clusters:2x8x8": 1}
        page = self.page(self.made_up("1.json", "3", ratios))
        self.assertIn(
            "| `argmin` | 64x8x8 | cublaslt | 1.0 | 2.50 |  |  |  |\n"
            "| `argmin` | 32x8x8 | cublaslt | 1.0 | **0.90** |  |  |  |\n"
            "| `argmin` | 2 of clusters | cublaslt |  | 2.00 | 1.00 | 2x8x8 | 3 |\n",
            page.partition("## Whole layers")[2],
        )
        self.assertEqual(page.count("argmin"), 3)

    def test_a_foreign_file_is_named_and_nothing_is_written(self):
        path = self.folder / "other.json"
        for content in ("{", "[]", '{"context": {}}'):
            path.write_text(content)
            self.assertIn("other.json is not the JSON of a finished", self.report(path).stderr)
        self.assertIn("missing.json: No such file", self.report("missing.json").stderr)
        self.assertFalse((self.folder / "page.md").exists())
