"""The Python benchmarks' worker outlives bad rows, and never counts one in a mean."""

import argparse
import os
import time

import pytest
import torch
from python_rows import Row, filtered, objection, parser_of_rows
from python_worker import Benchmark, Outcome, time_rows

import heddle


def compile_nothing(rows, options):
    return {}


def act(row, options, tell):
    """A row's shape says what happens. A number is its ratio."""
    if row.shape == "peer dies":
        tell("7 µs")
        if row.alone:
            return Outcome("no peer")
    if row.shape in ("dies", "peer dies"):
        os._exit(1)
    if row.shape == "hangs":
        time.sleep(600)
    if row.shape == "throws":
        raise ValueError("on purpose")
    if row.shape == "does not compile":
        raise heddle.CompileError("a mistake", "its log")
    return Outcome("timed", row.shape)


def run(capfd, *shapes, timeout=120):
    """What a workload of these rows prints, and the program's last words."""
    options = argparse.Namespace(cpu=True, timeout=timeout)
    rows = [Row("w", None, shape, "") for shape in shapes]
    try:
        time_rows(rows, Benchmark(compile_nothing, act, options))
        complaint = None
    except SystemExit as end:
        complaint = end.code
    return capfd.readouterr().out, complaint


def test_good_rows_give_their_mean_and_their_worst(capfd):
    out, complaint = run(capfd, 0.5, 8)
    assert "w: 2.000 in geometric mean of 2, 0.500 at worst" in out
    assert complaint is None


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ("dies", "FAILED: the worker died"),
        ("throws", "FAILED: ValueError: on purpose"),
        ("peer dies", "7 µs alone; with the peer, FAILED: the worker died"),
    ],
)
def test_the_rows_after_a_bad_one_run(capfd, shape, words):
    out, complaint = run(capfd, 0.5, shape, 8)
    assert words in out
    assert "w: 2.000 in geometric mean of 2," in out
    assert complaint == "1 of 3 rows have no ratio."


def test_a_row_that_hangs_is_given_up(capfd):
    out, complaint = run(capfd, "hangs", timeout=0.1)
    assert "FAILED: it took more than 0.1 s" in out
    assert complaint == "1 of 1 rows have no ratio."


@pytest.mark.parametrize("first", [["dies", "dies"], ["does not compile", 2]])
def test_a_hopeless_workload_is_left_out(capfd, first):
    out, complaint = run(capfd, *first, 2)
    assert "timed" not in out
    assert complaint == "3 of 3 rows have no ratio."


def test_a_peer_that_keeps_dying_is_left_out(capfd):
    out, _ = run(capfd, *3 * ["peer dies"])
    assert (out.count("the worker died"), out.count("no peer")) == (2, 1)


@pytest.mark.parametrize(("pattern", "words"), [("(", "not a regular expression"), ("x", "no row")])
def test_a_bad_filter_is_named(capsys, pattern, words):
    with pytest.raises(SystemExit):
        filtered([Row("w", None, 1, "")], pattern, parser_of_rows(None))
    assert words in capsys.readouterr().err


def test_one_wrong_element_is_an_objection():
    exact = torch.ones(1000, 1000)
    found = exact.clone()
    assert not objection(found, exact)
    found[3, 4] = 2
    assert objection(found, exact)
