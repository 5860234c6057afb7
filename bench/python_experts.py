#!/usr/bin/env python3
"""Times grouped products and a layer of experts in bf16, each in turn with its peer.

A row is a workload on a shape. Its ratio is the peer's time over Heddle's, so above 1 is a win.
The rows run in a worker process. If one faults or hangs, a new worker goes on with the next.
"""

import argparse
import contextlib
import functools
import multiprocessing
from collections.abc import Callable

import python_rows
import torch
from expert_cases import TINY, Case, Shape, Workload, workloads
from python_rows import CACHE_MULTIPLE, filtered, objection, parser_of_rows
from python_timing import cpu_timer, graph_timer, medians
from python_worker import Benchmark, Outcome, Tell, time_rows
from torch import Tensor

import heddle

Row = python_rows.Row[Workload, Shape]


def rows_of(options: argparse.Namespace) -> list[Row]:
    return [
        python_rows.Row(name, workload, shape, clauses)
        for name, workload in workloads(options.seed, options.draws).items()
        for clauses in ([""] if workload.is_layer else options.clauses or [""])
        for shape in ([TINY] if options.cpu else workload.shapes)
    ]


def make(row: Row, shape: Shape, options: argparse.Namespace) -> Case:
    with torch.device("cpu" if options.cpu else "cuda"):
        return row.workload.make(shape, row.clauses)


def compile_all(rows: list[Row], options: argparse.Namespace) -> dict[str, heddle.CompileError]:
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
    return {}


def measure(row: Row, options: argparse.Namespace, _tell: Tell) -> Outcome:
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


def main() -> None:
    parser = parser_of_rows(__doc__)
    options = parser.parse_args()
    rows = filtered(rows_of(options), options.filter, parser)
    multiprocessing.set_start_method("spawn")
    time_rows(rows, Benchmark(compile_all, measure, options))


if __name__ == "__main__":
    main()
