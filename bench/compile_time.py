#!/usr/bin/env python3
"""Measures how long nvcc takes over one GEMM by Heddle, and over the same one by CUTLASS."""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

BENCH = Path(__file__).resolve().parent


class Build(NamedTuple):
    """One compilation: a file of compile_time/, its architecture and Heddle's clauses."""

    source: str
    architecture: str
    clauses: str = ""


CUTLASS_SM80 = Build("cutlass_sm80.cu", "80")
CUTLASS_SM90 = Build("cutlass_sm90.cu", "90a")
PINNED_SM80 = Build("heddle.cu", "80", "| sm80 | tile<128, 256, 64> | stages<3> | aligned<16>")
PINNED_SM90 = Build("heddle.cu", "90a", "| sm90 | tile<128, 256, 64> | cluster<2, 1> | aligned<16>")
PAIRS = {
    "sm80": ("one pinned `sm80` kernel", PINNED_SM80, CUTLASS_SM80),
    "sm90": ("one pinned `sm90` kernel", PINNED_SM90, CUTLASS_SM90),
    "auto": ("no clauses, for sm_90a", Build("heddle.cu", "90a"), CUTLASS_SM90),
}


def cpu_seconds(build: Build, nvcc: str, cutlass: Path) -> float:
    """The CPU time of one compilation, which a busy machine disturbs less than the clock's."""
    target = f"arch=compute_{build.architecture},code=sm_{build.architecture}"
    command = [nvcc, "-O3", "-DNDEBUG", "-gencode", target, "-c", "-o", os.devnull]
    if build.source == "heddle.cu":
        clauses = build.clauses.replace(",", r"\,")  # nvcc splits an option's value at commas.
        command += ["-std=c++20", f"-I{BENCH.parent / 'include'}", f"-DCLAUSES={clauses}"]
    else:
        command += ["-std=c++17", f"-I{cutlass / 'include'}", "--expt-relaxed-constexpr"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    if subprocess.run([*command, BENCH / "compile_time" / build.source], check=False).returncode:
        sys.exit(f"compile_time.py: {build.source} {build.clauses} did not compile")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def machine(nvcc: str) -> str:
    """The compiler's release and the CPU's name."""
    version = subprocess.check_output([nvcc, "--version"], text=True)
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return ", ".join([f"nvcc {version.partition('release ')[2].partition(',')[0]}", *names[:1]])


def main() -> None:
    """Reads the command line, compiles, and reports."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cutlass", type=Path, help="the prefix that holds include/cutlass")
    parser.add_argument("--only", choices=PAIRS, nargs="+", default=list(PAIRS), help="these pairs")
    parser.add_argument("--repeats", type=int, choices=(1, 3, 5), default=1, help="for a median")
    parser.add_argument("--nvcc", default="nvcc", help="the compiler")
    parser.add_argument("--json", type=Path, help="where to write the figures, for report.py")
    args = parser.parse_args()
    if not (args.cutlass / "include/cutlass/cutlass.h").is_file():
        parser.error(f"{args.cutlass} does not hold include/cutlass/cutlass.h")
    if not shutil.which(args.nvcc):
        parser.error(f"cannot find {args.nvcc}")
    if args.json and not args.json.parent.is_dir():
        parser.error(f"the folder {args.json.parent} does not exist")

    pairs = [PAIRS[key] for key in args.only]
    seconds: dict[Build, list[float]] = {build: [] for pair in pairs for build in pair[1:]}
    for _ in range(args.repeats):  # In turn, so that a slow spell of the machine favours nobody.
        for build, times in seconds.items():
            times.append(cpu_seconds(build, args.nvcc, args.cutlass))
    rows = []
    for name, ours, theirs in pairs:
        heddle, cutlass = statistics.median(seconds[ours]), statistics.median(seconds[theirs])
        print(f"{name}: {heddle:.1f} s, {heddle / cutlass:.2f} of CUTLASS's {cutlass:.1f} s")
        rows.append({"name": name, "heddle": round(heddle, 2), "cutlass": round(cutlass, 2)})
    if args.json:
        document = {"context": {"machine": machine(args.nvcc)}, "compilations": rows}
        args.json.write_text(json.dumps(document, indent=2) + "\n")


if __name__ == "__main__":
    main()
