// Each object runs its own code, or says why it has none for the card, whatever it is linked with.
#include <linking/unit.hpp>
#include <support/trial.hpp>

#include <gtest/gtest.h>

namespace conformance {
namespace {

using heddle::StatusCode;

bool says(const std::string& text, const char* words) { return text.find(words) != text.npos; }

/// The backend that @p unit must use on a @p card, or nothing if it holds no code for it.
std::string backend_for(const std::string& unit, int card) {
  const bool ampere = card / 100 == 8, hopper = card == 900;
  if (unit == "sm_80") return ampere ? "sm80 mma" : "";
  if (unit == "compute_80") return card >= 800 ? "sm80 mma" : "";
  if (unit == "sm_90") return hopper ? "sm80 mma" : "";
  if (hopper) return "sm90 wgmma";
  if (unit == "sm_90a") return card > 900 ? "sm80 mma" : "";
  return ampere ? "sm80 mma" : (card == 750 ? "sm75 mma" : "");
}

TEST(WithoutGpu, EachObjectListsItsOwnKernels) {
  ASSERT_EQ(units().size(), 5U);
  for (const auto& [name, unit] : units()) {
    SCOPED_TRACE(name + ": " + unit.kernels);
    EXPECT_EQ(says(unit.kernels, "sm75 mma"), name == "several");
    EXPECT_TRUE(says(unit.kernels, "sm80 mma"));
    // The host's pass of the compiler cannot tell sm_90 from sm_90a.
    EXPECT_EQ(says(unit.kernels, "sm90 wgmma"), !name.ends_with("_80"));
  }
}

TEST(WithoutGpu, RunReturnsTheRuntimesError) {
  if (machine::architecture() != 0) GTEST_SKIP() << "a GPU is visible";
  alignas(16) static char memory[all_roles.size()][256];
  Call call{.problem = {8, 8, 8}};
  for (const Role role : all_roles) call.operands[role].data = memory[static_cast<int>(role)];
  for (const auto& [name, unit] : units()) {
    const heddle::Status status = unit.subject.run(call);
    EXPECT_EQ(status.code(), StatusCode::cuda_error) << name;
    EXPECT_NE(status.cuda_error(), cudaSuccess) << name;
    EXPECT_TRUE(says(status.message(), cudaGetErrorString(status.cuda_error()))) << name;
  }
}

TEST(OnGpu, EachObjectIsRightOrNamesBothArchitectures) {
  const int card = machine::architecture();
  if (card == 0) GTEST_SKIP() << "no GPU";
  for (const auto& [name, unit] : units()) {
    Trial trial(unit.subject, {200, 136, 328});
    const std::string backend = backend_for(name, card);
    const std::string plan = unit.subject.explain(trial.call);
    if (backend.empty()) {
      const std::string built =
          name == "several" ? "sm_75" : "sm_" + name.substr(name.find('_') + 1, 2);
      trial.expect_refusal(StatusCode::unsupported_device,
                           {built, "sm_" + std::to_string(card / 10)});
      EXPECT_EQ(cudaGetLastError(), cudaSuccess) << name << " left an error for the next call";
      continue;
    }
    EXPECT_TRUE(plan.starts_with(backend)) << name << ": " << plan;
    EXPECT_EQ(says(plan, "sm_90a"), card == 900 && backend != "sm90 wgmma") << name << ": " << plan;
    if (trial.run()) trial.expect_right();
  }
}

}  // namespace
}  // namespace conformance
