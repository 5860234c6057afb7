"""Copies code from compiled files into the Markdown pages, or checks that the copies are current.

In a page, `<!-- snippet: FILE NAME -->` stands above a fenced block. The block gets the lines of
FILE between two comments that end in `[NAME]`, or all of FILE if there is no NAME.

It also fails if a block of C++ or CMake stands twice in the pages, alone or within a longer one.
"""

import argparse
import itertools
import re
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"(<!-- snippet: (\S+) (?:(\S+) )?-->\n```\w*\n).*?^(?=```)", re.S | re.M)
CODE = re.compile(r"^```(?:cpp|cmake)\n(.*?)^```", re.S | re.M)


def filled(block: re.Match[str]) -> str:
    opening, file, name = block.groups()
    code = (ROOT / file).read_text()
    if name:
        parts = re.split(rf"^ *(?://|#) \[{name}\]\n", code, flags=re.M)
        if len(parts) != 3:
            sys.exit(f"{file} must mark [{name}] twice, but does so {len(parts) - 1} times")
        code = parts[1]
    return opening + textwrap.dedent(code).strip("\n") + "\n"


def repeats(pages: list[Path]) -> list[str]:
    """A line for each block whose code, spacing aside, stands in another block too."""
    blocks = []
    for page in pages:
        text = page.read_text()
        for block in CODE.finditer(text):
            line = text.count("\n", 0, block.start()) + 1
            blocks.append((f"{page.relative_to(ROOT)}:{line}", f" {' '.join(block[1].split())} "))
    blocks.sort(key=lambda block: len(block[1]))
    return [
        f"the code at {place} also stands at {other}: keep one, and link to it"
        for (place, code), (other, longer) in itertools.combinations(blocks, 2)
        if code in longer
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail instead of rewriting")
    check = parser.parse_args().check
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for page in pages:
        old = page.read_text()
        new = BLOCK.sub(filled, old)
        if new != old and check:
            sys.exit(f"{page.relative_to(ROOT)} has stale code: run python3 scripts/snippets.py")
        if new != old:
            page.write_text(new)
    if repeated := repeats(pages):
        sys.exit("\n".join(repeated))


if __name__ == "__main__":
    main()
