#include "switches.hpp"

#include <heddle/backends/ptx/mbarrier.hpp>
#include <support/progress.hpp>

#include <cstdio>
#include <cstdlib>

namespace mutation {
namespace {

/// The switch that is thrown, or -1.
const int chosen = [] {
  const char* number = std::getenv("HEDDLE_MUTANT");
  return number == nullptr ? -1 : static_cast<int>(std::strtol(number, nullptr, 10));
}();

/// Says, once for each test, that it reaches switch @p number. Only those tests try its mutant.
void report(int number) {
  static int reported[1024];
  const conformance::Progress& progress = conformance::progress();
  if (reported[number] == progress.passed + 1) return;
  reported[number] = progress.passed + 1;
  std::printf("REACHED %d %s\n", number, progress.test.letters);
}

}  // namespace

bool is(int number) {
  if (chosen < 0) report(number);
  return number == chosen;
}

void wait_flipped(std::uint32_t barrier, int parity) {
  heddle::backends::ptx::mbarrier_wait(barrier, parity ^ 1);
}

}  // namespace mutation
