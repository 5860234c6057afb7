// The harness bites: it fails a right result that is then damaged in one place.
#include <support/check.hpp>

#include <gtest/gtest-spi.h>

namespace conformance {
namespace {

const Check bites(
    "HarnessNoticesDamage", [](const Spec& spec) { return spec.backend == Backend::host; },
    [](const Subject& subject) {
      Case problem(5, 7, 9, 2);
      problem[Role::d].pad = 64;
      problem.workspace = 16;
      Trial trial(subject, problem);
      const View& d = trial.views[Role::d];

      trial.run();
      trial.store(Role::d, {1, 4, 6}, d.load({1, 4, 6}).re > 0 ? -1 : 7);
      EXPECT_NONFATAL_FAILURE(trial.expect_right(), "d[1](4, 6)");

      for (std::uint8_t* stray : {d.data - 1, d.data + d.ld * bits(d.type) / 8 - 1,
                                  static_cast<std::uint8_t*>(trial.call.workspace) + 16}) {
        trial.run();
        *stray = 0;
        EXPECT_NONFATAL_FAILURE(trial.expect_right(), "wrote beside");
        *stray = 0xff;
      }
    });

}  // namespace
}  // namespace conformance
