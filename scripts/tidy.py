"""Runs clang-tidy once on each source file, and so on the headers that it includes.

Each file gets the macros and include paths of its first command in the build. clang-tidy cannot
read nvcc's other flags, so .cu files are given clang's own for CUDA.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a configured build folder")
    parser.add_argument("--torch", required=True, help="the folder of PyTorch's headers")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()

    database = json.loads((arguments.build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in reversed(database)}
    cuda = Path(shutil.which("nvcc") or sys.exit("nvcc is not on the PATH")).resolve().parents[1]
    common = ["-std=c++20", "-Iinclude", "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE"]
    for folder in (cuda / "include", cuda / "include/cccl", arguments.torch):
        common += ["-isystem", str(folder)]
    for_cuda = ["-xcuda", "--cuda-host-only", "--cuda-gpu-arch=sm_90a", f"--cuda-path={cuda}"]

    def passes(source: Path) -> bool:
        flags = preprocessor_flags(commands.get(source.resolve(), "")) + common
        if source.suffix == ".cu":
            flags += for_cuda
        start = time.monotonic()
        result = subprocess.run(
            ["clang-tidy", "--quiet", str(source), "--", *flags], capture_output=True, text=True
        )
        findings = result.stdout + result.stderr if result.returncode else ""
        print(
            f"clang-tidy {source} ({time.monotonic() - start:.0f} s)\n{findings}".rstrip(),
            flush=True,
        )
        return result.returncode == 0

    with ThreadPoolExecutor(arguments.jobs) as pool:
        failures = list(pool.map(passes, arguments.sources)).count(False)
    if failures:
        sys.exit(f"clang-tidy failed on {failures} of {len(arguments.sources)} files")


if __name__ == "__main__":
    main()
