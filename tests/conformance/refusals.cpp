// Checks come first: a refusal writes nothing, and names the operand and the numbers.
#include <support/check.hpp>

namespace conformance {
namespace {

using heddle::StatusCode;

std::string quoted(Role role) { return std::string("`") + name_of(role) + "`"; }

bool checks_alignment(const Spec& spec) { return !spec.unaligned && spec.backend != Backend::host; }

const Check negative("NegativeSizes", always, [](const Subject& subject) {
  for (const auto size :
       {&heddle::Problem::m, &heddle::Problem::n, &heddle::Problem::k, &heddle::Problem::batch}) {
    Trial trial(subject, {8, 8, 16});
    trial.call.problem.*size = -3;
    trial.expect_refusal(StatusCode::invalid_problem, {"-3"});
  }
});

const Check short_stride("ShortStride", always, [](const Subject& subject) {
  for (const Role role : all_roles) {
    if (!subject.spec.uses(role) || !is_matrix(role)) continue;
    Trial trial(subject, {8, 8, 16});  // A row-major `a` gets an ld of 15 for rows of 16.
    const Index extent = trial.views[role].extent();
    trial.call.operands[role].form = Argument::Form::with_ld;
    trial.call.operands[role].ld = extent - 1;
    trial.expect_refusal(StatusCode::invalid_stride,
                         {quoted(role), std::to_string(extent - 1), std::to_string(extent)});
  }
});

const Check null("NullPointer", always, [](const Subject& subject) {
  for (const Role role : all_roles) {
    if (!subject.spec.uses(role)) continue;
    Case problem(8, 8, 16);
    problem[role].null = true;
    problem[role].indirect = is_scalar(role);
    Trial(subject, problem).expect_refusal(StatusCode::null_pointer, {quoted(role)});
  }
});

const Check broken_promise("BrokenPromise", checks_alignment, [](const Subject& subject) {
  for (const Role role : {Role::a, Role::b, Role::d}) {
    const int width = bits(subject.spec.type_of(role));
    if (width == 128) continue;
    Case problem(16, 16, 32);
    problem[role].pad = 16;
    Trial trial(subject, problem);
    Argument& bound = trial.call.operands[role];
    const Argument good = bound;
    bound.data = trial.views[role].data + 8;
    trial.expect_refusal(StatusCode::misaligned, {quoted(role)});
    if (trial.views[role].groups() == 1) continue;
    bound = {Argument::Form::with_ld, good.data, good.ld + 64 / width};
    trial.expect_refusal(StatusCode::misaligned, {quoted(role)});
  }
});

const Check split_element(
    "PointerInsideAnElement", [](const Spec& spec) { return bits(spec.types.a) > 8; },
    [](const Subject& subject) {
      Trial trial(subject, {8, 8, 16});
      trial.call.operands[Role::a].data = trial.views[Role::a].data + 1;
      trial.expect_refusal(StatusCode::misaligned, {"`a`"});
    });

const Check overlap("OutputOverlapsAnInput", always, [](const Subject& subject) {
  for (const Role role : {Role::a, Role::b, Role::c, Role::bias}) {
    if (!subject.spec.uses(role)) continue;
    Trial trial(subject, {64, 64, 64});
    // `c` may be exactly `d`, so it starts a little later.
    trial.call.operands[role].data = trial.views[Role::d].data + (role == Role::c ? 16 : 0);
    trial.expect_refusal(StatusCode::overlap, {"`d`", quoted(role)});
  }
});

const Check self_overlap("OutputOverlapsItself", always, [](const Subject& subject) {
  Trial trial(subject, {128, 128, 16, 2});
  Argument& output = trial.call.operands[Role::d];
  output.form = Argument::Form::with_strides;
  for (const Index stride : {Index{0}, output.ld}) {
    output.batch_stride = stride;
    trial.expect_refusal(StatusCode::overlap, {"`d`"});
  }
});

const Check workspace_overlap(
    "WorkspaceOverlaps",
    [](const Spec& spec) { return spec.split_k > 1 && spec.backend != Backend::host; },
    [](const Subject& subject) {
      for (const Role role : {Role::a, Role::d}) {
        Case problem(64, 64, 1024);
        problem.workspace = 8 << 20;  // It holds the whole operand, which then touches no other.
        Trial trial(subject, problem);
        trial.call.operands[role].data = trial.call.workspace;
        trial.expect_refusal(StatusCode::overlap, {"workspace", quoted(role)});
      }
    });

// As in a blocked factorisation: `c` lies in the gaps between the lines of `d`.
const Check blocks(
    "BlocksOfOneArray",
    [](const Spec& spec) { return can_run_in_place(spec) && spec.layout_of(Role::d) >= 'a'; },
    [](const Subject& subject) {
      Case problem(32, 32, 16);
      problem[Role::c].ld = problem[Role::d].ld = 64;
      Trial trial(subject, problem);
      View& c = trial.views[Role::c];
      c.data = trial.views[Role::d].data + 32 * bits(c.type) / 8;
      trial.call.operands[Role::c].data = c.data;
      trial.fill(Role::c, {});
      if (!trial.run()) return;
      for (const oracle::Sample& sample : trial.samples()) {
        ASSERT_NEAR(sample.got.re, rounded(c.type, sample.want.re),
                    sample.slack + 0.01 * std::abs(sample.want.re));
      }
    });

const Check overflow("OffsetsWouldOverflow", always, [](const Subject& subject) {
  constexpr Index large = Index{1} << 40, larger = Index{1} << 62;
  for (const heddle::Problem sizes : {heddle::Problem{large, large, 128},
                                      {large, 128, large},
                                      {128, large, large},
                                      {128, 128, 128, larger},
                                      {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX}}) {
    Trial trial(subject, {128, 128, 128});
    trial.call.problem = sizes;
    trial.expect_refusal(StatusCode::invalid_problem);
  }
  for (const auto stride : {&Argument::ld, &Argument::batch_stride}) {
    Case problem(256, 8, 256, 40);
    problem[Role::a].shared = problem[Role::b].shared = true;  // Filling 40 of each takes long.
    Trial trial(subject, problem);
    trial.call.operands[Role::a].form = Argument::Form::with_strides;
    trial.call.operands[Role::a].*stride = larger;
    trial.expect_refusal(StatusCode::invalid_problem, {"`a`"});
  }
});

}  // namespace
}  // namespace conformance
