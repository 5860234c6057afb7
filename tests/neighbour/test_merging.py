"""The linker keeps one of each inline function, so all objects must agree on what it does.

$OBJECTS names unoptimised objects that were built for different GPUs and with different flags.
"""

import os
import re
import subprocess
import unittest
from collections import defaultdict


def mergeable_functions(path):
    """From the name of each of the library's to its instructions and the symbols that they use."""

    def output_of(*command):
        return subprocess.run([*command, path], capture_output=True, text=True, check=True).stdout

    weak = set(re.findall(r" W (_Z\w*6heddle\w+)", output_of("nm")))
    text = output_of("objdump", "--disassemble", "--reloc", "--no-show-raw-insn")
    # Each object has its constants at offsets of its own.
    text = re.sub(r"\t\.(rodata|L|bss|data|tbss|tdata)\S*", "", text)
    bodies = re.findall(r"^0+ <(\w+)>:\n((?:.+\n)+)", text, re.MULTILINE)
    # nvcc gives each object's unnamed namespace a name of its own.
    weak = {name for name in weak if "_GLOBAL__N_" not in name}
    # The look-up of the driver's functions names the kind of stream, so both forms are alike.
    return {name: body for name, body in bodies if name in weak and "driver_function" not in name}


class Merging(unittest.TestCase):
    objects = tuple(map(mergeable_functions, os.environ["OBJECTS"].split(":")))

    def test_no_such_function_names_a_default_stream_or_its_own_object(self):
        for functions in self.objects:
            self.assertGreater(len(functions), 100)
            tied = re.compile(r"R_\w+\t(\w+_pt(sz|ds)\b|\.text[+-])")
            self.assertEqual([name for name, body in functions.items() if tied.search(body)], [])

    def test_all_objects_agree(self):
        bodies = defaultdict(list)
        for functions in self.objects:
            for name, body in functions.items():
                bodies[name].append(body)
        self.assertGreater(sum(len(each) > 1 for each in bodies.values()), 100)
        self.assertEqual([name for name, each in bodies.items() if len(set(each)) > 1], [])
