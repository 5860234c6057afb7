// Cards that only the emulator can stand in for.
#include <emulator/emulator.hpp>
#include <support/check.hpp>

namespace conformance {
namespace {

namespace emulator = heddle::emulator;

// The emulator faults if a kernel asks for more shared memory than the card has.
const Check fits(
    "DefaultPlanFitsTheCard",
    [](const Spec& spec) { return !spec.pins_tile() && spec.backend != Backend::host; },
    [](const Subject& subject) {
      for (const emulator::Gpu gpu : {emulator::volta, emulator::turing, emulator::ada}) {
        if (gpu.architecture < first_to_run(subject.spec.backend)) continue;
        const emulator::Scope card({.gpu = gpu});
        SCOPED_TRACE(gpu.architecture);
        for (const Case& problem : {Case(512, 512, 72), Case(5, 200, 300)}) {
          expect_right(subject, problem);
        }
      }
    });

const Check default_stages(
    "DefaultStagesFitTheCard",
    [](const Spec& spec) {
      return spec.pins_tile() && spec.stages == 0 && spec.backend > Backend::host &&
             spec.backend < Backend::sm90;
    },
    [](const Subject& subject) {
      const bool ampere = subject.spec.backend == Backend::sm80;
      const emulator::Scope card({.gpu = ampere ? emulator::ada : emulator::turing});
      expect_right(subject, {20, 24, 5 * subject.spec.block().k});
    });

// TMA is slow over lines that are not in the matrix.
const Check boxes_inside(
    "NoBoxHangsOverTheLastLine",
    [](const Spec& spec) {
      return spec.backend == Backend::sm90 && spec.family != Family::mma && !spec.pins_tile();
    },
    [](const Subject& subject) {
      emulator::BoxCounts boxes;
      const emulator::Scope card({.gpu = emulator::hopper, .boxes = &boxes});
      for (Case problem : {Case(200, 328, 256), Case(40, 1000, 128), Case(520, 72, 192)}) {
        problem.aligned = true;
        expect_right(subject, problem.with_scalars(1, 0));
      }
      EXPECT_GT(boxes.loaded, 0);
      EXPECT_TRUE(boxes.overhanging[1] == 0 ||
                  (subject.spec.uses(Role::c) && !is_linear(subject.spec)));
    });

const Check too_old(
    "CardIsTooOld", [](const Spec& spec) { return spec.backend >= Backend::sm75; },
    [](const Subject& subject) {
      Trial trial(subject, {8, 8, 16});
      const emulator::Scope card({.gpu = emulator::volta});
      trial.expect_refusal(heddle::StatusCode::unsupported_device, {"70"});
    });

const Check too_small(
    "TooLittleSharedMemory", [](const Spec& spec) { return spec.backend > Backend::host; },
    [](const Subject& subject) {
      Trial trial(subject, {8, 8, 16});
      emulator::Gpu gpu = emulator::settings().gpu;
      gpu.shared_bytes = 333;
      const emulator::Scope card({.gpu = gpu});
      trial.expect_refusal(heddle::StatusCode::unsupported_device, {"shared memory", "333"});
    });

}  // namespace
}  // namespace conformance
