"""Any description as a PyTorch operator.

The same few operators serve all descriptions, and take one as a string. So a graph that was cached
or exported means the same in every process.
"""

import functools
import json
from collections.abc import Iterable, Sequence
from types import NoneType
from typing import Any

import torch
from torch import Tensor
from torch.types import Number

from ..binding import refusal
from ..call import allocator_for
from ..declarations import Declaration
from ..description import Description
from ..errors import Error
from ..frameworks import torch_allocator


@functools.cache
def description_in(spec: str) -> Description:
    text, clauses, declared = json.loads(spec)
    for name, (kind, dtype, layout, block) in declared.items():
        declared[name] = Declaration(kind, dtype, layout, tuple(block))
    return Description(text, clauses, declared)


def named(names: str, *groups: Sequence[Any]) -> dict[str, Any]:
    return dict(zip(names.split(), (each for group in groups for each in group), strict=True))


@torch.library.custom_op("heddle::gemm", mutates_args=())
def run(spec: str, names: str, tensors: list[Tensor], numbers: Sequence[Number]) -> list[Tensor]:
    """Allocates all the outputs, and computes them. `names` has a word for each operand."""
    outputs = description_in(spec).run(named(names, tensors, numbers))
    return list(outputs) if isinstance(outputs, tuple) else [outputs]


@torch.library.custom_op("heddle::gemm_into", mutates_args=("outputs",))
def run_into(
    spec: str, names: str, tensors: list[Tensor], numbers: Sequence[Number], outputs: list[Tensor]
) -> None:
    """Is given all the outputs: PyTorch lets no operator both write a list and return one."""
    description_in(spec).run(named(names, tensors, numbers, outputs))


@run.register_fake
def allocate(
    spec: str, names: str, tensors: list[Tensor], numbers: Sequence[Number]
) -> list[Tensor]:
    """The outputs that are not among the tensors, with no values yet."""
    # A symbolic number cannot be read, and no number bears on the outputs.
    binding = description_in(spec).bind(named(names, tensors, [0] * len(numbers)))
    return [allocator_for(each, torch_allocator, binding.device)() for each in binding.fresh()]


# As an operator, `allocate` is a single step to torch.compile, which sees only the `empty` in it.
torch.library.define("heddle::allocate", torch.library.infer_schema(allocate, mutates_args=()))
torch.library.impl("heddle::allocate", "CompositeImplicitAutograd", allocate)


@torch.library.custom_op("heddle::no_backward", mutates_args=())
def no_backward(spec: str, gradients: list[Tensor], like: Tensor) -> Tensor:
    """Raises when it runs. torch.compile traces a backward pass whether or not one will be run."""
    raise Error(
        f"heddle: `{description_in(spec).text.text}` has no backward pass: "
        "give it one with a torch.autograd.Function"
    )


@no_backward.register_fake
def _(spec: str, gradients: list[Tensor], like: Tensor) -> Tensor:
    return torch.empty_like(like)


def keep_forms(ctx: Any, inputs: tuple[Any, ...], output: list[Tensor]) -> None:
    ctx.spec, _, tensors, numbers = inputs
    ctx.forms = [(each.shape, each.dtype) if each.requires_grad else None for each in tensors]
    ctx.no_numbers = None if numbers else []  # PyTorch takes an empty list for one of tensors.


def refuse_backward(ctx: Any, gradients: list[Tensor]) -> tuple[Any, ...]:
    def refused(shape: torch.Size, dtype: torch.dtype) -> Tensor:
        like = gradients[0].new_empty(shape, dtype=dtype)
        return no_backward(ctx.spec, gradients, like)  # type: ignore[no-any-return]

    return None, None, [form and refused(*form) for form in ctx.forms], ctx.no_numbers


run.register_autograd(refuse_backward, setup_context=keep_forms)


def unwatched(tensors: Iterable[object]) -> bool:
    """Whether nothing traces or differentiates a call on these, so that it need not go through
    PyTorch's dispatcher. From Python, that takes several times as long as the call itself."""
    if torch.compiler.is_compiling() or torch._C._len_torch_dispatch_stack():
        return False
    if torch._C._is_torch_function_mode_enabled() or torch._C._is_tracing():
        return False
    for each in tensors:
        if type(each) is Tensor or type(each) is torch.nn.Parameter:
            if each.requires_grad and torch.is_grad_enabled():
                return False
        elif not isinstance(each, (int, float, NoneType)):
            return False
    return True


class Operator:
    """A description that PyTorch can trace. It is called as a `heddle.Description` is."""

    def __init__(self, description: Description) -> None:
        clauses = " | ".join(description.clauses)
        self.spec = json.dumps([description.text.text, clauses, description.declared])
        self.description = description
        self.outputs = tuple(description.text.outputs)

    def __call__(self, /, **operands: Tensor | Number) -> Any:
        if unwatched(operands.values()):
            return self.description.run(operands)
        tensors, numbers = {}, {}
        for name, operand in operands.items():
            if isinstance(operand, Tensor):
                tensors[name] = operand
            elif isinstance(operand, (int, float, complex, torch.SymInt, torch.SymFloat)):
                numbers[name] = operand
            else:
                raise refusal(name, "an operator takes only tensors and numbers")
        if any(name in tensors for name in self.outputs):
            outputs = self._write(tensors, numbers)
        else:
            outputs = run(self.spec, *spread(tensors, numbers))
        return outputs[0] if len(self.outputs) == 1 else tuple(outputs)

    def _write(self, tensors: dict[str, Tensor], numbers: dict[str, Number]) -> list[Tensor]:
        for name, tensor in tensors.items():
            if tensor.requires_grad and torch.is_grad_enabled():
                raise refusal(
                    name, "it requires a gradient, but a call that writes in place has none"
                )
        fresh = list(torch.ops.heddle.allocate(self.spec, *spread(tensors, numbers)))
        outputs = [tensors.pop(name) if name in tensors else fresh.pop(0) for name in self.outputs]
        names, *inputs = spread(tensors, numbers)
        run_into(self.spec, " ".join([names, *self.outputs]), *inputs, outputs)
        return outputs


def spread(tensors: dict[str, Tensor], numbers: dict[str, Number]) -> tuple[Any, ...]:
    return " ".join([*tensors, *numbers]), [*tensors.values()], [*numbers.values()]


def gemm(text: str, /, clauses: str = "", **declarations: Declaration) -> Operator:
    """`heddle.gemm`, as an operator. Make it outside the function that `torch.compile` is given."""
    return Operator(Description(text, clauses, declarations))
