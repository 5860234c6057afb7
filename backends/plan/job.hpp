/// @file
/// One call, checked and bound, as a backend receives it.
#pragma once

#include <heddle/backends/plan/plan.hpp>
#include <heddle/backends/ptx/launch.hpp>
#include <heddle/backends/tile/groups.hpp>
#include <heddle/backends/tile/view.hpp>

namespace heddle::backends {

/// What to compute. A column-major output has been turned into a row-major one, by computing its
/// transpose, so backends know only the one kind.
/// @tparam P  the Product
/// @tparam E  the Epilogue
/// @ingroup plan
template <class P, class E>
struct Job {
  /// The factors. One that is not read has no data.
  ViewsOf<typename P::Left, typename P::Right, typename P::Second::Left, typename P::Second::Right>
      factors;
  E epilogue;  ///< The rest of the expressions, and the outputs.
  /// The sizes. k is 0 if no product is used. Only with reductions can m or n be 0.
  Extents size;
  Index second_k;  ///< How much of that k is a second product's, if the two take turns. Else -1.
  GroupEnds ends;  ///< Where any groups end.
};

/// The highest OperandRequirement that a @p view of @p batch matrices of @p rows x @p columns meets
/// as it is.
template <class T, class L>
OperandRequirement requirement_met(const View<T, L>& view, Index rows, Index columns, Index batch) {
  // TMA takes 32-bit coordinates, with room for a tile past the edge, and strides of 40 bits.
  const bool mappable = view.batch_stride >= 0 && most(most(rows, columns), batch) < 1 << 30 &&
                        bytes_of<T>(most(view.ld, view.batch_stride)) < Index{1} << 40;
  return !view.aligned
             ? OperandRequirement::nothing
             : (mappable ? OperandRequirement::tensor_map : OperandRequirement::alignment);
}

/// Where to compute it.
struct Context {
  Device device;          ///< The GPU.
  cudaStream_t stream;    ///< The stream.
  char* workspace;        ///< The workspace.
  Index workspace_bytes;  ///< Its size, or 0 if there is none.
  Index max_sms;          ///< The most multiprocessors to use.

  /// The multiprocessors that may be used.
  [[nodiscard]] int sms() const { return static_cast<int>(least(max_sms, device.sms)); }

  /// Whether that leaves some out.
  [[nodiscard]] bool limited() const { return max_sms < device.sms; }

  /// The grid for @p items. Blocks stride through them, so a limit on it limits the SMs in use.
  [[nodiscard]] int blocks_for(Index items) const {
    return static_cast<int>(least(items, limited() ? max_sms : Index{1} << 30));
  }
};

/// All that is settled about a call by the time that its kernels are launched.
struct Launching {
  const Context& context;   ///< Where it runs.
  const CallProfile& call;  ///< What the choice was made from.
  const Choice& choice;     ///< How it runs.
};

}  // namespace heddle::backends
