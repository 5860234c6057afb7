// Offsets are 64-bit, and no limit of the grid shows through. For GPUs only.
#include <support/check.hpp>

namespace conformance {
namespace {

bool is_thorough_on_gpu(const Spec& spec) { return spec.thorough && machine::is_gpu(); }

// Checking 2^31 elements takes a good part of a second, so one row of each table does it.
const Check many_elements(
    "HugeOutput",
    [](const Spec& spec) {
      return is_thorough_on_gpu(spec) && spec.formula == Formula::product && spec.split_k == 0;
    },
    [](const Subject& subject) {
      const Case problem(32769, 65536, 16);
      expect_value(subject, problem.with_factors(row_cycle(7), constant(1)), 16 * (32768 % 7 + 1));
    });

const Check far_lines("HugeStrides", is_thorough_on_gpu, [](const Subject& subject) {
  for (const Role role : {Role::a, Role::b, Role::c, Role::d}) {
    if (!subject.spec.uses(role)) continue;
    Case problem(3, 8, 64);
    const Index lines = Trial(subject, problem).views[role].groups();
    const Index width = std::max(bits(subject.spec.type_of(role)), 16);
    problem[role].ld = Index{1} << 30;  // Or as much of that as fits in 16 GiB.
    while ((lines - 1) * problem[role].ld * width > Index{1} << 37) problem[role].ld /= 2;
    expect_right(subject, problem);
  }
});

const Check far_batches("HugeBatchStrides", is_thorough_on_gpu, [](const Subject& subject) {
  for (const Role role : {Role::a, Role::d}) {
    Case problem(3, 8, 64, 3);
    problem[role].gap = (Index{1} << 35) / std::max(bits(subject.spec.type_of(role)), 16);
    expect_right(subject, problem);
  }
});

const Check many_batches("HugeBatchCount", is_thorough_on_gpu, [](const Subject& subject) {
  for (const Index batch : {65535, 65536, 131072}) expect_right(subject, {16, 16, 8, batch});
});

const Check tall_bias(
    "HugeSideWithBias",
    [](const Spec& spec) { return machine::is_gpu() && spec.formula == Formula::bias_relu; },
    [](const Subject& subject) {
      Case tall = Case(655360, 10, 10).with_factors(constant(1), constant(1));
      tall[Role::bias].fill = column_index;
      expect_value(subject, tall, 10 + 9);
    });

const Check many_tiles("HugeSide", is_thorough_on_gpu, [](const Subject& subject) {
  const Index past_the_grid = Index{65536} * subject.spec.block().m + 1;
  expect_right(subject, {past_the_grid, 2, 2});
  expect_right(subject, {2, past_the_grid, 2});
});

}  // namespace
}  // namespace conformance
