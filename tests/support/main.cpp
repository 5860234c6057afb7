// Crosses the checks with the subjects, and reports each failed test in one line.
//
// With HEDDLE_TEST_SECONDS set, a test may take that long, and a subject that hangs, crashes or
// faults the GPU loses only its own results.
#include <support/check.hpp>
#include <support/progress.hpp>

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace conformance {
namespace {

/// One broken kernel fails dozens of tests, which would bury the next.
constexpr int most_failures = 3;

unsigned seconds_for_a_test() {
  const char* seconds = std::getenv("HEDDLE_TEST_SECONDS");
  return seconds == nullptr ? 0 : std::strtoul(seconds, nullptr, 10);
}

std::vector<const Check*>& checks() {
  static std::vector<const Check*> all;
  return all;
}

class Examination : public testing::Test {
 public:
  Examination(const Check& check, std::size_t subject) : check_(check), subject_(subject) {}

  void TestBody() override {
    const Subject& subject = subjects()[subject_];
    progress().begun = subject_ + 1;
    if (!subject.built) GTEST_SKIP() << "not built for an architecture that has this backend";
    if (!machine::runs(subject.spec.backend)) GTEST_SKIP() << "no GPU that runs this backend";
    if (testing::UnitTest::GetInstance()->current_test_suite()->failed_test_count() >=
        most_failures) {
      GTEST_SKIP() << "it has failed enough";
    }
    machine::become(subject.spec.backend);
    try {
      check_.body(subject);
    } catch (const machine::OutOfMemory&) {
      GTEST_SKIP() << "too little memory";
    }
  }

 private:
  const Check& check_;
  std::size_t subject_;
};

void register_tests(std::size_t number) {
  static const Check unsupported{
      "IsSupported", [](const Spec&) { return false; },
      [](const Subject&) { ADD_FAILURE() << "`supported` turns it down"; }};
  const Subject& subject = subjects()[number];
  const std::string suite = std::string(subject.table) + "/" + name_of(subject.spec);
  const bool rejected = subject.built && subject.run == nullptr;
  for (const Check* check : checks()) {
    if (rejected ? check != &unsupported : !check->applies(subject.spec)) continue;
    testing::RegisterTest(suite.c_str(), check->name, nullptr, nullptr, __FILE__, __LINE__,
                          [check, number] { return new Examination(*check, number); });
  }
}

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

void run_the_rest() {
  for (std::size_t number = progress().begun; number < subjects().size(); ++number) {
    register_tests(number);
  }
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new Report);
  if (RUN_ALL_TESTS() != 0) progress().failed = std::max(progress().failed, 1);
}

}  // namespace

Check::Check(const char* check_name, bool (*condition)(const Spec&), void (*test)(const Subject&))
    : name(check_name), applies(condition), body(test) {
  checks().push_back(this);
}

std::vector<Subject>& subjects() {
  static std::vector<Subject> all;
  return all;
}

}  // namespace conformance

/// Exits with 77, which CTest is told means "skipped", if every test was.
int main(int argc, char** argv) {
  using namespace conformance;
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
