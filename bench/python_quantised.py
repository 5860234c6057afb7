#!/usr/bin/env python3
"""Times block-scaled fp8, and 4- and 8-bit weights, each in turn with its peer.

A row is a workload on a shape. Its ratio is the peer's best time over Heddle's, so above 1 is a
win. The rows run in a worker process. If one faults or hangs, a new worker goes on with the next.

All is compiled first, in parallel, into caches on disk. That needs the GPU, but not an idle one:
--warm does only that, and a later run with --warming=0 and the same rows goes straight to timing.
"""

import argparse
import contextlib
import functools
import itertools
import math
import multiprocessing
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import python_rows
import torch
from python_rows import CACHE_MULTIPLE, filtered, objection, parser_of_rows
from python_timing import Timer, cpu_timer, graph_timer, medians
from python_worker import Benchmark, Outcome, Tell, brief, gpu_is_lost, ready_worker, time_rows
from quantised_cases import Case, Shape, Workload, workloads
from quantised_peers import Operands, Way, cublaslt
from torch import Tensor

import heddle

SHORTEST_GRAPH = 400e-6  # In seconds, so that its own launch does not count.

Row = python_rows.Row[Workload, Shape]


def tiny(shape: Shape) -> Shape:
    return Shape(40, 256, 384, shape.groups and 4)


def rows_of(options: argparse.Namespace) -> list[Row]:
    return [
        python_rows.Row(name, workload, shape, clauses)
        for name, workload in workloads(options.seed, options.draws).items()
        for clauses in options.clauses or [""]
        for shape in (map(tiny, workload.shapes[:1]) if options.cpu else workload.shapes)
    ]


def make(row: Row, shape: Shape, options: argparse.Namespace) -> tuple[heddle.Description, Case]:
    torch.manual_seed(options.seed)
    case = row.workload.make(shape, "cpu" if options.cpu else "cuda")
    if options.scales == "col_major" and "s" in case.rotated:
        case.rotated["s"] = case.rotated["s"].T.contiguous().T
    clauses = " | ".join(filter(None, [row.workload.clauses, row.clauses]))
    return heddle.gemm(case.text, clauses, **case.declared), case


def compile_ours(rows: list[Row], options: argparse.Namespace) -> dict[str, heddle.CompileError]:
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
            failures[title] = error
    return failures


def start_method(options: argparse.Namespace) -> str:
    """Forking spares each process the import of PyTorch, but a fork can use CUDA only if its parent
    has never touched it. So this process imports no peer, and does not ask if there is a GPU."""

    def probe() -> None:
        try:
            torch.cuda.init()
        except Exception:
            sys.exit(1)

    if options.cpu:
        return "fork"
    process = multiprocessing.get_context("fork").Process(target=probe)
    process.start()
    process.join()
    return "spawn" if process.exitcode else "fork"


def compile_peer(row: Row, options: argparse.Namespace) -> None:
    """Calls each way once, on the row's own data, since the sizes of groups may pick the kernel."""
    case = make(row, row.shape, options)[1]
    for way in row.workload.peer([case.shared | case.rotated], case.weights).values():
        way.steps[0]().sum().item()


def compile_peers(queue: list[Row], options: argparse.Namespace, done: Any) -> None:
    """Takes the rows that are 0 in the shared array, marks them -1, and notes when each is done."""
    for index, row in enumerate(queue):
        with done.get_lock():
            if done[index]:
                continue
            done[index] = -1
        try:
            compile_peer(row, options)
            done[index] = time.monotonic()
            torch.cuda.empty_cache()
        except Exception as error:
            print(f"{row}: its peer failed to warm up: {brief(error)}", flush=True)
            if gpu_is_lost(options):
                return


