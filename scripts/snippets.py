"""Copies code from compiled files into the Markdown pages, or checks that the copies are current.

In a page, `<!-- snippet: FILE NAME -->` stands above a fenced block. The block gets the lines of
FILE between two comments that end in `[NAME]`, or all of FILE if there is no NAME.
"""

import argparse
import re
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"(<!-- snippet: (\S+) (?:(\S+) )?-->\n```\w*\n).*?^(?=```)", re.S | re.M)


def filled(block: re.Match[str]) -> str:
    opening, file, name = block.groups()
    code = (ROOT / file).read_text()
    if name:
        parts = re.split(rf"^ *(?://|#) \[{name}\]\n", code, flags=re.M)
        if len(parts) != 3:
            sys.exit(f"{file} must mark [{name}] twice, but does so {len(parts) - 1} times")
        code = parts[1]
    return opening + textwrap.dedent(code).strip("\n") + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail instead of rewriting")
    check = parser.parse_args().check
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        old = page.read_text()
        new = BLOCK.sub(filled, old)
        if new != old and check:
            sys.exit(f"{page.relative_to(ROOT)} has stale code: run python3 scripts/snippets.py")
        if new != old:
            page.write_text(new)


if __name__ == "__main__":
    main()
