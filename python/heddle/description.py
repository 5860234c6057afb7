"""Descriptions: what `gemm` returns, and what a user calls."""

from collections.abc import Hashable, Mapping
from typing import Any

from .arrays import UnreadableError
from .binding import Binding, Operand, refusal
from .call import Call, Program
from .declarations import GROUPS, Declaration
from .reading import form_of, reader_for
from .text import Text, clauses_of

MOST_CALLS = 1024  # How many different sets of shapes a description remembers.


class Description:
    """A GEMM, which is compiled for the types, layouts and device of the arrays that it meets."""

    def __init__(self, text: str, clauses: str, declared: Mapping[str, Declaration]) -> None:
        for name, declaration in declared.items():
            if not isinstance(declaration, Declaration):
                raise refusal(
                    name,
                    "declare it by heddle.matrix, per_row, per_column, per_block, scalar, "
                    "row_groups or depth_groups",
                )
        groups = [name for name, each in declared.items() if each.kind in GROUPS]
        blocks = [name for name, each in declared.items() if each.block]
        self.text = Text(text, groups, blocks)
        self.clauses = clauses_of(clauses)
        self.declared = dict(declared)
        for name in declared:
            if name not in self.text.operands:
                raise refusal(name, f"it is declared, but is not in `{self.text.text}`")
        for name, matrix in self.text.matrix_of.items():
            if name not in blocks:
                raise refusal(
                    name,
                    f"it shares a factor with `{matrix}`, as only a scale or a zero may: declare "
                    "it by heddle.per_block",
                )
        for name in blocks:
            if name not in self.text.matrix_of:
                raise refusal(name, "a per_block belongs to a factor, as in matmul(x, w * scale)")
        self._programs: dict[tuple[tuple[Operand, ...], str], Program] = {}
        self._calls: dict[Hashable, Call] = {}

    def __call__(self, /, **operands: Any) -> Any:
        """Runs it on the current stream, and returns the output, or a tuple of all in order.

        An output that is passed is written in place, and the others are allocated.
        """
        return self.run(operands)

    def explain(self, /, **operands: Any) -> str:
        """What that call would run, and why nothing faster."""
        return str(self.run(operands, explain=True))

    def __repr__(self) -> str:
        return f"heddle.gemm({self.text.text!r}, clauses={' | '.join(self.clauses)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle leaves what is compiled behind, and finds it in the cache."""
        return Description, (self.text.text, " | ".join(self.clauses), self.declared)

    def bind(self, operands: Mapping[str, Any]) -> Binding:
        forms = {}
        for name, operand in operands.items():
            try:
                forms[name] = form_of(operand)
            except UnreadableError as error:
                raise refusal(name, str(error)) from None
        return Binding(self.text, self.declared, forms)

    def _program_for(self, operands: tuple[Operand, ...], target: str) -> Program:
        if (operands, target) not in self._programs:
            self._programs[operands, target] = Program(self.text, self.clauses, operands, target)
        return self._programs[operands, target]

    def run(self, operands: dict[str, Any], explain: bool = False) -> Any:
        """A call, which adds the outputs to `operands`."""
        forms: list[Hashable] = [*operands]
        values = []
        for name, operand in operands.items():
            try:
                form, value = reader_for(type(operand))(operand)
            except UnreadableError as error:
                raise refusal(name, str(error)) from None
            forms.append(form)
            values.append(value)
        key = tuple(forms)
        call = self._calls.get(key)
        if call is None:
            if len(self._calls) >= MOST_CALLS:
                self._calls.clear()
            call = self._calls[key] = Call(self.bind(operands), operands, self._program_for)
        return call.run(operands, values, explain)


def gemm(text: str, /, clauses: str = "", **declarations: Declaration) -> Description:
    """The description of the assignments in `text`, such as "y = relu(matmul(x, w) + bias)".

    `clauses` are joined by `|`, as in C++. An operand needs a declaration only for what its array
    cannot tell, such as the kind or the type of an output that is to be allocated, the block
    of a scale, or whether groups are of rows or of k.
    """
    return Description(text, clauses, declarations)
