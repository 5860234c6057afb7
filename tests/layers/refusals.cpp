// Calls that must be refused with nothing written, and the sharing of memory that is allowed.
#include <layers/check.hpp>

namespace layers {
namespace {

using heddle::StatusCode;

constexpr Case small{.m = 36, .n = 40, .k = 24, .batch = 2, .scalars_by_pointer = true};

/// Calls @p visit on each output, with each other operand that has memory.
void for_pairs(const Formula& formula, const std::function<void(int, int)>& visit) {
  for (const reference::Assignment& each : formula.assignments) {
    for (int other = 0; other < std::ssize(formula.operands); ++other) {
      if (other != each.output && formula.operands[other].has_memory()) visit(each.output, other);
    }
  }
}

/// Whether the operand @p input is an element-wise one that could lie just where @p output does.
bool could_be(const Subject& subject, int input, int output) {
  const Operand &in = subject.formula.operands[input], &out = subject.formula.operands[output];
  if (out.picked) return false;
  return !subject.formula.writes(input) && in.like > Role::b && in.kind == out.kind &&
         bits(in.type_in(subject.spec)) == bits(out.type_in(subject.spec)) &&
         in.layout_in(subject.spec) == out.layout_in(subject.spec);
}

const Check overlaps("OverlapsAreRefused", any_layer, [](const Subject& subject) {
  const Formula& formula = subject.formula;
  Trial trial(subject, small);
  const Call sound = trial.call;
  for_pairs(formula, [&](int output, int other) {
    if (could_be(subject, other, output)) return;
    trial.call = sound;
    trial.call.operands[other].data = sound.operands[output].data;
    trial.expect_refusal(StatusCode::overlap, "the output overlaps");
  });
  for (const reference::Assignment& each : formula.assignments) {
    const Operand& output = formula.operands[each.output];
    trial.call = sound;
    trial.call.operands[each.output].form = Argument::Form::with_strides;
    trial.call.operands[each.output].batch_stride = 0;
    if (!formula.is_shared_out(each.output)) trial.expect_refusal(StatusCode::overlap, output.name);
    if (subject.spec.backend == Backend::host && !formula.reduces()) continue;  // It needs none.
    trial.call = sound;
    trial.call.workspace = sound.operands[each.output].data;
    trial.call.workspace_bytes = std::max<std::size_t>(sound.workspace_bytes, 16);
    trial.expect_refusal(StatusCode::overlap);
  }
});

/// The pairs of an input and an output that can share their memory.
std::vector<std::pair<int, int>> alike(const Subject& subject) {
  const std::vector<Operand>& operands = subject.formula.operands;
  std::vector<std::pair<int, int>> pairs;
  for_pairs(subject.formula, [&](int output, int input) {
    if (could_be(subject, input, output) &&
        operands[input].type_in(subject.spec) == operands[output].type_in(subject.spec)) {
      pairs.emplace_back(input, output);
    }
  });
  return pairs;
}

// An input's old value is read, even where it is another name for an output. Under `partner` that
// would be a race between threads, so there a refusal will do.
const Check in_place(
    "InPlace", [](const Subject& subject) { return !alike(subject).empty(); },
    [](const Subject& subject) {
      const Formula& formula = subject.formula;
      for (const auto& [input, output] : alike(subject)) {
        Trial trial(subject, {.m = 70, .n = 72, .k = 8});
        trial.share(formula.operands[input].name, formula.operands[output].name);
        if (formula.is_under(reference::Word::partner, input)) {
          trial.expect_right_or(StatusCode::overlap);
        } else {
          trial.verify();
        }
      }
    });

const Check nulls("NullPointersAreRefused", any_layer, [](const Subject& subject) {
  Trial trial(subject, small);
  for (const Operand& operand : subject.formula.operands) {
    if (!operand.has_memory()) continue;
    void* data = std::exchange(trial.argument(operand.name).data, nullptr);
    trial.expect_refusal(StatusCode::null_pointer, operand.name);
    trial.argument(operand.name).data = data;
  }
});

const Check negative_depth(
    "NegativeDepthIsRefused", [](const Subject& subject) { return subject.formula.has("rank"); },
    [](const Subject& subject) {
      Trial trial(subject, small);
      trial.argument("rank").ld = -1;
      trial.expect_refusal(StatusCode::invalid_problem, "rank");
    });

const Check lone_columns(
    "ColumnsWithoutPartnersAreRefused",
    [](const Subject& subject) { return subject.formula.columns_step() > 1; },
    [](const Subject& subject) {
      Trial trial(subject, small);
      const heddle::Problem size = trial.call.problem;
      trial.call.problem = {size.m, size.n - subject.formula.columns_step() / 2, size.k,
                            size.batch};
      trial.expect_refusal(StatusCode::invalid_problem, "partner");
    });

// With less than it asked for, a call may find another way. With next to nothing, it cannot.
const Check cramped("TooSmallAWorkspace", reduces, [](const Subject& subject) {
  Trial trial(subject, ragged(subject));
  trial.give_workspace(trial.call.workspace_bytes - 1);
  trial.expect_right_or(StatusCode::workspace_too_small);
  for (const std::size_t bytes : {0, 3}) {
    trial.give_workspace(bytes);
    trial.expect_refusal(StatusCode::workspace_too_small, "workspace");
  }
});

}  // namespace
}  // namespace layers
