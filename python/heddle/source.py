"""Writes the C++ file for a description whose operands are known."""

from collections.abc import Sequence

from .binding import Operand
from .declarations import ELEMENTS, GROUPS
from .text import Text, identifier, qualified

TEMPLATE = """\
{includes}#include "bridge.hpp"

{declarations}

constexpr auto description = {description};

HEDDLE_EXPORT std::int64_t heddle_call(const bridge::Plan<{count}>& plan,
                                       const bridge::Call<{count}>& call) {{
  return bridge::answer(plan, call, description,
      {arguments});
}}
"""


def declaration(operand: Operand) -> str:
    parameters = [f'"{operand.name}"']
    if operand.kind not in ("depth", *GROUPS):
        parameters.append(ELEMENTS[operand.dtype].cpp)
    parameters += map(str, operand.block)
    if operand.layout:
        parameters.append(qualified(operand.layout))
    name = identifier(operand.name)
    return f"constexpr auto {name} = heddle::{operand.kind}<{', '.join(parameters)}>;"


def bound_to(operand: Operand, number: int) -> str:
    """What the operand is called with, to bind it."""
    place = f"plan.places[{number}]"
    value = f"call.values[{place}.slot]"
    if operand.kind == "depth":
        return f"{place}.ld"
    element = ELEMENTS[operand.dtype]
    if operand.by_value and "complex" in operand.dtype:
        return f"{element.cpp}({value}.parts[0], {value}.parts[1])"
    if operand.by_value:
        return f"static_cast<{'int' if 'int' in operand.dtype else 'double'}>({value}.parts[0])"
    pointer = f"static_cast<{element.cpp if element.bits >= 8 else 'char'}*>({value}.address)"
    if operand.layout:
        rows = f", heddle::rows({place}.rows)" if operand.picked else ""
        return f"{pointer}, {place}.ld, {place}.batch_stride{rows}"
    if operand.kind in ("scalar", *GROUPS):
        return pointer
    return f"{pointer}, heddle::batch_stride({place}.batch_stride)"


def source_of(text: Text, clauses: Sequence[str], operands: Sequence[Operand]) -> str:
    description = " | ".join([text.cpp, *map(qualified, clauses)])
    declarations = "\n".join(map(declaration, operands))
    arguments = [f"{identifier(op.name)}({bound_to(op, i)})" for i, op in enumerate(operands)]
    needs_complex = "std::complex" in declarations + description
    return TEMPLATE.format(
        includes="#include <cuda/std/complex>\n" if needs_complex else "",
        declarations=declarations,
        description=description,
        count=len(operands),
        arguments=",\n      ".join(arguments),
    )
