"""Runs the conformance checks in the program $MUTANTS, once for each mutant that it holds."""

import os
import subprocess
import unittest

import mutate

CHECKS = ["Small", "Depths", "Waves", "DirtyWorkspace", "SlicesOnOneSm", "WorthRepacking"]

# Mutants that compute the right result, and why.
HARMLESS = {
    "gemm_kernel.hpp: lanes swapped 1": "any lane may write out any run of a patch",
    "main_loop.hpp: no wait 1": "the loop has already waited for every tile that it asked for",
    "quad_pair_mma.hpp: lanes swapped 1": "loads and stores both take their rows from row_of",
    "simt_mma.hpp: lanes swapped 1": "loads and stores both take their rows from grid_place",
}


def failures(mutant):
    """The checks' failures, as far as the first."""
    checks = ":".join(f"*.{check}" for check in CHECKS)
    command = [os.environ["MUTANTS"], f"--gtest_filter={checks}", "--gtest_fail_fast"]
    environment = os.environ | {"HEDDLE_MUTANT": mutant, "ASAN_OPTIONS": "symbolize=0"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    lines = [line for line in result.stdout.splitlines() if line.startswith("FAIL")]
    assert bool(lines) == bool(result.returncode), result.stdout + result.stderr
    return lines


class Mutants(unittest.TestCase):
    def test_the_unchanged_kernels_pass(self):
        self.assertEqual(failures("none"), [])

    def test_every_mutant_fails(self):
        names = [name for header in mutate.headers() for name in mutate.mutated(header)[1]]
        for kind, _, _ in mutate.MUTATIONS:
            self.assertTrue(any(kind in name for name in names), f"no mutant has {kind}")
        self.assertLessEqual(set(HARMLESS), set(names))
        for name in sorted(set(names) - set(HARMLESS)):
            with self.subTest(name):
                found = failures(name)
                self.assertTrue(found, "the checks miss this mutant")
                print(f"{name}: {found[0]}")
