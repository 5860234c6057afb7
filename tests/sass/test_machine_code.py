"""Builds probes.cu with the CUDA 12 toolkit in $CUDA12 and the flags in $FLAGS, and reads its SASS.

CUDA 13 cannot build for Volta.
"""

import collections
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

Kernel = collections.namedtuple("Kernel", "architecture label backend name instructions code")

TENSOR_CORES = ("HMMA", "IMMA", "BMMA", "DMMA", "HGMMA", "IGMMA", "QGMMA")

# For each architecture and label, the instruction with which each of its kernels multiplies, and
# those with which the fastest of them load.
INSTRUCTIONS = {
    "70": {
        "MmaF16": ["HMMA.884.F32.F32"],
        "MmaF16Turned": ["HMMA.884.F32.F32"],
        "MmaSplit": ["HMMA.884.F32.F32"],
        "WmmaF16": ["HMMA.884.F32.F32"],
        "SimtF32": ["FFMA"],
        "SimtS8": ["IDP.4A.S8.S8"],
    },
    "75": {
        "MmaF16": ["HMMA.1688.F32", "LDSM"],
        "MmaS8": ["IMMA.8816.S8.S8", "LDSM"],
        "MmaS4": ["IMMA.8832.S4.S4", "LDSM"],
        "MmaB1": ["BMMA.88128", "LDSM"],
        "WmmaS8": ["IMMA.8816.S8.S8"],
    },
    "80": {
        "MmaF16": ["HMMA.16816.F32", "LDSM"],
        "MmaS8": ["IMMA.16832.S8.S8", "LDSM", "LDGSTS"],
        "MmaS4": ["IMMA.16864.S4.S4", "LDSM", "LDGSTS"],
        "MmaTf32": ["HMMA.1688.F32.TF32", "LDGSTS"],
        "MmaSplit": ["HMMA.16816.F32", "LDGSTS"],
        "MmaF64": ["DMMA.884", "LDGSTS"],
        "MmaC64": ["DMMA.884", "LDGSTS"],
        "WmmaBf16": ["HMMA.16816.F32.BF16", "LDGSTS"],
        "SimtF32": ["FFMA", "LDGSTS"],
    },
    "90a": {
        "WgmmaBf16": ["HGMMA.64x", "UTMALDG"],
        "WgmmaWidening": ["HGMMA.64x", "UTMALDG"],
        "WgmmaScaling": ["QGMMA.64x", "UTMALDG"],
        "MmaF64": ["DMMA.16x8x", "LDGSTS"],
    },
}

# In a build for all of them, the backend whose kernel each architecture holds for each label.
PLACES = {
    "70": {"Any": "Sm70"},
    "75": {"Any": "Sm75", "Turing": "Sm75"},
    "90": {"Any": "Sm80", "Turing": "Sm75"},
    "90a": {"Any": "Sm90", "Turing": "Sm75"},
}


def output_of(*command, given=None):
    tools = os.environ | {"PATH": f"{os.environ['CUDA12']}/bin:{os.environ['PATH']}"}
    result = subprocess.run(command, input=given, env=tools, capture_output=True, text=True)
    # ptxas only warns when it has to serialise wgmma, or to spill.
    assert result.returncode == 0 and not result.stderr, result.stderr
    return result.stdout


def kernels(architectures, *defines):
    """The labelled kernels of a build. Only those of the two main loops have a backend."""
    flags = [*shlex.split(os.environ["FLAGS"]), "-Xptxas=--warn-on-spills", *defines]
    flags += [f"-gencode=arch=compute_{each},code=sm_{each}" for each in architectures]
    with tempfile.TemporaryDirectory() as folder:
        binary = f"{folder}/probes.fatbin"
        output_of("nvcc", *flags, "-fatbin", "-o", binary, Path(__file__).with_name("probes.cu"))
        listing = output_of("cuobjdump", "-sass", binary)
    for image in listing.split("code for sm_")[1:]:
        for code in image.split("Function : ")[1:]:
            name = output_of("c++filt", given=re.search(r"_Z\w+$", code, re.MULTILINE)[0])
            label = re.search(r"Label<sass::(\w+)>", name)
            backend = re.search(r"Policies<heddle::backends::(\w+)", name)
            if label:
                shapes = " ".join(re.findall(r"Dims<.*?>", name)[:2])
                instructions = set(re.findall(r"\*/\s+(?:@\S+ )?([A-Z][\w.]*)", code))
                yield Kernel(
                    image.split()[0],
                    label[1],
                    backend and backend[1],
                    f"{label[1]} {shapes}",
                    instructions,
                    code,
                )


def starting_with(prefix, kernel):
    return {name for name in kernel.instructions if name.startswith(prefix)}


def writes_to_running_factors(kernel):
    """The instructions that write a register from which a wgmma may still be reading its factor."""
    running = set()
    for name, operands in re.findall(r"\*/\s+(?:@\S+ )?([A-Z][\w.]*) ([^;]*);", kernel.code):
        if name.startswith("WARPGROUP.DEPBAR"):
            running.clear()
        elif "GMMA" in name:
            if left := re.match(r"R\d+, R(\d+)", operands):
                running |= set(range(int(left[1]), int(left[1]) + 4))
        elif written := re.match(r"R(\d+),", operands):
            width = 4 if ".128" in name else 2 if re.search(r"\.(64|WIDE)", name) else 1
            if running & set(range(int(written[1]), int(written[1]) + width)):
                yield f"{name} {operands}"


class MachineCode(unittest.TestCase):
    def check_own_build(self, architecture):
        built = list(kernels([architecture], f"-DARCHITECTURE={architecture[:2]}"))
        for kernel in built:
            with self.subTest(kernel.name):
                # Nothing spills, so all that is in local memory must be the totals of long sums.
                floats = kernel.backend and not re.search("S8|S4|B1$|64", kernel.label)
                totals = {"STL.128", "LDL.128"} if floats else set()
                self.assertLessEqual(starting_with(("STL", "LDL"), kernel), totals)
                self.assertEqual(list(writes_to_running_factors(kernel)), [])
        for label, (product, *loads) in INSTRUCTIONS[architecture].items():
            gemms = [kernel for kernel in built if kernel.label == label and kernel.backend]
            with self.subTest(label):
                self.assertTrue(gemms)
                for kernel in gemms:
                    own = starting_with(product, kernel)
                    self.assertTrue(own, f"no {product}")
                    self.assertLessEqual(starting_with(TENSOR_CORES, kernel), own)
                for load in loads:
                    self.assertTrue(any(starting_with(load, each) for each in gemms), f"no {load}")

    def test_volta(self):
        self.check_own_build("70")

    def test_turing(self):
        self.check_own_build("75")

    def test_ampere(self):
        self.check_own_build("80")

    def test_hopper(self):
        self.check_own_build("90a")

    def test_each_kernel_is_compiled_only_where_it_runs(self):
        # The others must exist too, for the host to name them, but they return at once.
        filled = {kernel[:3] for kernel in kernels(PLACES) if starting_with(("LDG", "STG"), kernel)}
        expected = {(each, *place) for each, places in PLACES.items() for place in places.items()}
        self.assertEqual(filled, expected)
