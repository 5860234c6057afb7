"""bench/report.py, on JSON that fake_bench has just written."""

import json
import sys
from pathlib import Path

from support import Case, bench, run

REPORT = Path(__file__).resolve().parents[2] / "bench/report.py"


class Report(Case):
    def report(self, *files):
        return run(sys.executable, "-B", REPORT, *files, "--page", self.folder / "page.md")

    def test_losses_stand_beside_wins(self):
        speeds, compiles = self.folder / "speeds.json", self.folder / "compiles.json"
        bench("--filter=plain|refusal", f"--json={speeds}")
        speeds.write_text(speeds.read_text().replace("good/plain:", "good/plain:small:"))
        row = {"name": "one kernel", "heddle": 2, "cutlass": 8}
        compiles.write_text(json.dumps({"context": {"machine": "nvcc"}, "compilations": [row]}))
        result = self.report(speeds, compiles)
        self.assertEqual(result.returncode, 0, result.stderr)
        page = (self.folder / "page.md").read_text()
        for expected in (
            "Fake GPU",
            "| small | fast | 0 of 2 | **0.80** |",
            "| small | slow | 2 of 2 | 2.00 |",
            "| fast | 80.0 | **0.80** |",
            "| bad/refusal:8x8x8 | `a`: refused",
            "| one kernel | 2.0 | 8.0 | 4.00 |",
            "(page-good.svg)",
        ):
            self.assertIn(expected, page)
        self.assertIn(">0.80<", (self.folder / "page-good.svg").read_text())

    def test_a_foreign_file_is_named_and_nothing_is_written(self):
        path = self.folder / "other.json"
        for content in ("{", "[]", '{"context": {}}'):
            path.write_text(content)
            self.assertIn("other.json is not the JSON of a finished", self.report(path).stderr)
        self.assertIn("missing.json: No such file", self.report("missing.json").stderr)
        self.assertFalse((self.folder / "page.md").exists())
