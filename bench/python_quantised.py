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
import re
import statistics
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import torch
from python_experts import CACHE_MULTIPLE, Outcome, objection, parser_of_rows
from python_timing import Timer, cpu_timer, graph_timer, medians
from quantised_cases import Case, Shape, Workload, workloads
from quantised_peers import Operands, Way, cublaslt
from torch import Tensor

import heddle

SHORTEST_GRAPH = 400e-6  # In seconds, so that its own launch does not count.
MOST_LOSSES = 2  # When a workload has ended so many workers, whoever did it is left out.


class Row(NamedTuple):
    title: str  # The workload's name, and any clauses.
    workload: Workload
    shape: Shape
    clauses: str
    alone: bool = False  # Whether the peer is left out.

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


def brief(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"


def gpu_is_lost(options: argparse.Namespace) -> bool:
    """Whether this process is of no more use. A fault spoils the context, and a broken capture
    leaves PyTorch's stream and generator capturing."""
    if options.cpu:
        return False
    try:
        torch.cuda.synchronize()
        torch.rand(1, device="cuda").item()
        return torch.cuda.current_stream() != torch.cuda.default_stream()
    except Exception:
        return True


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


def measure(row: Row, options: argparse.Namespace, tell: Callable[[str], None]) -> Outcome:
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


def work(rows: list[Row], options: argparse.Namespace, pipe: Connection) -> None:
    """Says when all is compiled, waits for a word, and then sends for each row Heddle's own time,
    if it gets so far, and an Outcome."""
    start = time.monotonic()
    if not options.cpu and not torch.cuda.is_available():
        sys.exit("There is no GPU.")
    failures = compile_ours(rows, options)
    device = "the CPU" if options.cpu else torch.cuda.get_device_name()
    print(f"On {device}, with PyTorch {torch.__version__}")
    print(f"Compiling or loading Heddle took {time.monotonic() - start:.1f} s", flush=True)
    pipe.send([*failures])
    pipe.recv()
    for row in rows:
        try:
            outcome = failures.get(row.title) or measure(row, options, pipe.send)
        except Exception as error:
            outcome = Outcome(f"FAILED: {brief(error)}", fatal=gpu_is_lost(options))
        pipe.send(outcome)
        if outcome.fatal:
            return


@contextlib.contextmanager
def ready_worker(
    rows: list[Row], options: argparse.Namespace, wait: Callable[[], None]
) -> Iterator[Connection]:
    """The pipe to a new worker, once all compiling is over."""
    pipe, workers_end = multiprocessing.Pipe()
    worker = multiprocessing.Process(target=work, args=(rows, options, workers_end))
    worker.start()
    workers_end.close()
    try:
        try:
            for title in pipe.recv():
                print(f"{title} does not compile.", flush=True)
        except EOFError:
            sys.exit("The worker died before its first row.")
        finally:
            wait()
        yield pipe
    finally:
        worker.kill()
        worker.join()


def next_outcome(pipe: Connection, timeout: float) -> tuple[Outcome, bool]:
    """That of the worker's next row, and whether Heddle got through it alone."""

    def receive() -> Outcome | str:
        try:
            if pipe.poll(timeout):
                answer: Outcome | str = pipe.recv()
                return answer
            return Outcome(f"FAILED: it took more than {timeout} s", fatal=True)
        except (EOFError, ConnectionError):
            return Outcome("FAILED: the worker died", fatal=True)

    alone = ""
    while isinstance(answer := receive(), str):
        alone = answer
    if alone and answer.words.startswith("FAILED"):
        answer = answer._replace(words=f"{alone} alone; with the peer, {answer.words}")
    return answer, bool(alone)


def time_rows(rows: list[Row], options: argparse.Namespace, wait: Callable[[], None]) -> int:
    """Prints each row, and each workload as soon as it ends. Gives how many rows have a ratio."""
    ratios: dict[str, list[float]] = defaultdict(list)
    our_losses: Counter[str] = Counter()
    peer_losses: Counter[str] = Counter()
    while rows:
        with ready_worker(rows, options, wait) as pipe:
            pipe.send("go")
            began = time.monotonic()
            while rows:
                start = time.monotonic()
                outcome, blameless = next_outcome(pipe, options.timeout)
                row, *rows = rows
                print(f"{row!s:42} [{time.monotonic() - start:4.1f} s] {outcome.words}", flush=True)
                if outcome.ratio is not None:
                    ratios[row.title].append(outcome.ratio)
                (peer_losses if blameless else our_losses)[row.title] += outcome.fatal
                rows = [
                    each._replace(alone=peer_losses[each.title] >= MOST_LOSSES)
                    for each in rows
                    if our_losses[each.title] < MOST_LOSSES
                ]
                if (found := ratios[row.title]) and all(each.title != row.title for each in rows):
                    mean = statistics.geometric_mean(found)
                    words = f"{mean:.3f} in geometric mean of {len(found)}"
                    print(f"{row.title}: {words}, {min(found):.3f} at worst", flush=True)
                if outcome.fatal:
                    break
            print(f"Timing took {time.monotonic() - began:.1f} s", flush=True)
    return sum(map(len, ratios.values()))


def main() -> None:
    parser = parser_of_rows(__doc__)
    parser.set_defaults(draws=3, explain=1, timeout=20)
    add = parser.add_argument
    layouts = ["row_major", "col_major"]
    add("--scales", choices=layouts, default=layouts[0], help="of narrow weights, as k/128 x n")
    add("--warming", type=float, default=150, help="the most seconds for peers to compile ahead")
    add("--warm", action="store_true", help="only compile, and time nothing")
    options = parser.parse_args()
    rows = rows_of(options)
    if not rows:
        parser.error("no row matches the filter")

    print(f"Importing took {time.process_time():.1f} s of processor time", flush=True)
    multiprocessing.set_start_method(start_method(options))
    wait = start_compiling_peers(rows, options)
    if options.warm:
        with ready_worker(rows, options, wait):
            return
    missing = len(rows) - time_rows(rows, options, wait)
    sys.exit(f"{missing} of {len(rows)} rows have no ratio." if missing else 0)


if __name__ == "__main__":
    main()
