"""Runs clang-tidy once on each file, and so on the headers that it includes.

Each file gets the macros and include paths of its first command in the build, and those that are
built as one unit are checked as one. clang-tidy cannot read nvcc's other flags, so .cu files are
given clang's own for CUDA.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def preprocessor_flags(command: str) -> list[str]:
    flags = []
    words = iter(shlex.split(command.replace("-isystem=", "-isystem ")))
    for word in words:
        if word in ("-isystem", "-include"):
            flags += [word, next(words)]
        elif word.startswith(("-D", "-I")):
            flags.append(word)
    return flags


def units_of(sources: list[Path], built: Iterable[Path]) -> list[Path]:
    """The sources, with those of each unity build replaced by the file that includes them."""
    unity = {
        Path(member): unit
        for unit in built
        if unit.parent.name == "Unity"
        for member in re.findall(r'#include "(.*)"', unit.read_text())
    }
    return list(dict.fromkeys(unity.get(source.resolve(), source) for source in sources))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a configured build folder")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()

    database = json.loads((arguments.build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in reversed(database)}
    cuda = Path(shutil.which("nvcc") or sys.exit("nvcc is not on the PATH")).resolve().parents[1]
    common = ["-std=c++20", "-Iinclude", "-Itests"]
    for folder in (cuda / "include", cuda / "include/cccl"):
        common += ["-isystem", str(folder)]
    for_cuda = ["-xcuda", "--cuda-host-only", "--cuda-gpu-arch=sm_90a", f"--cuda-path={cuda}"]

    def passes(unit: Path) -> bool:
        command = ["clang-tidy", "--quiet", str(unit)]
        if unit.parent.name == "Unity":
            command.append("--checks=-bugprone-suspicious-include")
        command += ["--", *preprocessor_flags(commands.get(unit.resolve(), "")), *common]
        if unit.suffix == ".cu":
            command += for_cuda
        start = time.monotonic()
        result = subprocess.run(command, capture_output=True, text=True)
        findings = result.stdout + result.stderr if result.returncode else ""
        report = f"clang-tidy {unit} ({time.monotonic() - start:.0f} s)\n{findings}"
        print(report.rstrip(), flush=True)
        return result.returncode == 0

    units = units_of(arguments.sources, commands)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        failures = list(pool.map(passes, units)).count(False)
    if failures:
        sys.exit(f"clang-tidy failed on {failures} of {len(units)} files")


if __name__ == "__main__":
    main()
