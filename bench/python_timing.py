"""Times functions of PyTorch tensors in turn, as replays of CUDA graphs."""

import statistics
import time
from collections.abc import Callable, Sequence

import torch

ROUNDS, REPLAYS = 9, 3

Timer = Callable[[], float]  # Gives the microseconds of one more round.


def graph_timer(step: Callable[[], object]) -> Timer:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()

    def microseconds() -> float:
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        graph.replay()  # so that the timed ones are queued while the GPU is busy
        start.record()
        for _ in range(REPLAYS):
            graph.replay()
        stop.record()
        stop.synchronize()
        return float(start.elapsed_time(stop)) * 1000 / REPLAYS

    return microseconds


def cpu_timer(step: Callable[[], object]) -> Timer:
    def microseconds() -> float:
        start = time.perf_counter()
        step()
        return (time.perf_counter() - start) * 1e6

    return microseconds


def medians(timers: Sequence[Timer]) -> list[float]:
    """Each one's median. The order alternates, since a GPU's clock follows its recent load."""
    times: dict[Timer, list[float]] = {timer: [] for timer in timers}
    for number in range(ROUNDS):
        for timer in timers[:: -1 if number % 2 else 1]:
            times[timer].append(timer())
    return [statistics.median(each) for each in times.values()]
