/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#define HEDDLE_KERNELS

namespace heddle::backends::ptx {
namespace {  // NOLINT(google-build-namespaces): as in the library.

struct ThisUnit {
  [[maybe_unused]] static constexpr int architectures[] = {HEDDLE_EMULATED_ARCHITECTURES};
};

}  // namespace
}  // namespace heddle::backends::ptx
