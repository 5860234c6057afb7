"""Runs a description on arrays of known forms. This is all that a repeated call executes."""

import ctypes
import functools
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import compiler
from .binding import Binding, Fresh, Operand, Placed, refusal
from .cache import Job, load, rehearsal
from .errors import Error, OperandError
from .frameworks import Allocator, framework_of, note_write
from .source import source_of
from .text import BACKEND, Text

REFUSED = -1  # bridge::refused


class Program:
    """A description for one target, and for operands of one kind, type and layout each."""

    def __init__(
        self, text: Text, clauses: Sequence[str], operands: Sequence[Operand], target: str
    ) -> None:
        if target == compiler.HOST:
            clauses = [*(each for each in clauses if not BACKEND.fullmatch(each)), "host"]
        elif "host" in clauses:
            raise refusal(text.factors[0], "it is on a GPU, but the description is for `host`")
        types = dict.fromkeys(each.dtype for each in operands if each.name in text.factors)
        title = f"`{text.text}` on {' and '.join(types)}"
        self.job = Job(source_of(text, clauses, operands), target, title)

    @functools.cached_property
    def library(self) -> ctypes.CDLL:
        library = load(self.job)
        library.heddle_call.restype = ctypes.c_int64
        library.heddle_message.restype = ctypes.c_char_p
        return library

    def message(self) -> str:
        return str(self.library.heddle_message().decode())


def allocator_for(output: Fresh, allocator: Allocator, device: int) -> Callable[[], Any]:
    operand = output.placed.operand
    try:
        allocate = allocator(output.shape, operand.dtype, device)
    except TypeError as error:
        raise refusal(operand.name, f"the inputs' framework has no {operand.dtype}") from error
    return (lambda: allocate().swapaxes(-1, -2)) if operand.layout == "col_major" else allocate


class Call:
    """All that can be worked out before the addresses are known."""

    def __init__(
        self,
        binding: Binding,
        operands: Mapping[str, Any],
        program_for: Callable[[tuple[Operand, ...], str], Program],
    ) -> None:
        text, fresh = binding.text, binding.fresh()
        self.outputs = text.outputs
        self.overwritten = [name for name in text.outputs if name in operands]
        self.device = binding.device
        self.framework = framework_of(operands[text.factors[0]], self.device)
        for name in binding.arrays if self.framework.gpus else ():
            if framework_of(operands[name], self.device) is not self.framework:
                raise refusal(
                    name,
                    f"its framework is not `{text.factors[0]}`'s, and so neither is its stream: "
                    "convert it with from_dlpack",
                )
        self.allocators = {
            each.placed.operand.name: allocator_for(each, self.framework.allocator, self.device)
            for each in fresh
        }

        # C++ has the operands by name, and their values in the order in which they turn up.
        slots = {name: slot for slot, name in enumerate([*operands, *self.allocators])}
        depths = [Placed(Operand(name, "depth", ""), binding.depths[name]) for name in text.depths]
        places = sorted([*binding.passed(), *(each.placed for each in fresh), *depths])
        plan = [binding.m, binding.n, binding.k, binding.batch]
        for operand, ld, batch_stride, rows in places:
            plan += [slots.get(operand.name, 0), ld, batch_stride, rows]
        self.plan = struct.pack(f"{len(plan)}q", *plan)  # bridge::Plan
        values = "".join("16s" if name in binding.numbers else "Q8x" for name in slots)
        self.pack = struct.Struct(f"4Q{values}{16 * len(depths)}x").pack  # bridge::Call

        gpus = self.framework.gpus
        target = compiler.target_for(gpus.capability(self.device)) if gpus else compiler.HOST
        self.program = program_for(tuple(each.operand for each in places), target)
        # The most bytes that the library has asked for, and what allocates them.
        self.workspace: tuple[int, Callable[[], Any]] = 0, bytes

    def run(self, operands: dict[str, Any], values: list[int | bytes], explain: bool) -> Any:
        """Takes over the passed operands and their values, and returns the outputs."""
        framework, gpus = self.framework, self.framework.gpus
        if gpus and self.device != gpus.current():
            with gpus.make_current(self.device):
                return self.run(operands, values, explain)
        for name, allocate in self.allocators.items():
            operands[name] = output = allocate()
            values.append(framework.address(output))

        if rehearsal.pool and not explain:
            rehearsal.start(self.program.job)
            for name in self.allocators:
                operands[name][...] = 0
        else:
            self.launch(values, explain)
            if explain:
                return self.program.message()
            for name in self.overwritten:
                note_write(operands[name])
        if len(self.outputs) == 1:
            return operands[self.outputs[0]]
        return tuple([operands[name] for name in self.outputs])

    def launch(self, values: list[int | bytes], explain: bool) -> None:
        framework, device = self.framework, self.device
        stream = framework.gpus.current_stream(device) if framework.gpus else 0
        # The framework reuses memory in stream order, so the workspace may be freed on return.
        size, allocate = self.workspace
        workspace = allocate() if size else None
        address = framework.address(workspace) if size else 0
        answer = self.program.library.heddle_call(
            self.plan, self.pack(stream, address, size, explain, *values)
        )
        if answer > 0:
            self.workspace = answer, framework.allocator((answer,), "uint8", device)
            self.launch(values, explain)
        elif answer < 0:
            raise (OperandError if answer == REFUSED else Error)(self.program.message())
