"""Compiles the mistakes beside this file with the nvcc command in $NVCC, and reads the errors."""

import bisect
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent
ANNOTATED = sorted(source.name for source in HERE.glob("*mistakes.cu"))


def diagnostics(source):
    """What nvcc says about the provoked mistakes, as one text for each error or warning."""
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-DPROVOKE", "-c", "--output-directory", folder, source]
        command = shlex.split(os.environ["NVCC"]) + flags
        result = subprocess.run(command, cwd=HERE, capture_output=True, text=True)
    assert result.returncode != 0, f"{source} compiled"
    found = re.findall(r"^\S+: (?:error|warning).*(?:\n .*)*", result.stderr, re.MULTILINE)
    assert found, result.stderr
    return found


def expectations(source):
    """From the line of each annotation to the error's name and its facts."""
    lines = (HERE / source).read_text().splitlines()
    matches = enumerate((re.fullmatch(r"  // (\w+): (.*)", line) for line in lines), start=1)
    return {number: match.groups() for number, match in matches if match}


def plainly(text):
    """The text without namespaces, and with operands' names in quotes."""
    text = re.sub(r"\w+::", "", text)
    return re.sub(r"Word<(.*?)>", lambda word: '"' + re.sub("[', ]", "", word[1]) + '"', text)


class Errors(unittest.TestCase):
    def check_one(self, errors, name, facts):
        self.assertEqual(len(errors), 1, "\n\n".join(errors))
        lines = errors[0].splitlines()
        self.assertRegex(lines[0], r'error: static assertion failed with "heddle: .+: .+"$')
        self.assertLessEqual(len(lines), 15)
        shown = re.search(rf'class "{name}<.*?> \[with (.*)\]"', plainly(errors[0]))
        self.assertIsNotNone(shown, errors[0])
        self.assertIn(facts, shown[1])
        # It is not 15 lines by virtue of their length.
        self.assertLessEqual(len(errors[0]), 15 * 160, errors[0])

    def test_each_mistake_gets_one_short_error_at_its_line(self):
        for source in ANNOTATED:
            expected = expectations(source)
            starts = [0, *expected]
            errors = {start: [] for start in starts}
            for error in diagnostics(source):
                place = re.search(rf"at line (\d+) of {source}$", error)
                line = int(place[1]) if place else 0
                errors[starts[bisect.bisect(starts, line) - 1]].append(error)
            with self.subTest(source):
                self.assertFalse(errors[0], "errors that belong to no mistake")
            for line, (name, facts) in expected.items():
                with self.subTest(f"{source}:{line}"):
                    self.check_one(errors[line], name, facts)

    def test_each_error_has_a_mistake(self):
        headers = [HERE / "../../dsl/errors.hpp", *HERE.glob("../../backends/*/*.hpp")]
        errors = "".join(header.read_text() for header in headers)
        defined = set(re.findall(r"^HEDDLE_ERROR\((\w+)", errors, re.MULTILINE))
        tested = {name for source in ANNOTATED for name, _ in expectations(source).values()}
        self.assertEqual(defined, tested)

    def test_a_host_functor_does_not_compile_for_a_gpu(self):
        first = diagnostics("host_functor.cu")[0]
        self.assertRegex(first, r'error: calling a __host__ function\("OnlyOnHost::operator')
