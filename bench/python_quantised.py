#!/usr/bin/env python3
"""Times block-scaled fp8, and 4- and 8-bit weights, each in turn with its peer.

A row is a workload on a shape. Its ratio is the peer's best time over Heddle's, so above 1 is a
win. The rows run in a worker process. If one faults or hangs, a new worker goes on with the next.
"""

import argparse
import contextlib
import functools
import math
import multiprocessing
import os
import re
import statistics
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import NamedTuple

import torch
from python_experts import CACHE_MULTIPLE, Outcome, objection
from python_timing import Timer, cpu_timer, graph_timer, medians
from quantised_cases import Case, Shape, Workload, workloads
from quantised_peers import Operands, Way, cublaslt
from torch import Tensor

import heddle

SHORTEST_GRAPH = 400e-6  # In seconds, so that its own launch does not count.
MOST_LOSSES = 2  # When a workload has ended so many workers, its other rows are given up.


class Row(NamedTuple):
    title: str  # The workload's name, and any clauses.
    workload: Workload
    shape: Shape
    clauses: str

    def __str__(self) -> str:
        return f"{self.title}:{self.shape}"


def tiny(shape: Shape) -> Shape:
    return Shape(40, 256, 384, shape.groups and 4)


def rows_of(options: argparse.Namespace) -> list[Row]:
    rows = [
        Row(f"{name} | {clauses}" if clauses else name, workload, shape, clauses)
        for name, workload in workloads(options.seed, options.draws).items()
        for clauses in options.clauses or [""]
        for shape in (map(tiny, workload.shapes[:1]) if options.cpu else workload.shapes)
    ]
    return [row for row in rows if re.search(options.filter, str(row))]


def make(row: Row, shape: Shape, options: argparse.Namespace) -> tuple[heddle.Description, Case]:
    torch.manual_seed(options.seed)
    case = row.workload.make(shape, "cpu" if options.cpu else "cuda")
    if options.scales == "col_major" and "s" in case.rotated:
        case.rotated["s"] = case.rotated["s"].T.contiguous().T
    clauses = " | ".join(filter(None, [row.workload.clauses, row.clauses]))
    return heddle.gemm(case.text, clauses, **case.declared), case


def compile_ours(rows: list[Row], options: argparse.Namespace) -> dict[str, Outcome]:
    """Compiles the descriptions in parallel, and gives the failures by title."""
    failures = {}
    cases = {row.title: make(row, tiny(row.shape), options) for row in rows}
    with contextlib.suppress(heddle.CompileError), heddle.precompile():
        for description, case in cases.values():
            description(**case.shared, **case.rotated)
    for title, (description, case) in cases.items():
        try:
            description.explain(**case.shared, **case.rotated)
        except heddle.CompileError as error:
            print(error.log[:2000], file=sys.stderr)
            failures[title] = Outcome(f"FAILED: {error}")
    return failures


def compile_peers(rows: list[Row], options: argparse.Namespace) -> None:
    """Fills the peers' caches on disk. One that fails is left to do so again in its turn."""
    for row in rows:
        with contextlib.suppress(Exception):
            case = make(row, row.shape, options)[1]
            for way in row.workload.peer([case.shared | case.rotated], case.weights).values():
                way.steps[0]()


def start_compiling_peers(rows: list[Row], options: argparse.Namespace) -> Callable[[], None]:
    """Shares the layers among processes, and gives a function that waits for them."""
    layers = defaultdict(list)
    for row in rows:
        if row.workload.peer is not cublaslt and not options.cpu:
            layers[row.workload.peer, row.shape.n, row.shape.k].append(row)
    shares: list[list[Row]] = [[] for _ in range(math.ceil(0.75 * len(os.sched_getaffinity(0))))]
    for layer in sorted(layers.values(), key=len, reverse=True):
        min(shares, key=len).extend(layer)
    start = functools.partial(multiprocessing.get_context("spawn").Process, target=compile_peers)
    processes = [start(args=(share, options)) for share in shares if share]
    for process in processes:
        process.start()
    deadline = time.monotonic() + options.warming

    def wait() -> None:
        for process in processes:
            process.join(max(0, deadline - time.monotonic()))
            process.kill()
            process.join()

    return wait


