"""What the benchmarks of groups and of quantised products share: rows, flags and the check."""

import argparse
import dataclasses
import math
import re
from collections.abc import Iterable
from typing import Generic, TypeVar

from torch import Tensor

CACHE_MULTIPLE = 3  # L2 does not evict in strict order of age.

W = TypeVar("W")
S = TypeVar("S")


@dataclasses.dataclass(frozen=True)
class Row(Generic[W, S]):
    """A workload on a shape, with some more clauses."""

    name: str  # The workload's.
    workload: W
    shape: S
    clauses: str
    alone: bool = False  # Whether the peer is left out.

    @property
    def title(self) -> str:
        """What the rows of one geometric mean have in common."""
        return f"{self.name} | {self.clauses}" if self.clauses else self.name

    def __str__(self) -> str:
        return f"{self.title}:{self.shape}"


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


def filtered(
    rows: Iterable[Row[W, S]], pattern: str, parser: argparse.ArgumentParser
) -> list[Row[W, S]]:
    """Those whose names match. It ends the program if there are none."""
    try:
        matches = re.compile(pattern).search
    except re.error as error:
        parser.error(f"the filter is not a regular expression: {error}")
    return [row for row in rows if matches(str(row))] or parser.error("no row matches the filter")


def objection(found: Tensor, exact: Tensor) -> str:
    """Why a result is wrong, or nothing. One wrong row would hide in the norm alone."""
    errors, size = (found - exact).abs_(), exact.norm()
    overall = (errors.norm() / size).item()
    worst = errors.div_(exact.abs().add_(size / math.sqrt(exact.numel()))).max().item()
    right = overall < 0.01 and worst < 0.1
    return "" if right else f"wrong by {overall:.1e} in norm, and by {worst:.1e} at worst"
