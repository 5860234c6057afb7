"""Runs fake_bench, which is heddle_bench with fake_kernels.cpp on the fake GPU."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def bench(*flags):
    return run(os.environ["FAKE_BENCH"], "--seconds=0.001", *flags)


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def figures(self, *flags):
        """Each case's entry in the JSON, by name."""
        path = self.folder / "figures.json"
        bench(f"--json={path}", *flags)
        entries = json.loads(path.read_text())["benchmarks"]
        return {entry["name"].partition("/iterations")[0]: entry for entry in entries}