def brief(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"


def peer_ways(row: Row, case: Case, copies: list[Operands], exact: Tensor) -> dict[str, Way | str]:
    """The peer's ways that are right, and why each other one is not."""
    try:
        ways = row.workload.peer(copies, case.weights)
    except Exception as error:
        return {"the peer": brief(error)}

    def checked(way: Way) -> Way | str:
        try:
            found = [step() for step in way.steps][-1][way.rows]
            distance = ((found - exact).norm() / exact.norm()).item()
        except Exception as error:
            return brief(error)
        return way if distance < way.tolerance else f"wrong by {distance:.1e} in norm"

    return {name: checked(way) for name, way in ways.items()}


def measure(row: Row, options: argparse.Namespace) -> Outcome:
    description, case = make(row, row.shape, options)
    operands = case.shared | case.rotated
    lines = description.explain(**operands).splitlines()[: options.explain]
    notes = "".join(f"\n    {line}" for line in lines)
    exact = case.exact()
    if complaint := objection(description(**operands), exact):
        return Outcome(f"FAILED: {complaint}{notes}")

    size = sum(each.nbytes for each in case.rotated.values())
    cache = 0 if options.cpu else torch.cuda.get_device_properties().L2_cache_size
    copies = [
        case.shared | {name: each.clone() for name, each in case.rotated.items()}
        for _ in range(1 + CACHE_MULTIPLE * cache // size)
    ]
    ways = {"Heddle": Way([functools.partial(description, **each) for each in copies])}
    for name, way in peer_ways(row, case, copies, exact).items():
        if isinstance(way, Way):
            ways[name] = way
        else:
            notes += f"\n    {name} failed: {way}"

    operations = 2 * math.prod(row.shape[:3])
    least = max(operations / 1e15, size / 3e12)  # Roughly a call's seconds.
    turns = 1 if options.cpu else math.ceil(SHORTEST_GRAPH / (least * len(copies)))

    def timer(way: Way) -> Timer:
        # The outputs are kept, so that they rotate too.
        timed = cpu_timer if options.cpu else graph_timer
        return timed(lambda: [step() for step in turns * way.steps])

    ours, *others = (each / (turns * len(copies)) for each in medians([*map(timer, ways.values())]))
    words = [f"{ours:7.1f} µs, {operations / ours / 1e6:4.0f} Tops, {size / ours / 1e6:.2f} TB/s"]
    words += [f"{name} {each:.1f} µs" for name, each in zip([*ways][1:], others, strict=True)]
    ratio = min(others) / ours if others else None
    words.append(f"ratio {ratio:.3f}" if ratio else "no peer")
    return Outcome("; ".join(words) + notes, ratio)


def work(rows: list[Row], options: argparse.Namespace, pipe: Connection) -> None:
    """Sends the device's name when all is compiled, waits for a word, and then sends an Outcome for
    each row."""
    failures = compile_ours(rows, options)
    pipe.send("the CPU" if options.cpu else torch.cuda.get_device_name())
    pipe.recv()
    for row in rows:
        try:
            pipe.send(failures.get(row.title) or measure(row, options))
        except Exception as error:  # The CUDA context may be lost, so this worker ends.
            pipe.send(Outcome(f"FAILED: {brief(error)}", fatal=True))
            return


def outcomes(
    rows: list[Row], options: argparse.Namespace, wait: Callable[[], None]
) -> Iterator[Outcome]:
    """Those of the first rows, for as long as one worker lasts. There is at least one."""
    context = multiprocessing.get_context("spawn")
    pipe, workers_end = context.Pipe()
    worker = context.Process(target=work, args=(rows, options, workers_end))
    worker.start()
    workers_end.close()
    try:
        device = pipe.recv()
    except EOFError:
        sys.exit("The worker died before its first row.")
    finally:
        wait()
    print(f"On {device}, with PyTorch {torch.__version__}", flush=True)
    try:
        pipe.send("go")
        for _ in rows:
            if not pipe.poll(options.timeout):
                yield Outcome(f"FAILED: it took more than {options.timeout} s", fatal=True)
                return
            answer = pipe.recv()
            yield answer
            if answer.fatal:
                return
    except (EOFError, ConnectionError):
        yield Outcome("FAILED: the worker died", fatal=True)
    finally:
        worker.kill()
        worker.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--filter", default="", help="run the rows whose names match this regular expression")
    add("--clauses", action="append", help="add these; if repeated, each has its rows ('' is none)")
    add("--seed", type=int, default=1, help="picks the drawn shapes, the groups and the data")
    add("--draws", type=int, default=3, help="how many shapes to draw")
    layouts = ["row_major", "col_major"]
    add("--scales", choices=layouts, default=layouts[0], help="of narrow weights, as k/128 x n")
    add("--explain", type=int, default=1, metavar="LINES", help="how much of each plan to print")
    add("--timeout", type=float, default=20, help="give a row up after so many seconds")
    add("--warming", type=float, default=60, help="the most seconds for peers to compile ahead")
    add("--cpu", action="store_true", help="try each workload on `host`, with one tiny shape")
    options = parser.parse_args()
    rows = rows_of(options)
    if not rows:
        parser.error("no row matches the filter")
    if not options.cpu and not torch.cuda.is_available():
        sys.exit("There is no GPU.")

    wait = start_compiling_peers(rows, options)
    ratios: dict[str, list[float]] = defaultdict(list)
    losses: Counter[str] = Counter()
    total = len(rows)
    while rows := [row for row in rows if losses[row.title] < MOST_LOSSES]:
        for outcome in outcomes(rows.copy(), options, wait):
            row = rows.pop(0)
            print(f"{row!s:42} {outcome.words}", flush=True)
            losses[row.title] += outcome.fatal
            if outcome.ratio is not None:
                ratios[row.title].append(outcome.ratio)
    for title, each in ratios.items():
        mean = statistics.geometric_mean(each)
        print(f"{title}: {mean:.3f} in geometric mean of {len(each)}, {min(each):.3f} at worst")
    missing = total - sum(map(len, ratios.values()))
    sys.exit(f"{missing} of {total} rows have no ratio." if missing else 0)


if __name__ == "__main__":
    main()
