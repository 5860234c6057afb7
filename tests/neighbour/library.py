"""The library's headers, as the checks in this folder read them."""

import os
import re
import shutil
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CUDA = Path(os.environ.get("NVCC") or shutil.which("nvcc")).resolve().parents[1]
BOOST = os.environ.get("BOOST", "/usr/include")
INCLUDES = [f"-I{ROOT}/include", f"-isystem{CUDA}/include", f"-idirafter{BOOST}"]
CCCL = f"-isystem{CUDA}/include/cccl"


def headers():
    folders = ["include/heddle", "backends", "dsl"]
    found = {path.resolve() for folder in folders for path in (ROOT / folder).rglob("*.hpp")}
    return sorted(found)


def code_of(header):
    """The header without its comments, strings and includes."""
    return re.sub(r'//.*|/\*.*?\*/|"(\\.|[^"\\\n])*"|#include.*', "", header.read_text())
