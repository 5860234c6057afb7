// Every build of this file has the same description, so the library's templates have the same
// arguments in each. Only what belongs to the test is hidden from the linker.
#include <linking/unit.hpp>
#include <support/enroll.hpp>

namespace conformance {
namespace {

constexpr Table table = Table{"linking"}.on(Backend::any, Family::any,
                                            {{.types = {Type::f16, Type::f16, Type::bf16},
                                              .formula = Formula::bias_relu,
                                              .tile = {64, 64, 64},
                                              .split_k = 1,
                                              .thorough = true}});

Unit this_unit() { return {subject<table, 0>(), hd::explain(describe<candidate<table, 0, 0>>())}; }

[[maybe_unused]] const bool added = units().emplace(BUILT_FOR, this_unit()).second;

}  // namespace
}  // namespace conformance
