"""Reads a description's text just far enough to bind it: its operands, outputs and factors.

It does not know which functions there are, or any rule of the language. A name that is called is
taken for a word, and left to the C++ library to judge.
"""

import itertools
import re
from collections.abc import Collection
from typing import NamedTuple

from .declarations import ELEMENTS, SPELLINGS
from .errors import CompileError

INDICES = ("row", "column")  # The words that are not called, and so look like operands.
PRODUCTS = ("matmul", "xor_popcount")  # The words whose arguments give the problem its sizes.
BACKEND = re.compile(r"sm\d+|host")  # The clauses that say where a description runs.

NAME = r"[A-Za-z_][A-Za-z0-9_]*"
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?[fF]?"
ARGUMENTS = r"<[A-Za-z0-9_,\s]*>"  # Those of a template, as in cast<bf16> or tile<128, 256, 64>.
TOKEN = re.compile(
    rf"(?P<word>{NAME}(?:\s*{ARGUMENTS})?(?=\s*\())|(?P<name>{NAME})"
    rf"|(?P<mark>{NUMBER}|[+=!<>]=|[-+*/%(),=<>\[\]])|(?P<foreign>\S)"
)


class Token(NamedTuple):
    kind: str  # "word", "operand", or "mark" for a number or punctuation
    text: str


class Factor(NamedTuple):
    name: str
    transposed: bool
    picker: str = ""  # The operand that picks its rows, or "".
    joined: tuple["Factor", ...] = ()  # Its scale and its zero.


class Product(NamedTuple):
    left: Factor
    right: Factor
    depth: str  # The name of the sums' length: a `depth`, or "" for the problem's k.


def identifier(name: str) -> str:
    """An operand's name in C++. The prefix keeps it from being a keyword or a macro."""
    return f"operand_{name}"


def qualified(word: str) -> str:
    """A word or a clause in C++. Qualified, it cannot name anything outside the library."""

    def spell(name: re.Match[str]) -> str:
        return ELEMENTS[SPELLINGS[name[0]]].cpp if name[0] in SPELLINGS else f"heddle::{name[0]}"

    return re.sub(rf"\b{NAME}", spell, word)


def in_cpp(token: Token) -> str:
    if token.kind == "mark":
        return token.text
    return qualified(token.text) if token.kind == "word" else identifier(token.text)


def tokens_of(text: str) -> list[Token]:
    tokens = []
    for found in TOKEN.finditer(text):
        if found["foreign"]:
            raise CompileError(
                f"heddle: `{found[0]}` is not in the language, whose text has only names, numbers "
                "and + - * / % ( ) [ ] , = += == != < <= > >="
            )
        is_word = found["word"] or found[0] in INDICES
        tokens.append(
            Token("word" if is_word else "operand" if found["name"] else "mark", found[0])
        )
    return tokens


def arguments_at(tokens: list[Token], opening: int) -> tuple[list[list[Token]], int]:
    """The arguments in the parentheses that open at that place, and the place where they close."""
    arguments: list[list[Token]] = [[]]
    depth = 1
    for place, token in enumerate(tokens[opening + 1 :], opening + 1):
        depth += (token.text == "(") - (token.text == ")")
        if depth == 0:
            return arguments, place
        if depth == 1 and token.text == ",":
            arguments.append([])
        else:
            arguments[-1].append(token)
    return arguments, len(tokens)


def names_in(tokens: list[Token]) -> list[str]:
    return list(dict.fromkeys(token.text for token in tokens if token.kind == "operand"))


def picks_in(tokens: list[Token]) -> list[tuple[str, str]]:
    """The two names of each `matrix[index]`. Brackets have no other use."""
    runs = [tokens[place : place + 4] for place in range(len(tokens))]
    picks = [
        (run[0].text, run[2].text)
        for run in runs
        if [each.kind == "operand" or each.text for each in run] == [True, "[", True, "]"]
    ]
    if sum(token.text in ("[", "]") for token in tokens) != 2 * len(picks):
        raise CompileError("heddle: brackets pick rows by an operand's name: write x[index]")
    return picks


