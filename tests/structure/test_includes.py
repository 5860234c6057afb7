"""The library's folders are layers: a header includes only its own folder and those below it."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]

# From the bottom up. Folders in one layer do not include each other.
LAYERS = [
    ["core"],
    ["ptx"],
    ["tile"],
    ["load", "schedule", "epilogue"],
    ["plan"],
    ["multistage", "pipeline", "thin", "passes", "host"],
    ["runtime", "simt", "wmma"],
    ["sm70", "sm75", "sm80"],
    ["sm90"],
    ["dsl"],
    ["heddle", "benchmark", "blas"],
]
HEIGHT = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}


def headers():
    folders = ["include/heddle", "backends", "dsl"]
    return {path.resolve() for folder in folders for path in (ROOT / folder).rglob("*.hpp")}


def may_include(folder, other):
    on_top = HEIGHT[folder] == len(LAYERS) - 1
    return on_top or other == folder or HEIGHT[other] < HEIGHT[folder]


def code_of(header):
    return re.sub(r"//.*", "", header.read_text())


class Includes(unittest.TestCase):
    def test_they_point_one_way(self):
        pairs = {
            (header, Path(included))
            for header in headers()
            for included in re.findall(r"#include <(heddle/.*)>", header.read_text())
        }
        self.assertGreater(len(pairs), 100)
        upward = [pair for pair in pairs if not may_include(*(each.parent.name for each in pair))]
        self.assertEqual(upward, [])

    def test_each_folder_has_a_layer(self):
        self.assertLessEqual({header.parent.name for header in headers()}, set(HEIGHT))

    def test_only_the_wrappers_hold_assembly_and_intrinsics(self):
        hardware = re.compile(r"\basm\b|threadIdx|blockIdx|__shfl|__sync|__shared__")
        holders = {each.parent.name for each in headers() if hardware.search(code_of(each))}
        self.assertEqual(holders - {"benchmark"}, {"ptx"})  # It fills operands by its own kernel.
