"""Runs the conformance checks in the program $MUTANTS, once for each mutant that it holds."""

import collections
import os
import subprocess
import unittest
from pathlib import Path

import mutate

CHECKS = ["Small", "Depths", "Waves", "ZeroAlpha", "SlicesOnOneSm", "WorthRepacking", "SlicesInA*"]
CHECKS += ["NoDepth", "ThinShapes", "FiniteFloatsStayFinite", "RunsAddUp", "PointerArrays"]

# The suite has lost its point if no mutant of one of these kinds fails.
ESSENTIAL = [
    "no sync_block",
    "no sync_warp",
    "no commit_copies",
    "short wait_for_copies",
    "swapped lane_index",
    "no mbarrier_wait",
    "flipped mbarrier_wait",
    "no mbarrier_arrive_cluster",
    "no fence_proxy_async",
    "no wgmma_wait",
    "short wgmma_wait",
    "no tma_store_wait_read",
]


def harmless():
    """The names in harmless.txt."""
    lines = Path(__file__).with_name("harmless.txt").read_text().splitlines()
    return {line for line in lines if line and not line.startswith("#")}


def run(tests, mutant):
    """The lines that those tests print, as far as the first failure."""
    command = [os.environ["MUTANTS"], "--gtest_filter=" + ":".join(tests), "--gtest_fail_fast"]
    environment = os.environ | {"HEDDLE_MUTANT": str(mutant), "ASAN_OPTIONS": "symbolize=0"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    lines = result.stdout.splitlines()
    assert bool(failures(lines)) == bool(result.returncode), result.stdout + result.stderr
    return lines


def failures(lines):
    return [line for line in lines if line.startswith("FAIL")]


class Mutants(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.names = mutate.mutate_all()[1]
        cls.unchanged = run([f"*.{check}" for check in CHECKS], -1)

    def test_the_unchanged_kernels_pass(self):
        self.assertEqual(failures(self.unchanged), [])

    def test_the_harmless_mutants_exist(self):
        self.assertEqual(sorted(harmless() - set(self.names)), [], "remove them from harmless.txt")

    def test_every_essential_kind_is_tried(self):
        tried = set(self.names) - harmless()
        self.assertEqual([kind for kind in ESSENTIAL if not any(kind in n for n in tried)], [])

    def test_every_other_mutant_fails(self):
        reached_by = collections.defaultdict(list)
        for line in self.unchanged:
            if line.startswith("REACHED"):
                _, number, test = line.split()
                reached_by[int(number)].append(test)
        unreached, survivors = [], []
        for number, name in enumerate(self.names):
            if name in harmless():
                continue
            if number not in reached_by:
                unreached.append(name)
            elif found := failures(run(reached_by[number], number)):
                print(f"{name}: {found[0]}")
            else:
                survivors.append(name)
        report = ["Add a description to subjects.cpp, or these lines to harmless.txt:"]
        report += ["# Never reached.", *unreached, "# Reached, but no check fails.", *survivors]
        self.assertFalse(bool(unreached or survivors), "\n".join(report))
