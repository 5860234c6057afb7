"""Faults that can be seen in the library's text."""

import os
import re
import subprocess
import unittest

from library import CUDA, HERE, ROOT, code_of, headers

CORE = ROOT / "include/heddle/core"
HIDE, RESTORE = (f"#include <heddle/core/{verb}_macros.hpp>" for verb in ("hide", "restore"))


def system_macros():
    """From the name of each to whether it takes arguments."""
    compiler = os.environ.get("CXX", "g++")
    command = [compiler, "-std=gnu++20", "-E", "-dM", "-xc++", HERE / "system_headers.hpp"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = re.findall(r"^#define ([A-Za-z]\w*)(\(?)(.*)", text, re.MULTILINE)
    return {name: bool(takes) for name, takes, body in found if body.strip() != name}


def definitions(header):
    """The header's code, cut at each line that starts something new in a namespace."""
    return re.split(r"\n\s*\n(?=\S)", code_of(header))


class Macros(unittest.TestCase):
    hidden = re.findall(r"#undef (\w+)", (CORE / "hide_macros.hpp").read_text())

    def test_no_name_in_the_library_is_a_macro_that_stays_in_sight(self):
        macros = system_macros()
        self.assertLessEqual({"Status", "I", "B0", "major", "linux"}, set(macros))
        meant = re.compile(r"U?INT\d+_M(AX|IN)|SIZE_MAX")
        clashes = {
            f"{header.name}: {name}"
            for header in headers()
            for name, called in re.findall(r"\b([A-Za-z]\w*)\s*(\(?)", code_of(header))
            if name in macros and (called or not macros[name])
            if name not in self.hidden and not meant.fullmatch(name)
        }
        self.assertEqual(clashes, set(), "rename them, or add them to hide_macros.hpp")

    def test_what_is_hidden_comes_back(self):
        for file, verb in (("hide_macros.hpp", "push"), ("restore_macros.hpp", "pop")):
            names = re.findall(rf'{verb}_macro\("(\w+)"\)', (CORE / file).read_text())
            self.assertEqual(names, self.hidden)

    def test_each_public_header_hides_them(self):
        for header in [*CORE.parent.glob("*.hpp"), *CORE.parent.glob("blas/*.hpp")]:
            lines = [line for line in header.read_text().splitlines() if line[:2] not in ("", "//")]
            self.assertEqual([lines[1], lines[-1]], [HIDE, RESTORE], header.name)


class Flags(unittest.TestCase):
    def test_code_that_depends_on_them_is_its_units_own(self):
        runtime = (CUDA / "include/cuda_runtime_api.h").read_text()
        per_thread = set(re.findall(r"#define (\w+) +__CUDART_API_PT", runtime))
        self.assertIn("cudaMemsetAsync", per_thread)
        # The look-up of the driver's functions names the kind of stream, so both forms are alike.
        per_thread.remove("cudaGetDriverEntryPointByVersion")
        varying = per_thread | {"assert", "NDEBUG", "__FAST_MATH__", "__CUDA_ARCH_LIST__"}
        shared = [
            f"{header.name}: {name}"
            for header in headers()
            if header.parent.name != "benchmark"  # It names a stream of its own in each call.
            for definition in definitions(header)
            if not re.search(r"class Unit\b|struct ThisUnit|^static ", definition, re.MULTILINE)
            for name in varying & set(re.findall(r"\w+", definition))
        ]
        self.assertEqual(shared, [], "make them templates of the Unit")


class Kernels(unittest.TestCase):
    def test_none_lets_the_next_start_before_its_own_wait(self):
        functions = [
            each for header in headers() for each in code_of(header).split("HEDDLE_DEVICE")
        ]
        signalling = [each for each in functions if "ptx::let_next_kernel_start" in each]
        self.assertGreaterEqual(len(signalling), 2)
        for function in signalling:
            self.assertIn("wait_for_earlier_kernels", function.split("let_next_kernel_start")[0])

    def test_the_users_own_are_not_padded(self):
        code = "".join(map(code_of, headers()))
        self.assertEqual(re.findall(r"extern __shared__ (\S+)", code), ["__align__(16)"])
