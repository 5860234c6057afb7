"""Reads the errors of mistakes.cu, with the checks of ../compile_fail, which is on the path."""

import re
import unittest
from pathlib import Path
from unittest import mock

import test_errors

HERE = Path(__file__).resolve().parent
SOURCE = "../blas/mistakes.cu"


class BlasErrors(unittest.TestCase):
    check_one = test_errors.Errors.check_one
    test_each_mistake_gets_one_short_error_at_its_line = mock.patch.object(
        test_errors, "ANNOTATED", [SOURCE]
    )(test_errors.Errors.test_each_mistake_gets_one_short_error_at_its_line)

    def test_each_error_has_a_mistake(self):
        errors = (HERE / "../../include/heddle/blas/errors.hpp").read_text()
        defined = set(re.findall(r"^HEDDLE_ERROR\((\w+)", errors, re.MULTILINE))
        tested = {name for name, _ in test_errors.expectations(SOURCE).values()}
        self.assertTrue(defined)
        self.assertLessEqual(defined, tested)
