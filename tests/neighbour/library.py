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

# Folders that the checks pass over, until they are clean. NOT_YET_CLEAN= checks them too.
NOT_YET_CLEAN = os.environ.get("NOT_YET_CLEAN", "pipeline").split()


def is_checked(path):
    return Path(path).parent.name not in NOT_YET_CLEAN


def headers():
    folders = ["include/heddle", "backends", "dsl"]
    found = {path.resolve() for folder in folders for path in (ROOT / folder).rglob("*.hpp")}
    return sorted(filter(is_checked, found))


def code_of(header):
    """The header without its comments, strings and includes."""
    return re.sub(r'//.*|/\*.*?\*/|"(\\.|[^"\\\n])*"|#include.*', "", header.read_text())
