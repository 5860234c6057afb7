#!/usr/bin/env python3
"""Turns the JSON of heddle_bench and compile_time.py into the performance page and its plot."""

import argparse
import io
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import TypeVar

import matplotlib
from matplotlib.figure import Figure
from results import DRAWN, Results, Row

Item = TypeVar("Item")
Key = TypeVar("Key")
Columns = dict[str, Callable[[list[Row]], str]]

WIN, LOSS = "#2b7bba", "#d9622b"
PREFACE = """\
# Performance

<!-- Written by bench/report.py. Measure again instead of editing. -->

A ratio is the peer's time divided by Heddle's, so above 1 is a win. Losses are in bold. A mean is
geometric, and nine shapes in ten reach the tenth percentile. A shape is m x n x k (x batch), and
those of a row with a seed were drawn at random. [Benchmarking](benchmarking.md) gives the method,
names the kernels and peers, and has the commands that write this page."""
LAYERS = """\
A peer with a `+` is a bare product and then one kernel. Against `auto/bf16/rcr`, which is Heddle's
own bare product, the ratio shows what the rest of the layer costs."""
# What the summary calls a kernel on a workload, in its order.
NAMES = {
    ("auto/bf16/rcr", "forward"): "bf16 forward",
    ("backward/bf16/rrr", "dx"): "bf16 dX",
    ("backward/bf16/crr", "dw"): "bf16 dW",
    ("backward/bf16/crr/add-f32", "dw"): "bf16 dW, added into f32",
    ("auto/bf16/rcr/no-workspace", "forward"): "bf16 forward, no workspace",
    ("auto/e4m3/rcr", "forward"): "e4m3 forward",
    ("auto/s8/rcr", "forward"): "s8 forward",
    ("auto/bf16/rcr/invariant", "forward"): "bf16 forward, `invariant`",
    ("sm80/f16/rcr", "forward"): "`sm80` f16 forward",
    ("sm75/f16/rcr", "forward"): "`sm75` f16 forward",
    ("sm70/wmma/f16/rcr", "forward"): "`wmma` f16 forward",
}
# The plot's panels, and which size of a shape counts their tokens.
PANELS = {"bf16 forward": "m", "bf16 dX": "m", "bf16 dW": "k"}
# The section of each family's rows that are not in the summary.
TITLES = {
    "auto": "Other types and layouts",
    "split_f16": "Float accuracy from tensor cores",
    "split_tf32": "Float accuracy from tensor cores",
    "sm80": "Older backends",
    "sm75": "Older backends",
    "sm70": "Older backends",
    "simt": "Older backends",
    "host-time": "What a call costs the CPU",
}
LAYOUTS = re.compile(r"/([rc]{3})(?=/|$)")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """The items by key, in the order of their first appearance."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table without its empty columns. A head that ends in ':' is aligned right."""
    cells = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    used = [i for i in range(len(heads)) if any(row[i] for row in cells)]
    rule = ["--:" if head.endswith(":") else "---" for head in heads]
    lines = [[head.removesuffix(":") for head in heads], rule, *cells]
    return "\n".join("| " + " | ".join(line[i] for i in used) + " |" for line in lines)


def verdict(ratio: float | None) -> str:
    """A ratio, in bold if it is a loss. A loss is never rounded up to a tie."""
    if ratio is None:
        return ""
    return f"**{min(ratio, 0.99):.2f}**" if ratio < 1 else f"{ratio:.2f}"


def distinct(words: Iterable[str]) -> str:
    """Each of the words once."""
    return ", ".join(dict.fromkeys(filter(None, words)))


def extreme(pick: Callable[[list[float]], float], rows: list[Row], name: str, style: str) -> str:
    """The least or the greatest of the rows' figures of this name."""
    values = [row.figures[name] for row in rows if name in row.figures]
    return format(pick(values), style) if values else ""


def ranked(rows: list[Row]) -> list[Row]:
    """The rows that have a ratio, worst first."""
    return sorted((row for row in rows if row.ratio), key=lambda row: row.ratio or 0)


def mean(rows: list[Row]) -> str:
    """The geometric mean of the ratios."""
    ratios = [row.ratio for row in rows if row.ratio]
    return verdict(geometric_mean(ratios)) if ratios else ""


