"""The real programs: a heddle_bench of one group, and the two examples."""

import os
import sys
import unittest

from support import Case, run

BENCH, BENCHMARK, TUNE = (os.environ[name] for name in ("SMALL_BENCH", "BENCHMARK", "TUNE"))


class WithoutGpu(Case):
    """The test hides any GPU from them."""

    def test_the_benchmark_lists_its_cases_and_says_what_is_missing(self):
        cases = run(BENCH, "--list", "--draws=1").stdout
        self.assertRegex(cases, r"^sm75/f16/rcr:forward:[\dx]+\nsm75/f16/rcr:4096x4096x4096\n$")
        result = run(BENCH)
        self.assertEqual(result.returncode, 1)
        self.assertIn("could not find a CUDA GPU", result.stderr)

    def test_a_description_is_registered_for_each_problem(self):
        for shape in ("4096x4096x4096", "16x4096x4096"):
            self.assertRegex(run(BENCHMARK).stdout, f"linear/{shape}.*could not find a CUDA GPU")

    def test_the_tuner_drops_what_is_illegal(self):
        result = run(TUNE)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, "3 candidates, and 1 dropped.*\n.*not find a CUDA GPU")


class OnGpu(Case):
    def test_the_benchmark_agrees_with_cublaslt(self):
        result = run(BENCH, "--shapes=512,200x136x72x3", "--peers=cublaslt,cublaslt-no-workspace")
        self.assertEqual(result.returncode, 0, result.stdout)
        self.assertEqual(result.stdout.count("x cublaslt "), 2)
        self.assertEqual(result.stdout.count("x cublaslt-no-workspace "), 2)
        self.assertNotIn("failed", result.stdout)

    def test_a_description_is_timed(self):
        self.assertEqual(run(BENCHMARK).stdout.count("Tops="), 2)

    def test_the_tuner_prints_a_winner(self):
        self.assertRegex(run(TUNE).stdout, r"Fastest: \| hd::tile<128, \d+, 64> \| hd::warps<2, 4>")


if __name__ == "__main__":
    if "OnGpu" in sys.argv and "could not find a CUDA GPU" in run(BENCH, "--shapes=8").stderr:
        sys.exit(77)
    unittest.main()
