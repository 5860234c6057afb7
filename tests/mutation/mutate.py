"""Copies the kernels' headers, with a switch on every barrier, wait and use of the lane's number.

Usage: mutate.py FOLDER. The copies go in FOLDER/heddle/backends. Each switch is thrown at run time,
by its name in $HEDDLE_MUTANT, so that one program holds all the mutants.
"""

import collections
import re
import sys
from pathlib import Path

BACKENDS = Path(__file__).parent / "../../backends"
EMULATED = ["tile", "load", "schedule", "epilogue", "multistage", "passes", "simt", "sm70", "wmma"]

# The kind of mutant, the code that it changes, and what it becomes. {on} is the switch.
MUTATIONS = [
    ("no barrier", r"(?<!void )\b(?:\w+::)?sync(?:_block|_warp)?\(\)", "({on} ? void() : {code})"),
    ("no commit", r"ptx::commit_copies\(\)", "({on} ? void() : {code})"),
    ("no wait", r"ptx::(?:wait_for_\w+|pass_turn)[^;]*\)", "({on} ? void() : {code})"),
    (
        "short wait",
        r"ptx::wait_for_copies<(?P<groups>[^0].*)>\(\)",
        "({on} ? ptx::wait_for_copies<{groups} + 1>() : {code})",
    ),
    ("lanes swapped", r"ptx::lane_index\(\)", "({code} ^ ({on} ? 31 : 0))"),
]


def mutated(header):
    """The header's text with the switches, and their names: "main_loop.hpp: no barrier 2"."""
    text = header.read_text()
    names = []
    counts = collections.Counter()
    for kind, pattern, form in MUTATIONS:

        def switch(match, kind=kind, form=form):
            counts[kind] += 1
            names.append(f"{header.name}: {kind} {counts[kind]}")
            on = f'::mutation::is("{names[-1]}")'
            return form.format(on=on, code=match[0], **match.groupdict())

        text = re.sub(pattern, switch, text)
    return text, names


def headers():
    return sorted(header for folder in EMULATED for header in (BACKENDS / folder).glob("*.hpp"))


if __name__ == "__main__":
    for original in headers():
        copy = Path(sys.argv[1]) / "heddle/backends" / original.relative_to(BACKENDS)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(mutated(original)[0])
