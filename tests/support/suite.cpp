#include <support/machine.hpp>
#include <support/progress.hpp>
#include <support/suite.hpp>

#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace conformance {
namespace {

/// One broken kernel fails dozens of tests, which would bury the next.
constexpr int most_failures = 3;

unsigned seconds_for_a_test() {
  const char* seconds = std::getenv("HEDDLE_TEST_SECONDS");
  return seconds == nullptr ? 0 : std::strtoul(seconds, nullptr, 10);
}

class Examination : public testing::Test {
 public:
  Examination(Entry entry, std::function<void()> body)
      : entry_(std::move(entry)), body_(std::move(body)) {}

  void TestBody() override {
    progress().begun = entry_.number + 1;
    if (!entry_.built) GTEST_SKIP() << "not built for an architecture that has this backend";
    if (!machine::runs(entry_.backend)) GTEST_SKIP() << "no GPU that runs this backend";
    if (testing::UnitTest::GetInstance()->current_test_suite()->failed_test_count() >=
        most_failures) {
      GTEST_SKIP() << "it has failed enough";
    }
    machine::become(entry_.backend);
    try {
      body_();
    } catch (const machine::OutOfMemory&) {
      GTEST_SKIP() << "too little memory";
    }
  }

 private:
  Entry entry_;
  std::function<void()> body_;
};

/// Takes the place of GoogleTest's printer, which would write two lines for each of 8000 tests.
class Report : public testing::EmptyTestEventListener {
  void OnTestSuiteStart(const testing::TestSuite&) override { ++progress().descriptions; }

  void OnTestStart(const testing::TestInfo& test) override {
    progress().test.set(std::string(test.test_suite_name()) + "." + test.name());
    progress().with.set("");
    reported_ = false;
    alarm(seconds_for_a_test());
  }

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed() || std::exchange(reported_, true)) return;
    const std::string_view message = result.summary();
    report_failure(message.starts_with("Failed\n") ? message.substr(7) : message);
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    if (result.Failed() && !machine::alive()) _exit(EXIT_FAILURE);
    ++(result.Failed() ? progress().failed
                       : (result.Skipped() ? progress().skipped : progress().passed));
    alarm(0);
  }

  bool reported_ = false;
};

}  // namespace

void register_test(const Entry& entry, const char* check, const std::function<void()>& body) {
  testing::RegisterTest(entry.name.c_str(), check, nullptr, nullptr, __FILE__, __LINE__,
                        [entry, body] { return new Examination(entry, body); });
}

int run_suite(int argc, char** argv, std::size_t entries, void (*register_tests)(std::size_t)) {
  const auto run_the_rest = [=] {
    for (std::size_t number = progress().begun; number < entries; ++number) register_tests(number);
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new Report);
    if (RUN_ALL_TESTS() != 0) progress().failed = std::max(progress().failed, 1);
  };
  testing::InitGoogleTest(&argc, argv);
  const auto start = std::chrono::steady_clock::now();
  if (seconds_for_a_test() > 0) {
    supervise(run_the_rest);
  } else {
    run_the_rest();
  }
  if (GTEST_FLAG_GET(list_tests)) return EXIT_SUCCESS;

  const Progress& all = progress();
  std::printf("%s: %d passed, %d failed, %d skipped; %d descriptions, %.1f s\n",
              GTEST_FLAG_GET(filter).c_str(), all.passed, all.failed, all.skipped, all.descriptions,
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  if (all.failed > 0 || all.passed + all.skipped == 0) return EXIT_FAILURE;
  return all.passed > 0 ? EXIT_SUCCESS : 77;
}

}  // namespace conformance
