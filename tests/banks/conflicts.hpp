/// @file
/// Counts the bank conflicts of the loaders and readers that a description lowers to.
#pragma once

#include <emulator/emulator.hpp>
#include <heddle/heddle.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace banks {

namespace emulator = heddle::emulator;
namespace ptx = heddle::backends::ptx;
using heddle::backends::Plan;

/// Runs @p body as one block, which must use shared memory in the way @p kind, without a conflict.
inline void expect_no_conflict(emulator::Passes emulator::BankCounts::* kind, int threads,
                               const std::function<void()>& body, const std::string& what) {
  emulator::BankCounts counts;
  const emulator::Scope counting({.banks = &counts});
  emulator::run({.blocks = 1,
                 .threads = threads,
                 .shared_bytes = 64 * 1024,
                 .cluster = 1,
                 .built_for = 800,
                 .compiled = true,
                 .kernel = &body,
                 .call = [](const void* function) {
                   ptx::wait_for_earlier_kernels();
                   (*static_cast<const std::function<void()>*>(function))();
                 }});
  EXPECT_GT((counts.*kind).needed, 0) << what;
  EXPECT_EQ((counts.*kind).conflicts, 0) << what << ", in " << (counts.*kind).needed << " passes";
}

/// Has a thread of @p Loader store a whole tile, in as many parts as it may want.
template <class Loader>
void fill_stage() {
  constexpr int side = 256;
  alignas(16) static char matrix[side * side * 16];
  const typename Loader::Source view{matrix, side, 0, false, true};
  Loader loader(view, 0, 0, side, side, ptx::thread_index());
  for (int part = 0; part < 64; ++part) loader.issue(part, ptx::shared_memory(), true);
  loader.publish(ptx::shared_memory());
  ptx::commit_copies();
  ptx::wait_for_copies<0>();
}

/// Has a warp read all the fragments of a @p Stage.
template <class Reader, class Stage, int StepMn, int StepK>
void read_stage() {
  for (int mn = 0; mn < Stage::mn; mn += StepMn) {
    for (int k = 0; k < Stage::k; k += StepK) {
      Reader::template read<Stage>(ptx::shared_memory(), mn, k);
    }
  }
}

/// One factor of one kernel, in words.
inline std::string name_of(const Plan& plan, bool left) {
  const auto& factor = left ? plan.a : plan.b;
  return heddle::detail::text({plan.backend, " ", plan.instruction.letters, ", tile ", plan.tile.m,
                               "x", plan.tile.n, "x", plan.tile.k,
                               left ? ", a: " : ", b: ", factor.loader, ", ", factor.layout});
}

inline void expect_clean_stores(void (*fill)(), int threads, const Plan& plan, bool left,
                                const char* layouts) {
  expect_no_conflict(&emulator::BankCounts::stores, threads, fill,
                     "stores of " + name_of(plan, left) + layouts);
}

inline void expect_clean_loads(void (*read)(), const Plan& plan, bool left, const char* layouts) {
  expect_no_conflict(&emulator::BankCounts::loads, 32, read,
                     "loads of " + name_of(plan, left) + layouts);
}

/// Checks both factors of the kernel with the policies @p P. TMA and wgmma are the hardware's own
/// affair, which leaves of Hopper's kernels the stores of the one that does without TMA.
template <class P>
void check_kernel(const char* layouts) {
  if constexpr (P::plan.thin()) {
    return;  // It has no stages.
  } else if constexpr (P::plan.family != heddle::backends::Family::wgmma) {
    using Mma = typename P::Mma;
    expect_clean_stores(fill_stage<typename P::LoaderA>, P::threads, P::plan, true, layouts);
    expect_clean_stores(fill_stage<typename P::LoaderB>, P::threads, P::plan, false, layouts);
    expect_clean_loads(read_stage<typename Mma::ReaderA, typename P::StageA, Mma::m, Mma::k>,
                       P::plan, true, layouts);
    expect_clean_loads(read_stage<typename Mma::ReaderB, typename P::StageB, Mma::n, Mma::k>,
                       P::plan, false, layouts);
  } else if constexpr (P::general) {
    expect_clean_stores(fill_stage<typename P::LoaderA::Inner>, 128, P::plan, true, layouts);
    expect_clean_stores(fill_stage<typename P::LoaderB::Inner>, 128, P::plan, false, layouts);
  }
}

template <class... Kernels>
void check_kernels(boost::hana::basic_tuple<boost::hana::basic_type<Kernels>...> /*kernels*/,
                   const char* layouts) {
  (check_kernel<Kernels>(layouts), ...);
}

/// Checks each kernel of @p A x @p B under the clauses @p schedule, which begin with a backend.
template <class A, class B, class LayoutA, class LayoutB, bool Xor>
void check_layouts(auto schedule, const char* layouts) {
  using namespace heddle;
  using Product = detail::Matmul<std::remove_const_t<decltype(matrix<"a", A, LayoutA>)>,
                                 std::remove_const_t<decltype(matrix<"b", B, LayoutB>)>, Xor>;
  using G = decltype(gemm(matrix<"d", detail::Common<A, B>, row_major> = Product{}) | schedule);
  check_kernels(typename detail::Lowering<G, typename detail::Schedule<G>::Backend>::Bundles{},
                layouts);
}

/// Checks each default kernel of @p A x @p B, with both factors along k and with both across it.
template <class A, class B = A, bool Xor = false>
void check(auto schedule) {
  check_layouts<A, B, heddle::row_major, heddle::col_major, Xor>(schedule, ", along k");
  if constexpr (!heddle::detail::Packed<A>) {
    check_layouts<A, B, heddle::col_major, heddle::row_major, Xor>(schedule, ", across k");
  }
}

}  // namespace banks
