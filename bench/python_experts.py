#!/usr/bin/env python3
"""Times grouped products and a layer of experts in bf16, each in turn with its peer.

A row is a workload on a shape. Its ratio is the peer's time over Heddle's, so above 1 is a win.
The rows run in a worker process. If one faults or hangs, a new worker goes on with the next.
"""

import argparse
import contextlib
import functools
import math
import multiprocessing
import re
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import NamedTuple

import torch
from expert_cases import TINY, Case, Shape, Workload, workloads
from python_timing import cpu_timer, graph_timer, medians
from torch import Tensor

import heddle

CACHE_MULTIPLE = 3  # L2 does not evict in strict order of age.


class Row(NamedTuple):
    title: str  # The workload's name, and any clauses.
    workload: Workload
    shape: Shape
    clauses: str

    def __str__(self) -> str:
        return f"{self.title}:{self.shape}"


class Outcome(NamedTuple):
    words: str
    ratio: float | None = None  # None if the row failed.
    fatal: bool = False  # Whether the worker has ended.


def rows_of(options: argparse.Namespace) -> list[Row]:
    rows = [
        Row(f"{name} | {clauses}" if clauses else name, workload, shape, clauses)
        for name, workload in workloads(options.seed, options.draws).items()
        for clauses in ([""] if workload.is_layer else options.clauses or [""])
        for shape in ([TINY] if options.cpu else workload.shapes)
    ]
    return [row for row in rows if re.search(options.filter, str(row))]


def make(row: Row, shape: Shape, options: argparse.Namespace) -> Case:
    with torch.device("cpu" if options.cpu else "cuda"):
        return row.workload.make(shape, row.clauses)


def compile_all(rows: list[Row], options: argparse.Namespace) -> None:
    """Compiles the descriptions in parallel, and meanwhile the peers. A row that cannot be
    compiled is left to fail in its turn."""
    with contextlib.suppress(heddle.CompileError), heddle.precompile():
        for row in {row.title: row for row in rows}.values():
            with contextlib.suppress(Exception):
                case = make(row, TINY, options)
                case.ours()
                if not row.workload.peer.startswith("torch"):
                    case.peer()
        for row in rows:
            if row.workload.is_layer:
                with contextlib.suppress(Exception):
                    make(row, row.shape, options).peer()


def objection(found: Tensor, exact: Tensor) -> str:
    """Why a result is wrong, or nothing. One wrong row would hide in the norm alone."""
    errors, size = (found - exact).abs_(), exact.norm()
    overall = (errors.norm() / size).item()
    worst = errors.div_(exact.abs().add_(size / math.sqrt(exact.numel()))).max().item()
    right = overall < 0.01 and worst < 0.1
    return "" if right else f"wrong by {overall:.1e} in norm, and by {worst:.1e} at worst"


def measure(row: Row, options: argparse.Namespace) -> Outcome:
    torch.manual_seed(options.seed)
    case = make(row, row.shape, options)
    plan = "".join(f"\n    {line}" for line in case.explain().splitlines()[: options.explain])
    exact = case.exact()
    if complaint := objection(case.ours(), exact):
        return Outcome(f"FAILED: {complaint}{plan}")
    complaint = objection(case.peer(), case.peer_exact() if case.peer_exact else exact)
    del exact

    cache = 0 if options.cpu else torch.cuda.get_device_properties().L2_cache_size
    others = range(CACHE_MULTIPLE * cache // case.input_bytes)
    copies = [case, *(make(row, row.shape, options) for _ in others)]

    def in_turn(steps: list[Callable[[], Tensor]]) -> list[Tensor]:
        return [step() for step in steps]  # The outputs are kept, so that they rotate too.

    timer = cpu_timer if options.cpu else graph_timer
    contenders = [each.ours for each in copies], [each.peer for each in copies]
    timers = [timer(functools.partial(in_turn, steps)) for steps in contenders]
    ours, peer = (time / len(copies) for time in medians(timers))
    return Outcome(
        f"{ours:7.1f} µs, {case.operations / ours / 1e6:3.0f} Tops; "
        f"{row.workload.peer} {peer:.1f} µs{f' ({complaint})' if complaint else ''}; "
        f"ratio {peer / ours:.3f}{plan}",
        peer / ours,
    )


def work(rows: list[Row], options: argparse.Namespace, pipe: Connection) -> None:
    """Sends the device's name when all is compiled, and then an Outcome for each row."""
    compile_all(rows, options)
    pipe.send("the CPU" if options.cpu else torch.cuda.get_device_name())
    uncompiled: dict[str, Outcome] = {}
    for row in rows:
        try:
            pipe.send(uncompiled.get(row.title) or measure(row, options))
        except heddle.CompileError as error:
            print(error.log[:2000], file=sys.stderr)
            pipe.send(uncompiled.setdefault(row.title, Outcome(f"FAILED: {error}")))
        except Exception as error:  # The CUDA context may be lost, so this worker ends.
            words = " ".join(str(error).split())[:400]
            pipe.send(Outcome(f"FAILED: {type(error).__name__}: {words}", fatal=True))
            return


def outcomes(rows: list[Row], options: argparse.Namespace) -> Iterator[Outcome]:
    """Those of the first rows, for as long as one worker lasts. There is at least one."""
    context = multiprocessing.get_context("spawn")
    pipe, workers_end = context.Pipe(duplex=False)
    worker = context.Process(target=work, args=(rows, options, workers_end))
    worker.start()
    workers_end.close()
    try:
        device = pipe.recv()
    except EOFError:
        sys.exit("The worker died before its first row.")
    print(f"On {device}, with PyTorch {torch.__version__}", flush=True)
    try:
        for _ in rows:
            if not pipe.poll(options.timeout):
                yield Outcome(f"FAILED: it took more than {options.timeout} s")
                return
            answer = pipe.recv()
            yield answer
            if answer.fatal:
                break
        worker.join(options.timeout)
    except EOFError:
        yield Outcome("FAILED: the worker died")
    finally:
        worker.kill()
        worker.join()


def parser_of_rows(description: str | None) -> argparse.ArgumentParser:
    """The flags of a benchmark whose rows are workloads on shapes."""
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--filter", default="", help="run the rows whose names match this regular expression")
    add("--clauses", action="append", help="add these; if repeated, each has its rows ('' is none)")
    add("--seed", type=int, default=1, help="picks the drawn shapes, the groups and the data")
    add("--draws", type=int, default=4, help="how many shapes to draw")
    add("--explain", type=int, default=2, metavar="LINES", help="how much of each plan to print")
    add("--timeout", type=float, default=30, help="give a row up after so many seconds")
    add("--cpu", action="store_true", help="try each workload on `host`, with one tiny shape")
    return parser


def main() -> None:
    parser = parser_of_rows(__doc__)
    options = parser.parse_args()
    rows = rows_of(options)
    if not rows:
        parser.error("no row matches the filter")
    if not options.cpu and not torch.cuda.is_available():
        sys.exit("There is no GPU.")

    ratios: dict[str, list[float]] = defaultdict(list)
    failures = 0
    while rows:
        for outcome in outcomes(rows.copy(), options):
            row = rows.pop(0)
            print(f"{row!s:38} {outcome.words}", flush=True)
            if outcome.ratio is None:
                failures += 1
            else:
                ratios[row.title].append(outcome.ratio)
    for title, each in ratios.items():
        mean = statistics.geometric_mean(each)
        print(f"{title}: {mean:.3f} in geometric mean of {len(each)}, {min(each):.3f} at worst")
    sys.exit(f"{failures} failed." if failures else 0)


if __name__ == "__main__":
    main()
