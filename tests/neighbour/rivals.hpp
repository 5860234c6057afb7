/// @file
/// A user's global functions and operators, with the names of the library's own.
#pragma once

#include <cuda_fp16.h>

/// A better match for a `__half` than any template.
template <class To>
__host__ __device__ To convert(__half pixel) {
  return To(__half2float(pixel) / 255);
}

/// Fails the build as soon as a call merely considers the function that returns it.
template <class... Arguments>
struct Trap {
  static_assert(sizeof...(Arguments) > 99,
                "a call in the library found one of the user's functions");
  using Type = void;
};

#define RIVAL(name)                                 \
  template <class First = void, class... Arguments> \
  typename Trap<Arguments...>::Type name(Arguments&&...);

// The library calls these unqualified, since it gives them nothing but numbers.
RIVAL(bytes_of)
RIVAL(ceil_div)
RIVAL(inside)
RIVAL(least)
RIVAL(most)
RIVAL(round_up)
// Some of those that get the user's types.
RIVAL(add)
RIVAL(binding_of)
RIVAL(call)
RIVAL(choose)
RIVAL(lift)
RIVAL(multiply)
RIVAL(profile_of)
RIVAL(widen)
