// Crosses the conformance suite's checks with its subjects.
#include <support/check.hpp>
#include <support/suite.hpp>

namespace conformance {
namespace {

std::vector<const Check*>& checks() {
  static std::vector<const Check*> all;
  return all;
}

void register_tests(std::size_t number) {
  static const Check unsupported{
      "IsSupported", [](const Spec&) { return false; },
      [](const Subject&) { ADD_FAILURE() << "`supported` turns it down"; }};
  const Subject& subject = subjects()[number];
  const Entry entry{number, std::string(subject.table) + "/" + name_of(subject.spec),
                    subject.spec.backend, subject.built};
  const bool rejected = subject.built && subject.run == nullptr;
  for (const Check* check : checks()) {
    if (rejected ? check != &unsupported : !check->applies(subject.spec)) continue;
    register_test(entry, check->name, [check, &subject] { check->body(subject); });
  }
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

int main(int argc, char** argv) {
  using namespace conformance;
  return run_suite(argc, argv, subjects().size(), register_tests);
}
