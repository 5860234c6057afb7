"""Measures rows in a worker process. If one faults or hangs, a new worker goes on with the next."""

import argparse
import contextlib
import dataclasses
import multiprocessing
import statistics
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import torch
from python_rows import Row

import heddle

MOST_LOSSES = 2  # When a workload has ended so many workers, whoever did it is left out.

Rows = list[Row[Any, Any]]
Tell = Callable[[str], None]


class Outcome(NamedTuple):
    words: str
    ratio: float | None = None  # None if the row failed.
    fatal: bool = False  # Whether the worker has ended.


class Benchmark(NamedTuple):
    """What a worker does."""

    # Compiles the rows' descriptions, and gives the errors by title.
    compile: Callable[[Rows, argparse.Namespace], dict[str, heddle.CompileError]]
    # If it tells Heddle's own time before it calls the peer, a later fault counts as the peer's.
    measure: Callable[[Row[Any, Any], argparse.Namespace, Tell], Outcome]
    options: argparse.Namespace
    # Called outside the worker, while that compiles. No row is timed until it returns.
    wait: Callable[[], None] | None = None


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


def work(rows: Rows, benchmark: Benchmark, pipe: Connection) -> None:
    """Says when all is compiled, waits for a word, and then sends for each row Heddle's own time,
    if that is told, and an Outcome."""
    start, options = time.monotonic(), benchmark.options
    if not options.cpu and not torch.cuda.is_available():
        sys.exit("There is no GPU.")
    uncompiled: dict[str, Outcome] = {}

    def give_up(title: str, error: heddle.CompileError) -> Outcome:
        print(f"{title} does not compile.\n{error.log[:2000]}", file=sys.stderr, flush=True)
        return uncompiled.setdefault(title, Outcome(f"FAILED: {error}"))

    for failure in benchmark.compile(rows, options).items():
        give_up(*failure)
    device = "the CPU" if options.cpu else torch.cuda.get_device_name()
    print(f"On {device}, with PyTorch {torch.__version__}")
    print(f"Compiling or loading took {time.monotonic() - start:.1f} s", flush=True)
    pipe.send("ready")
    pipe.recv()
    for row in rows:
        try:
            outcome = uncompiled.get(row.title) or benchmark.measure(row, options, pipe.send)
        except heddle.CompileError as error:
            outcome = give_up(row.title, error)
        except Exception as error:
            outcome = Outcome(f"FAILED: {brief(error)}", fatal=gpu_is_lost(options))
        pipe.send(outcome)
        if outcome.fatal:
            return


@contextlib.contextmanager
def ready_worker(rows: Rows, benchmark: Benchmark) -> Iterator[Connection]:
    """The pipe to a new worker, once all compiling is over."""
    pipe, workers_end = multiprocessing.Pipe()
    arguments = rows, benchmark._replace(wait=None), workers_end  # A closure cannot be pickled.
    worker = multiprocessing.Process(target=work, args=arguments)
    worker.start()
    workers_end.close()
    try:
        try:
            pipe.recv()
        except EOFError:
            sys.exit("The worker died before its first row.")
        finally:
            if benchmark.wait:
                benchmark.wait()
        yield pipe
        worker.join(1)  # One that has done its rows ends by itself, and cleans up.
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


def time_rows(rows: Rows, benchmark: Benchmark) -> None:
    """Prints each row, and each workload as soon as it ends. It ends the program with an error if
    a row has no ratio."""
    ratios: dict[str, list[float]] = defaultdict(list)
    our_losses: Counter[str] = Counter()
    peer_losses: Counter[str] = Counter()
    count = len(rows)
    while rows:
        with ready_worker(rows, benchmark) as pipe:
            pipe.send("go")
            began = time.monotonic()
            while rows:
                start = time.monotonic()
                outcome, blameless = next_outcome(pipe, benchmark.options.timeout)
                row, *rows = rows
                print(f"{row!s:42} [{time.monotonic() - start:4.1f} s] {outcome.words}", flush=True)
                if outcome.ratio is not None:
                    ratios[row.title].append(outcome.ratio)
                (peer_losses if blameless else our_losses)[row.title] += outcome.fatal
                rows = [
                    dataclasses.replace(each, alone=peer_losses[each.title] >= MOST_LOSSES)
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
    if missing := count - sum(map(len, ratios.values())):
        sys.exit(f"{missing} of {count} rows have no ratio.")