def tenth(rows: list[Row]) -> str:
    """The ratio that nine in ten reach, if there are as many as ten."""
    ranking = ranked(rows)
    return verdict(ranking[len(ranking) // 10].ratio) if len(ranking) >= 10 else ""


def worst(rows: list[Row]) -> str:
    """The least ratio, if there are several."""
    ranking = ranked(rows)
    return verdict(ranking[0].ratio) if len(ranking) > 1 else ""


def tabulate(columns: Columns, groups: Iterable[list[Row]]) -> str:
    """A table with a line for each group of rows."""
    return table(list(columns), ([cell(rows) for cell in columns.values()] for rows in groups))


def work(row: Row) -> str:
    """What the summary calls a row's kernel and workload."""
    workload = "" if row.workload == row.family else row.workload
    return NAMES.get((row.kernel, row.workload), f"`{row.kernel}` {workload}".strip())


def is_layer(row: Row) -> bool:
    """Whether it is a whole layer, which has a section of its own."""
    return row.family == "layer"


def is_headline(row: Row) -> bool:
    """Whether it is a workload or a fused layer, against a library at the same precision."""
    against_library = bool(row.ratio) and "/" not in row.peer and row.peer != "sgemm"
    return against_library and not is_layer(row) and bool(row.workload or row.family == "fused")


def summary(rows: list[Row]) -> str:
    """A line for each workload: the drawn ones, then the fixed ones, then single shapes."""

    def place(group: list[Row]) -> tuple[int, bool, bool]:
        first = group[0]
        return (
            [*NAMES.values(), work(first)].index(work(first)),
            first.workload not in DRAWN,
            not first.workload,
        )

    columns: Columns = {
        "Work": lambda g: work(g[0]),
        "Peer": lambda g: g[0].peer,
        "Mean:": mean,
        "Tenth percentile:": tenth,
        "Worst:": worst,
        "At": lambda g: ranked(g)[0].shape,
        "Best Tops:": lambda g: extreme(max, g, "Tops", ".0f"),
        "Shapes:": lambda g: str(len(g)),
        "Seed:": lambda g: distinct(row.seed for row in g),
    }
    return tabulate(columns, sorted(grouped(rows, lambda r: (work(r), r.peer)).values(), key=place))


def layers(rows: list[Row]) -> str:
    """A line for each single shape of a layer, with its times, and one for each workload."""

    def time(group: list[Row], name: str) -> str:
        return "" if group[0].workload else extreme(min, group, name, ".1f")

    def shapes(group: list[Row]) -> str:
        first = group[0]
        return f"{len(group)} of {first.workload}" if first.workload else first.shape

    columns: Columns = {
        "Layer": lambda g: f"`{g[0].kernel.removeprefix('layer/')}`",
        "Shapes": shapes,
        "Peer": lambda g: g[0].peer,
        "µs:": lambda g: time(g, "us"),
        "Peer's:": lambda g: time(g, f"us:{g[0].peer}"),
        "Ratio:": mean,
        "Worst:": worst,
        "At": lambda g: ranked(g)[0].shape if worst(g) else "",
        "Seed:": lambda g: distinct(row.seed for row in g),
    }
    groups = grouped(rows, lambda row: (row.kernel, row.workload or row.shape, row.peer))
    return tabulate(columns, groups.values())


def details(rows: list[Row], speeds: dict[tuple[str, str], str]) -> str:
    """A line for each kernel and peer, with its layouts and shapes folded into it.

    A case's speed stands only beside the peer that `speeds` names for it.
    """

    def speed(group: list[Row]) -> str:
        own = [row for row in group if speeds[row.kernel, row.shape] == row.peer]
        return extreme(max, own, "Tops", ".0f")

    def shapes(group: list[Row]) -> str:
        if group[0].workload:
            return group[0].workload
        return distinct(re.sub(r"^(\d+)x\1x\1$", r"\1³", row.shape) for row in group)

    def key(row: Row) -> tuple[str, ...]:
        apart = row.workload if "Tops" in row.figures else row.shape
        return LAYOUTS.sub("", row.kernel), apart, row.peer

    columns: Columns = {
        "Kernel": lambda g: f"`{LAYOUTS.sub('', g[0].kernel)}`",
        "Layouts": lambda g: distinct("".join(LAYOUTS.findall(row.kernel)) for row in g),
        "Shapes": shapes,
        "Peer": lambda g: g[0].peer,
        "Mean:": mean,
        "Worst:": worst,
        "Best Tops:": speed,
        "µs:": lambda g: "" if "Tops" in g[0].figures else extreme(min, g, "us", ".1f"),
    }
    if any(row.peer == "sgemm" for row in rows):
        columns["Largest error:"] = lambda g: extreme(max, g, "error", ".1e")
        columns["Peer's:"] = lambda g: extreme(max, g, f"error:{g[0].peer}", ".1e")
    return tabulate(columns, grouped(rows, key).values())


def failures(reasons: dict[str, str]) -> str:
    """A line for the first failure of each kernel on each workload."""
    lines = (
        [first + (f", and {len(others)} more" if others else ""), reasons[first]]
        for first, *others in grouped(reasons, lambda name: name.rpartition(":")[0]).values()
    )
    return table(["Case", "Reason"], lines)


def plot(panels: dict[str, list[Row]]) -> str:
    """An SVG with a dot for each shape: its ratio against its tokens."""
    figure = Figure(figsize=(9, 3), layout="constrained")
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (name, rows) in zip(all_axes, panels.items(), strict=True):
        for colour, dots in grouped(rows, lambda r: WIN if (r.ratio or 0) >= 1 else LOSS).items():
            tokens = [row.figures[PANELS[name]] for row in dots]
            axes.plot(tokens, [row.ratio for row in dots], ".", color=colour, markeredgewidth=0)
        axes.axhline(1, color="black", linewidth=0.8)
        axes.set(title=name, xlabel="Tokens", xscale="log", xlim=(26, 10000))
        axes.set_xticks([32, 128, 512, 2048, 8192], ["32", "128", "512", "2048", "8192"])
        axes.minorticks_off()
    all_axes[0].set_ylabel("Speed, where cuBLASLt's is 1")
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": "heddle", "svg.fonttype": "none"}):
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    # A tenth of a point is as fine as anyone sees.
    return re.sub(r"(?m)(?<=\.\d)\d{3,}|^ +", "", svg.getvalue())


def render(results: Results, page: Path) -> dict[Path, str]:
    """The page and its plot, by the paths that they belong at."""
    files = {}
    parts = [PREFACE]
    if headlines := [row for row in results.rows if is_headline(row)]:
        parts.append(summary(headlines))
    sets = grouped((row for row in headlines if row.peer == "cublaslt"), work)
    if panels := {name: sets[name] for name in PANELS if name in sets}:
        picture = page.with_name(f"{page.stem}-tokens.svg")
        files[picture] = plot(panels)
        parts.append(f"![The ratio of each drawn shape, against its tokens]({picture.name})")
    if whole := [row for row in results.rows if is_layer(row)]:
        parts += ["## Whole layers", LAYERS, layers(whole)]
    others = [row for row in results.rows if not is_headline(row) and not is_layer(row)]
    # The last entry for a case counts: a line of the summary, or else a library's.
    by_rank = sorted(results.rows, key=lambda row: (is_headline(row), "/" not in row.peer))
    speeds = {(row.kernel, row.shape): row.peer for row in by_rank}
    sections = grouped(others, lambda row: TITLES.get(row.family, "Other kernels"))
    for title, rows in sections.items():
        parts += [f"## {title}", details(rows, speeds)]
    if results.compilations:
        lines = (
            [name, f"{ours:.1f}", f"{theirs:.1f}", verdict(theirs / ours)]
            for name, ours, theirs in results.compilations
        )
        parts += [
            "## Compile time",
            f"CPU seconds for one f16 GEMM, from `bench/compile_time.py` with {results.compiler}.",
            table(["Description", "Heddle:", "One CUTLASS kernel:", "Ratio:"], lines),
        ]
    if results.failures:
        parts += ["## Failures", failures(results.failures)]
    if results.runs:
        runs = (
            [machine, f"`heddle_bench {flags}".strip() + "`"] for machine, flags in results.runs
        )
        parts += ["## Runs", table(["Measured on", "Command"], runs)]
    files[page] = "\n\n".join(parts) + "\n"
    return files


def main() -> None:
    """Reads every file before it writes any."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, nargs="+", help="where a case recurs, the last counts")
    parser.add_argument("--page", type=Path, required=True, help="the plot goes beside it")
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