def factor_of(tokens: list[Token], blocks: Collection[str]) -> Factor:
    parts = []
    transposed = [False]  # In each of the parentheses that are open.
    for before, token in itertools.pairwise([Token("mark", ""), *tokens]):
        if token.text == "(":
            transposed.append(transposed[-1] != (before == Token("word", "transpose")))
        elif token.text == ")":
            transposed.pop()
        elif token.kind == "operand" and before.text != "[":
            parts.append(Factor(token.text, transposed[-1]))
    matrix = next((each for each in parts if each.name not in blocks), parts[0])
    parts.remove(matrix)
    return matrix._replace(picker=dict(picks_in(tokens)).get(matrix.name, ""), joined=tuple(parts))


def product_of(
    word: str, arguments: list[list[Token]], groups: Collection[str], blocks: Collection[str]
) -> Product:
    names = [names_in(argument) for argument in arguments]
    if len(names) < 2 or not all(names):
        raise CompileError(f"heddle: {word} takes two matrices: write {word}(a, b)")
    depth = names[2][0] if len(names) > 2 and names[2][0] not in groups else ""
    return Product(factor_of(arguments[0], blocks), factor_of(arguments[1], blocks), depth)


def sides_of(assignment: list[Token]) -> tuple[str, list[Token]]:
    """The output's name, and the tokens that are read: its index, and itself if it is added to."""
    sign = 4 if picks_in(assignment[:4]) else 1
    marks = [token.text for token in assignment[sign:-1]]
    if marks[:1] not in (["="], ["+="]) or assignment[0].kind != "operand":
        raise CompileError("heddle: gemm takes assignments: write output = expression")
    return assignment[0].text, assignment[marks[0] == "=" :]


class Text:
    """The assignments of a description, in which the names `groups` are no depths, and the names
    `blocks` are scales or zeros."""

    def __init__(self, text: str, groups: Collection[str], blocks: Collection[str]) -> None:
        self.text = " ".join(text.split())
        tokens = tokens_of(f"gemm({text})")
        assignments, closing = arguments_at(tokens, 1)
        if closing != len(tokens) - 1:
            raise CompileError(f"heddle: the parentheses of `{text}` do not match")
        picks = picks_in(tokens)
        self.picked = {matrix for matrix, _ in picks}
        self.pickers = {index for _, index in picks}
        sides = [sides_of(each) for each in assignments]

        self.products = [
            product_of(token.text, arguments_at(tokens, place + 1)[0], groups, blocks)
            for place, token in enumerate(tokens)
            if token.kind == "word" and token.text in PRODUCTS
        ]
        if not self.products:
            raise CompileError("heddle: the expression has no matrix product: write matmul(a, b)")
        factors = [side for each in self.products for side in (each.left, each.right)]
        self.factors = [each.name for each in factors]
        self.matrix_of = {part.name: each.name for each in factors for part in each.joined}
        self.depths = list(dict.fromkeys(each.depth for each in self.products if each.depth))
        self.operands = [name for name in names_in(tokens) if name not in self.depths]
        self.outputs = [output for output, _ in sides]
        read = [token for _, each in sides for token in each]
        self.inputs = [name for name in names_in(read) if name not in self.depths]

        # With spaces between them, no two marks can join into a comment.
        self.cpp = " ".join(map(in_cpp, tokens))


def clauses_of(text: str) -> list[str]:
    """The clauses that `|` joins in the text."""
    clauses = [clause.strip() for clause in text.split("|")] if text.strip() else []
    for clause in clauses:
        if not re.fullmatch(rf"{NAME}\s*({ARGUMENTS})?", clause):
            raise CompileError(
                f"heddle: `{clause}` is no clause: write them as in sm80 | tile<128, 256, 64>"
            )
    return clauses
