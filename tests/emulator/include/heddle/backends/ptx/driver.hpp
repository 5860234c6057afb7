/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <emulator/hopper.hpp>

#include <cuda_runtime_api.h>

namespace heddle::backends::ptx {

inline decltype(&cuTensorMapEncodeTiled) tensor_map_encoder() {
  return emulator::encode_tensor_map;
}

}  // namespace heddle::backends::ptx
