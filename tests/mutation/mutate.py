"""Copies the kernels' headers, with a switch on every barrier, wait, fence and lane number.

Usage: mutate.py FOLDER. The copies go in FOLDER/heddle/backends. Each switch is thrown at run time,
by its number in $HEDDLE_MUTANT, so that one program holds all the mutants.

Switches are found by the names of the wrappers in backends/ptx, wherever those are called.
"""

import collections
import re
import sys
from pathlib import Path

BACKENDS = Path(__file__).parent / "../../backends"

DROPPED = "({on} ? void() : void({call}))"

# The kind of mutant, the names of the calls that it changes, and what such a call becomes.
# {on} is the switch, {name} and {template} are the call's, and {arguments} is all in its brackets.
MUTATIONS = [
    ("no", r"(\w+::)?sync(_block|_warp)?", DROPPED),
    ("no", r"ptx::(named_barrier_\w+|cluster_arrive\w*|pass_turn)", DROPPED),
    ("no", r"ptx::(mbarrier_arrive\w*|store_async_cluster)", DROPPED),
    ("no", r"ptx::\w*(wait|commit)\w*", DROPPED),
    ("no", r"ptx::(fence_\w+|wgmma_fence)", DROPPED),
    # Many places hand a stage back, or wait for one, through the same call of a wrapper.
    ("no", r"(\w+(\.|->))*(release\w*|wait_until_\w+)", DROPPED),
    (
        "short",
        r"ptx::(wait_for_copies|wgmma_wait|tma_store_wait_read)",
        "({on} ? {name}<({template}) + 1>() : {call})",
    ),
    ("flipped", r"ptx::mbarrier_wait", "({on} ? ::mutation::wait_flipped({arguments}) : {call})"),
    ("swapped", r"ptx::lane_index", "({call} ^ ({on} ? 31 : 0))"),
]

CALL = re.compile(r"(?<![\w:.>])(?P<name>\w+(?:(?:::|\.|->)\w+)*)(?:<(?P<template>[^;(){}]*)>)?\(")
FUNCTION = re.compile(r"HEDDLE_(?:HOST_)?DEVICE\b[^;{(]*?(\w+)\(")
COMMENT = re.compile(r"//.*")


def end_of_call(text, start):
    """The place just past the bracket that closes the one before `start`."""
    depth = 1
    for bracket in re.compile(r"[()]").finditer(text, start):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            return bracket.end()
    raise ValueError(f"no bracket closes {text[start - 40 : start]}")


class Mutator:
    """Numbers the switches, and names them like "ring.hpp: wait_until_full: no mbarrier_wait"."""

    def __init__(self):
        self.names = []
        self.counts = collections.Counter()

    def switch(self, name):
        self.counts[name] += 1
        self.names.append(name if self.counts[name] == 1 else f"{name} {self.counts[name]}")
        return f"::mutation::is({len(self.names) - 1})"

    def mutated(self, header):
        """The header's text with its switches."""
        text = header.read_text()
        code = COMMENT.sub(lambda comment: " " * len(comment[0]), text)
        declared = {match.start(1): match[1] for match in FUNCTION.finditer(code)}

        def rewrite(start, end):
            result = ""
            position = start
            while match := CALL.search(code, position, end):
                position = match.end()
                changes = [each for each in MUTATIONS if re.fullmatch(each[1], match["name"])]
                inside = [name for place, name in declared.items() if place < match.start()]
                if not changes or not inside or match.start() in declared:
                    continue
                position = end_of_call(code, match.end())
                arguments = rewrite(match.end(), position - 1)
                call = f"{match[0]}{arguments})"
                wrapper = re.split(r"\W+", match["name"])[-1]
                for kind, _, form in changes:
                    on = self.switch(f"{header.name}: {inside[-1]}: {kind} {wrapper}")
                    call = form.format(on=on, call=call, arguments=arguments, **match.groupdict())
                result += text[start : match.start()] + call
                start = position
            return result + text[start:end]

        return rewrite(0, len(text))


def mutate_all():
    """The text of each header with its switches, and the switches' names."""
    mutator = Mutator()
    headers = sorted(each for each in BACKENDS.glob("*/*.hpp") if each.parent.name != "ptx")
    return {header: mutator.mutated(header) for header in headers}, mutator.names


if __name__ == "__main__":
    for original, changed in mutate_all()[0].items():
        copy = Path(sys.argv[1]) / "heddle/backends" / original.relative_to(BACKENDS)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(changed)
