"""Finds the library's calls that could reach a user's function, or with --fix qualifies them.

For an unqualified call, C++ also searches the namespaces of the arguments' types and of their
template arguments. `__half` and the user's functors are global, so such a call can find anything.
It needs clang-query, and reads templates without instantiating them.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from library import CCCL, CUDA, INCLUDES, ROOT

# These are given only built-in numbers, pointers to them, or braced lists, which have no namespace.
PLAIN = {
    *("bytes_of", "ceil_div", "inside", "least", "most", "power_of_two_in", "round_up"),
    *("gather_bytes", "grid_place", "highest", "misalignment", "quotient", "register_of", "text"),
}
# blas/cublas.hpp finds these through their handle on purpose, so as not to include cuBLAS.
CUBLAS = {"cublasGetStream_v2", "cublasGetPointerMode_v2"}
CUDAS = re.compile(r"__|cuda[A-Z]|atomic[A-Z]")

QUERY = """
set bind-root false
set traversal IgnoreUnlessSpelledInSource
let ours hasAncestor(namespaceDecl(hasName("::heddle")))
let home optionally(hasDeclContext(namespaceDecl().bind("namespace")))
let member hasDeclContext(cxxRecordDecl())
let global hasUnqualifiedDesugaredType(tagType(hasDeclaration(\
    unless(hasAncestor(namespaceDecl())))))
let holder hasUnqualifiedDesugaredType(tagType(hasDeclaration(\
    classTemplateSpecializationDecl(hasAnyTemplateArgument(refersToType(global))))))
let foreign qualType(anyOf(global, holder, hasCanonicalType(pointsTo(qualType(global)))))
let dependent unresolvedLookupExpr(unless(hasAnyDeclaration(member)), \
    optionally(hasAnyDeclaration(home))).bind("callee")
let resolved declRefExpr(to(functionDecl(ours, unless(member), home))).bind("callee")
match callExpr(isExpansionInFileMatching("include/heddle/"), unless(cxxOperatorCallExpr()), \
    unless(argumentCountIs(0)), anyOf(callee(expr(dependent)), \
    allOf(callee(expr(ignoringImpCasts(resolved))), hasAnyArgument(hasType(foreign)))))
"""


def ask_clang():
    with tempfile.TemporaryDirectory() as folder:
        unit, query = Path(folder, "all.cu"), Path(folder, "query")
        public = sorted((ROOT / "include/heddle").glob("*.hpp"))
        unit.write_text("".join(f"#include <heddle/{each.name}>\n" for each in public))
        query.write_text(QUERY)
        flags = ["-std=c++20", "-xcuda", "--cuda-host-only", "--cuda-gpu-arch=sm_90a", "-w"]
        flags += [f"--cuda-path={CUDA}", *INCLUDES, CCCL]
        command = ["clang-query", "-f", query, unit, "--", *flags]
        result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode or "error:" in result.stderr or "Match #" not in result.stdout:
        sys.exit(f"clang-query failed:\n{result.stderr}{result.stdout[:2000]}")
    return result.stdout.split("Match #")[1:]


def place_of(binding, match):
    """The file, line and column of a binding, and the text from there on."""
    found = re.search(rf'^(.+):(\d+):(\d+): note: "{binding}"', match, re.MULTILINE)
    if not found:
        return None
    path, line, column = Path(found[1]).resolve(), int(found[2]), int(found[3])
    return path, line, column, path.read_text().splitlines()[line - 1][column - 1 :]


def unqualified_calls():
    """From the place and name of each to the namespace of its function, if that is in sight."""
    calls = {}
    for match in ask_clang():
        path, line, column, text = place_of("callee", match)
        name = re.match(r"[\w:]*", text)[0]
        if "::" in name or name in PLAIN | CUBLAS or CUDAS.match(name):
            continue
        home = place_of("namespace", match)
        calls[path, line, column, name] = home and re.search(r"(\w+) \{", home[3])[1]
    return calls


def main():
    left = 0
    for (path, line, column, name), home in sorted(unqualified_calls().items(), reverse=True):
        if home and "--fix" in sys.argv:
            lines = path.read_text().split("\n")
            text = lines[line - 1]
            lines[line - 1] = f"{text[: column - 1]}{home}::{text[column - 1 :]}"
            path.write_text("\n".join(lines))
        else:
            print(f"{path}:{line}:{column}: `{name}` needs its namespace")
            left += 1
    sys.exit(1 if left else 0)


if __name__ == "__main__":
    main()
