/// @file
/// The translation unit that is being compiled: whether it holds kernels, and for which GPUs.
#pragma once

#include <heddle/core/device.hpp>

#ifdef __CUDACC__
/// Defined where kernels can be compiled. In plain C++, only `host` runs.
#define HEDDLE_KERNELS
#endif

// A message, because a warning would fail the builds that have -Werror.
#if defined(__CUDACC_RDC__) && defined(__CUDA_ARCH_FEAT_SM90_ALL) && !defined(HEDDLE_ALLOW_RDC)
#pragma message( \
    "heddle: warning: -rdc=true makes Hopper's kernels much slower: compile this file without it (CMake's CUDA_SEPARABLE_COMPILATION), or define HEDDLE_ALLOW_RDC")
#endif

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

// Objects built with different flags hold different code for the same function: kernels for other
// architectures, or calls that mean another default stream. The linker would keep one of each name.
// So every such function, and every one that leads to it, is a template of ThisUnit, which gives it
// internal linkage.
namespace {  // NOLINT(google-build-namespaces)

/// The translation unit that is being compiled.
struct ThisUnit {
#ifdef HEDDLE_KERNELS
  /// The architectures that it is built for: 750 for sm_75. sm_90 and sm_90a are both 900.
  [[maybe_unused]] static constexpr int architectures[] = {__CUDA_ARCH_LIST__};
#endif
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr Generation this_pass = Generation::sm90;
#elif defined(__CUDA_ARCH__)
constexpr Generation this_pass = generation_of(__CUDA_ARCH__, false);
#else
/// The generation that this pass of the compiler builds code for.
constexpr Generation this_pass = Generation::none;
#endif

}  // namespace

/// @}

}  // namespace heddle::backends::ptx
