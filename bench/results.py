"""Reads the JSON that heddle_bench and compile_time.py write."""

import json
import statistics
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

DRAWN = ("forward", "dx", "dw", "thin", "small-batches", "general", "vocabulary", "clusters")


@dataclass(frozen=True)
class Row:
    """One case beside one of its peers, or alone if it has none."""

    kernel: str
    workload: str
    shape: str
    peer: str
    figures: dict[str, float]
    seed: str  # Empty unless the shape was drawn.

    @property
    def family(self) -> str:
        """The first part of the kernel's name."""
        return self.kernel.partition("/")[0]

    @property
    def ratio(self) -> float | None:
        """The peer's time divided by Heddle's: above 1 is a win."""
        return self.figures.get(f"ratio:{self.peer}")


@dataclass
class Results:
    """What some files hold. A case that is in several counts as it is in the last."""

    cases: dict[str, list[Row]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    runs: list[tuple[str, str]] = field(default_factory=list)
    compilations: list[tuple[str, float, float]] = field(default_factory=list)
    compiler: str = ""

    @property
    def rows(self) -> list[Row]:
        """Every case's rows, in the order in which they were first measured."""
        return [row for rows in self.cases.values() for row in rows]

    def read(self, path: Path) -> None:
        """Adds a file. Raises ValueError, naming it, if it is not one of ours."""
        try:
            self._add(json.loads(path.read_bytes()))
        except OSError as error:
            raise ValueError(f"{path}: {error.strerror}") from error
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"{path} is not the JSON of a finished benchmark: {cause}") from error

    def _add(self, document: dict[str, Any]) -> None:
        context = document["context"]
        if "compilations" in document:
            self.compiler = context["machine"]
            self.compilations = [
                (row["name"], float(row["heddle"]), float(row["cutlass"]))
                for row in document["compilations"]
            ]
            return
        if (context["machine"], context["flags"]) not in self.runs:
            self.runs.append((context["machine"], context["flags"]))
        repetitions: dict[str, list[dict[str, Any]]] = {}
        for run in document["benchmarks"]:
            if run["run_type"] == "iteration":
                repetitions.setdefault(run["name"].partition("/iterations:")[0], []).append(run)
        for name, runs in repetitions.items():
            self._add_case(name, runs, context.get("seed", ""))

    def _add_case(self, name: str, runs: list[dict[str, Any]], seed: str) -> None:
        self.cases[name] = []
        self.failures.pop(name, None)
        for run in runs:
            remarks = run.get("error_message") or run.get("label", "")
            if run.get("error_occurred") or " failed: " in remarks:
                self.failures[name] = remarks.partition("\n")[0]
        if any(run.get("error_occurred") for run in runs):
            return
        median = statistics.median_low(run["us"] for run in runs)
        run = next(run for run in runs if run["us"] == median)
        figures = {key: value for key, value in run.items() if isinstance(value, int | float)}
        kernel, *middle, shape = name.split(":")
        workload = "".join(middle)
        peers = [key.removeprefix("ratio:") for key in figures if key.startswith("ratio:")]
        self.cases[name] = [
            Row(kernel, workload, shape, peer, figures, seed if workload in DRAWN else "")
            for peer in peers or [""]
        ]
