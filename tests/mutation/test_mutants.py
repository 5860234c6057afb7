"""Tries each mutant on the checks that reach it, until one fails.

The program $MUTANTS has the conformance suite's checks, and $LAYER_MUTANTS those of layers.
"""

import collections
import os
import subprocess
import unittest
from pathlib import Path

import mutate

CHECKS = ["Small", "Depths", "Waves", "ZeroAlpha", "SlicesOnOneSm", "WorthRepacking", "SlicesInA*"]
CHECKS += ["NoDepth", "ThinShapes", "FiniteFloatsStayFinite", "RunsAddUp", "PointerArrays"]
LAYER_CHECKS = ["Shapes", "Batches", "LongLines", "UnevenGroups"]

# The variable that names each program, and the checks to run in it.
PROGRAMS = {"MUTANTS": CHECKS, "LAYER_MUTANTS": LAYER_CHECKS}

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


def run(program, tests, mutant):
    """The lines that those tests of the program print, as far as the first failure."""
    command = [os.environ[program], "--gtest_filter=" + ":".join(tests), "--gtest_fail_fast"]
    environment = os.environ | {"HEDDLE_MUTANT": str(mutant), "ASAN_OPTIONS": "symbolize=0"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    lines = result.stdout.splitlines()
    assert bool(failures(lines)) == bool(result.returncode), result.stdout + result.stderr
    return lines


def failures(lines):
    return [line for line in lines if line.startswith("FAIL")]


def first_failure(tests_by_program, mutant):
    """The line of the first of those tests that the mutant fails, or None."""
    for program, tests in tests_by_program.items():
        if found := failures(run(program, tests, mutant)):
            return found[0]
    return None


class Mutants(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.names = mutate.mutate_all()[1]
        cls.unchanged = {
            program: run(program, [f"*.{check}" for check in checks], -1)
            for program, checks in PROGRAMS.items()
        }

    def test_the_unchanged_kernels_pass(self):
        for program, lines in self.unchanged.items():
            self.assertEqual(failures(lines), [], program)

    def test_the_harmless_mutants_exist(self):
        self.assertEqual(sorted(harmless() - set(self.names)), [], "remove them from harmless.txt")

    def test_every_essential_kind_is_tried(self):
        tried = set(self.names) - harmless()
        self.assertEqual([kind for kind in ESSENTIAL if not any(kind in n for n in tried)], [])

    def test_every_other_mutant_fails(self):
        reached_by = collections.defaultdict(dict)
        for program, lines in self.unchanged.items():
            for line in lines:
                if line.startswith("REACHED"):
                    _, number, test = line.split()
                    reached_by[int(number)].setdefault(program, []).append(test)
        unreached, survivors = [], []
        for number, name in enumerate(self.names):
            if name in harmless():
                continue
            if number not in reached_by:
                unreached.append(name)
            elif found := first_failure(reached_by[number], number):
                print(f"{name}: {found}")
            else:
                survivors.append(name)
        report = ["Add a description to subjects.cpp or layers.cpp, or these to harmless.txt:"]
        report += ["# Never reached.", *unreached, "# Reached, but no check fails.", *survivors]
        self.assertFalse(bool(unreached or survivors), "\n".join(report))
