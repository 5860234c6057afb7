// Crosses the checks with the layers.
#include <layers/check.hpp>
#include <support/suite.hpp>

namespace layers {
namespace {

std::vector<const Check*>& checks() {
  static std::vector<const Check*> all;
  return all;
}

/// Whether code for Ada multiplies with another instruction than code for Ampere does.
bool differs_on_ada(const Spec& spec) {
  const auto is_fp8 = [](Type type) { return type == Type::e4m3 || type == Type::e5m2; };
  return spec.backend == Backend::sm80 && is_fp8(spec.types.a) && is_fp8(spec.types.b);
}

void register_tests(std::size_t number) {
  const Subject& subject = subjects()[number];
  const conformance::Entry entry{
      number, std::string(subject.table) + "/" + subject.formula.name + "_" + name_of(subject.spec),
      subject.spec.backend, subject.built};
  if (subject.built && subject.run == nullptr) {
    register_test(entry, "IsSupported", [] { ADD_FAILURE() << "`supported` turns it down"; });
    return;
  }
  for (const Check* check : checks()) {
    if (!check->applies(subject)) continue;
    register_test(entry, check->name, [check, &subject] { check->body(subject); });
    if (machine::is_gpu() || !differs_on_ada(subject.spec)) continue;
    register_test(entry, (check->name + std::string("OnAda")).c_str(), [check, &subject] {
      machine::become_ada();
      check->body(subject);
    });
  }
}

}  // namespace

Check::Check(const char* check_name, bool (*condition)(const Subject&),
             void (*test)(const Subject&))
    : name(check_name), applies(condition), body(test) {
  checks().push_back(this);
}

std::vector<Subject>& subjects() {
  static std::vector<Subject> all;
  return all;
}

}  // namespace layers

int main(int argc, char** argv) {
  return conformance::run_suite(argc, argv, layers::subjects().size(), layers::register_tests);
}