def start_compiling_peers(rows: list[Row], options: argparse.Namespace) -> Callable[[], None]:
    """Lets processes take the rows one by one, and gives a function that waits for them."""
    by_peer = defaultdict(list)
    for row in rows:
        if row.workload.peer is not cublaslt and options.warming:
            by_peer[row.workload.peer].append(row)
    # The peers alternate, since Humming's rows all wait for the same few kernels at first.
    queue = [row for turn in itertools.zip_longest(*by_peer.values()) for row in turn if row]
    done = multiprocessing.Array("d", len(queue))
    count = min(len(queue), math.ceil(0.75 * len(os.sched_getaffinity(0))))
    processes = [
        multiprocessing.Process(target=compile_peers, args=(queue, options, done))
        for _ in range(count)
    ]
    start = time.monotonic()
    for process in processes:
        process.start()

    @functools.cache
    def wait() -> None:
        for process in processes:
            process.join(max(0, start + options.warming - time.monotonic()))
            process.kill()
            process.join()
        if queue:
            times = done.get_obj()  # A process may have been killed with the lock.
            cold = [str(row) for row, when in zip(queue, times, strict=True) if when <= 0]
            seconds = max(start, *times) - start
            words = f"Compiling {len(queue) - len(cold)} rows' peers took {seconds:.1f} s"
            print(words + (f". Not done: {', '.join(cold)}" if cold else ""), flush=True)

    return wait


def peer_ways(row: Row, case: Case, copies: list[Operands], exact: Tensor) -> dict[str, Way | str]:
    """The peer's ways that are right, and why each other one is not."""
    if row.alone:
        return {"the peer": "it has ended too many workers"}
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


def measure(row: Row, options: argparse.Namespace, tell: Tell) -> Outcome:
    """It tells Heddle's own time before it calls the peer, which may end the process."""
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
    operations = 2 * math.prod(row.shape[:3])
    least = max(operations / 1e15, size / 3e12)  # Roughly a call's seconds.
    turns = 1 if options.cpu else math.ceil(SHORTEST_GRAPH / (least * len(copies)))

    def timer(way: Way) -> Timer:
        # The outputs are kept, so that they rotate too.
        timed = cpu_timer if options.cpu else graph_timer
        return timed(lambda: [step() for step in turns * way.steps])

    def speed(ours: float) -> str:
        return f"{ours:7.1f} µs, {operations / ours / 1e6:4.0f} Tops, {size / ours / 1e6:.2f} TB/s"

    calls = turns * len(copies)
    steps = Way([functools.partial(description, **each) for each in copies])
    timers = {"Heddle": timer(steps)}
    tell(speed(medians([timers["Heddle"]])[0] / calls))

    ways = peer_ways(row, case, copies, exact)  # They hold the memory that the graphs read.
    failures = {name: way for name, way in ways.items() if isinstance(way, str)}
    for name, way in ways.items():
        try:
            if isinstance(way, Way):
                timers[name] = timer(way)
        except Exception as error:
            failures[name] = brief(error)
    complaints = "".join(f"\n    {name} failed: {why}" for name, why in failures.items())
    if failures and gpu_is_lost(options):
        return Outcome(f"FAILED: the GPU was lost{notes}{complaints}", fatal=True)

    ours, *others = (each / calls for each in medians([*timers.values()]))
    words = [speed(ours)]
    words += [f"{name} {each:.1f} µs" for name, each in zip([*timers][1:], others, strict=True)]
    ratio = min(others) / ours if others else None
    words.append(f"ratio {ratio:.3f}" if ratio else "no peer")
    return Outcome("; ".join(words) + notes + complaints, ratio)


def main() -> None:
    parser = parser_of_rows(__doc__)
    parser.set_defaults(draws=3, explain=1, timeout=20)
    add = parser.add_argument
    layouts = ["row_major", "col_major"]
    add("--scales", choices=layouts, default=layouts[0], help="of narrow weights, as k/128 x n")
    add("--warming", type=float, default=150, help="the most seconds for peers to compile ahead")
    add("--warm", action="store_true", help="only compile, and time nothing")
    options = parser.parse_args()
    rows = filtered(rows_of(options), options.filter, parser)

    print(f"Importing took {time.process_time():.1f} s of processor time", flush=True)
    multiprocessing.set_start_method(start_method(options))
    benchmark = Benchmark(compile_ours, measure, options, start_compiling_peers(rows, options))
    if options.warm:
        with ready_worker(rows, benchmark):
            return
    time_rows(rows, benchmark)


if __name__ == "__main__":
    main()
