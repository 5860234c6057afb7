"""What compilers say in builds that the library cannot serve, and that `host` needs no nvcc."""

import os
import re
import subprocess
import tempfile
import unittest

from library import BOOST, CCCL, CUDA, HERE, INCLUDES, ROOT

CXX = os.environ.get("CXX", "g++")
NVCC = [CUDA / "bin/nvcc", f"-I{ROOT}/include", f"-Xcompiler=-idirafter{BOOST}"]
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wsign-conversion"]


def output_of(*command, source=""):
    with tempfile.NamedTemporaryFile("w", suffix=".cu") as file:
        file.write(source)
        file.flush()
        files = [file.name] if source else []
        return subprocess.run([*command, *files], capture_output=True, text=True).stderr


class Build(unittest.TestCase):
    def expect_one_error(self, output, words):
        errors = re.findall(r"\berror:.*", output)
        self.assertEqual(len(errors), 1, output)
        self.assertRegex(errors[0], f"heddle: .*{re.escape(words)}")


class PlainCpp(Build):
    def test_host_runs_without_cudas_libraries(self):
        with tempfile.TemporaryDirectory() as folder:
            flags = ["-std=gnu++20", *INCLUDES, *WARNINGS, "-o", f"{folder}/plain"]
            self.assertEqual(output_of(CXX, *flags, HERE / "plain.cpp"), "")
            self.assertEqual(subprocess.run([f"{folder}/plain"]).returncode, 0)

    def test_a_description_for_a_gpu_gets_one_error(self):
        flags = ["-std=c++20", *INCLUDES, CCCL, "-fsyntax-only", "-DPROVOKE"]
        self.expect_one_error(output_of(CXX, *flags, HERE / "plain.cpp"), "nvcc")

    def test_an_older_standard_gets_one_error(self):
        for header in (ROOT / "include/heddle").glob("*.hpp"):
            flags = ["-std=c++17", *INCLUDES, "-fsyntax-only", "-xc++"]
            output = output_of(CXX, *flags, source=f"#include <heddle/{header.name}>")
            self.expect_one_error(output, "C++20")


class Nvcc(Build):
    def test_an_older_standard_gets_one_error(self):
        flags = ["-std=c++17", "-c", "-o", os.devnull]
        output = output_of(*NVCC, *flags, source="#include <heddle/heddle.hpp>")
        self.expect_one_error(output, "C++20")

    def test_every_kernel_is_silent_under_strict_warnings(self):
        flags = ["-std=c++20", "-arch=compute_90a", "-fdevice-syntax-only", "-c", "-o", os.devnull]
        flags.append("-Xcompiler=" + ",".join([*WARNINGS, "-fsyntax-only"]))
        output = output_of(*NVCC, *flags, HERE / "every_kernel.cu")
        self.assertNotRegex(output, r"\berror\b")
        warnings = re.findall(r"^[^\s:(]+\S* warning.*", output, re.MULTILINE)
        self.assertEqual(sorted(set(warnings)), [])

    def test_relocatable_code_gets_a_warning_that_is_no_error(self):
        flags = ["-std=c++20", "-arch=compute_90a", "-ptx", "-Werror=all-warnings", "-rdc=true"]
        source = "#include <heddle/backends/ptx/unit.hpp>"
        output = output_of(*NVCC, *flags, "-o", os.devnull, source=source)
        self.assertIn("heddle: warning: -rdc=true", output)
        self.assertNotIn("error", output)


@unittest.skipUnless("clang" in CXX, "CXX is not clang")
class ClangCuda(Build):
    def test_it_gets_one_error(self):
        flags = ["-std=c++20", f"--cuda-path={CUDA}", "--cuda-gpu-arch=sm_80", "-w", "-c"]
        flags += [*INCLUDES, CCCL, "-o", os.devnull]
        output = output_of(CXX, *flags, source="#include <heddle/heddle.hpp>")
        self.expect_one_error(output, "clang")
