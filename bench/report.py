#!/usr/bin/env python3
"""Turns the JSON of heddle_bench and compile_time.py into the performance page and its plots."""

import argparse
import io
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import TypeVar

import matplotlib
from matplotlib.figure import Figure
from results import Results, Row

Key = TypeVar("Key")

FEWEST_BARS = 4
WIN, LOSS = "#2b7bba", "#d9622b"
PREFACE = """\
# Performance

<!-- Written by bench/report.py. Measure again instead of editing. -->

A ratio is the peer's time divided by Heddle's, so above 1 is a win. Losses are in bold. Each pair
was timed in turn in one process. [Benchmarking](benchmarking.md) gives the method, names the
kernels and peers, and has the commands that write this page. A shape is m x n x k (x batch)."""
TITLES = {
    "auto": "No scheduling clauses",
    "host-time": "What a call costs the CPU",
    "fused": "A fused gated layer",
    "split_f16": "Float accuracy by split_f16",
    "split_tf32": "Float accuracy by split_tf32",
    "sm80": "The sm80 backend",
    "sm75": "The sm75 backend",
    "sm70": "The sm70 backend",
    "simt": "Without tensor cores",
}


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    """The rows by key, in the order of their first appearance."""
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table without its empty columns. A head that ends in ':' is aligned right."""
    cells = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    used = [i for i in range(len(heads)) if any(row[i] for row in cells)]
    rule = ["--:" if head.endswith(":") else "---" for head in heads]
    lines = [[head.removesuffix(":") for head in heads], rule, *cells]
    return "\n".join("| " + " | ".join(line[i] for i in used) + " |" for line in lines)


def number(value: float | None, style: str = ".1f") -> str:
    """A figure, or nothing if it was not measured."""
    return "" if value is None else format(value, style)


def verdict(ratio: float | None) -> str:
    """A ratio, in bold if it is a loss. A loss is never rounded up to a tie."""
    if ratio is None:
        return ""
    return f"**{min(ratio, 0.99):.2f}**" if ratio < 1 else f"{ratio:.2f}"


def summary(rows: list[Row]) -> str:
    """A line for each workload of each kernel."""
    lines = []
    sets = grouped((r for r in rows if r.workload), lambda r: (r.kernel, r.workload, r.peer))
    for (kernel, workload, peer), members in sets.items():
        if ratios := [row.ratio for row in members if row.ratio]:
            spread = map(verdict, (geometric_mean(ratios), min(ratios), max(ratios)))
            wins = f"{sum(ratio >= 1 for ratio in ratios)} of {len(ratios)}"
            lines.append([f"`{kernel}`", workload, peer, wins, *spread])
    heads = ["Kernel", "Workload", "Peer", "Wins:", "Geometric mean:", "Worst:", "Best:"]
    return table(heads, lines) if lines else ""


def details(rows: list[Row]) -> str:
    """A line for each case and peer."""
    columns: dict[str, Callable[[Row], str]] = {
        "Kernel": lambda r: f"`{r.kernel}`",
        "Workload": lambda r: r.workload,
        "Shape": lambda r: r.shape,
        "µs:": lambda r: number(r.figures.get("us")),
        "Tops:": lambda r: number(r.figures.get("Tops")),
        "TB/s:": lambda r: number(r.figures.get("TB/s"), ".2f"),
        "Peer": lambda r: r.peer,
        "Peer's µs:": lambda r: number(r.of_peer("us")),
        "Ratio:": lambda r: verdict(r.ratio),
    }
    if any(row.peer == "sgemm" for row in rows):
        columns["Error:"] = lambda r: number(r.figures.get("error"), ".1e")
        columns["Peer's error:"] = lambda r: number(r.of_peer("error"), ".1e")
    return table(list(columns), ([cell(row) for cell in columns.values()] for row in rows))


def plot(rows: list[Row]) -> str:
    """An SVG with a bar for each row: wins to the right of parity, and losses to the left."""
    ratios = [row.ratio or 1.0 for row in rows]
    figure = Figure(figsize=(9, 0.9 + 0.22 * len(rows)), layout="constrained")
    axes = figure.subplots()
    colours = [WIN if ratio >= 1 else LOSS for ratio in ratios]
    bars = axes.barh(range(len(rows)), [ratio - 1 for ratio in ratios], left=1, color=colours)
    axes.bar_label(bars, [verdict(ratio).strip("*") for ratio in ratios], padding=3, fontsize=8)
    labels = [f"{row.kernel}  {row.shape}  vs {row.peer}" for row in rows]
    axes.set_yticks(range(len(rows)), labels, fontsize=8)
    axes.set_xscale("log")  # So that twice as slow looks as large as twice as fast.
    low, high = min(*ratios, 0.9), max(*ratios, 1.1)
    margin = (high / low) ** 0.1
    ticks = [0.1, 0.25, 0.5, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 2, 3, 4, 6, 10]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks], fontsize=8)
    axes.minorticks_off()
    axes.set_xlim(low / margin, high * margin)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlabel("Heddle's speed, where the peer's is 1", fontsize=9)
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": "heddle", "svg.fonttype": "none"}):
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def render(results: Results, page: Path) -> dict[Path, str]:
    """The page and its plots, by the paths that they belong at."""
    files = {}
    parts = [PREFACE]
    if results.runs:
        runs = (
            [machine, f"`heddle_bench {flags}".strip() + "`"] for machine, flags in results.runs
        )
        parts.append(table(["Measured on", "Command"], runs))
    if workloads := summary(results.rows):
        parts += ["## Workloads", workloads]
    for family, rows in grouped(results.rows, lambda row: row.family).items():
        parts.append(f"## {TITLES.get(family, family)}")
        if len(compared := [row for row in rows if row.ratio]) >= FEWEST_BARS:
            picture = page.with_name(f"{page.stem}-{family}.svg")
            files[picture] = plot(compared)
            parts.append(f"![Ratios of the {family} kernels]({picture.name})")
        parts.append(details(rows))
    if results.failures:
        parts += ["## Failures", table(["Case", "Reason"], results.failures.items())]
    if results.compilations:
        lines = (
            [name, number(ours), number(theirs), verdict(theirs / ours)]
            for name, ours, theirs in results.compilations
        )
        parts += [
            "## Compile time",
            f"CPU seconds for one f16 GEMM, from `bench/compile_time.py` with {results.compiler}.",
            table(["Description", "Heddle:", "One CUTLASS kernel:", "Ratio:"], lines),
        ]
    files[page] = "\n\n".join(parts) + "\n"
    return files


def main() -> None:
    """Reads every file before it writes any."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, nargs="+", help="where a case recurs, the last counts")
    parser.add_argument("--page", type=Path, required=True, help="the plots go beside it")
    args = parser.parse_args()
    results = Results()
    try:
        for path in args.json:
            results.read(path)
        for path, content in render(results, args.page).items():
            path.write_text(content, encoding="utf-8")
            print(path)
    except (ValueError, OSError) as error:
        sys.exit(f"report.py: {error}")


if __name__ == "__main__":
    main()
