/// @file
/// Which backend runs a description in each image of a translation unit.
#pragma once

#include <heddle/backends/runtime/describe.hpp>
#include <heddle/backends/runtime/execute.hpp>
#include <heddle/dsl/supported.hpp>

#include <boost/hana/reverse.hpp>

namespace heddle::detail {

/// The generations of code that @p Unit may hold. The host cannot tell sm_90 from sm_90a.
template <class Unit>
constexpr Generations generations_in() {
  Generations set = 0;
  for (const int architecture : Unit::architectures) {
    set |= only(generation_of(architecture, false)) | only(generation_of(architecture, true));
  }
  return set;
}

/// The backends that @p Unit compiles for the description @p G.
template <class Unit, class G>
class Dispatch {
  using Codes = Types<Constant<only(Generation::sm70)>, Constant<only(Generation::sm75)>,
                      Constant<only(Generation::sm80)>, Constant<only(Generation::sm90)>>;

  // A fold's step that adds one generation of the unit's code, if it takes this backend.
  template <class Backend>
  struct AddIfTaken {
    template <class Code>
    constexpr Generations operator()(Generations set, hana::basic_type<Code> /*code*/) const {
      using Taken = BackendFor<G, generations_in<Unit>() & Code::value>;
      return std::is_same_v<Taken, Backend> ? set | Code::value : set;
    }
  };

 public:
  /// The generations whose code holds the kernels of @p Backend.
  template <class Backend>
  static constexpr Generations compiled_for =
      hana::fold_left(Codes{}, Generations{0}, AddIfTaken<Backend>{});

  /// Calls @p visit with the `basic_type` of each backend that runs in some of the code in @p set.
  template <class Visit>
  static void for_each(Generations set, Visit visit) {
    hana::for_each(BackendsOf<G>{}, [&]<class Backend>(hana::basic_type<Backend> backend) {
      if constexpr (compiled_for<Backend> != 0) {
        if ((compiled_for<Backend> & set) != 0) visit(backend);
      }
    });
  }

  /// The refusal for a @p device on which none of them runs.
  static Status refusal(const Device& device) {
    std::string built;
    for (const int architecture : Unit::architectures)
      built += text({built.empty() ? "sm_" : ", sm_", architecture / 10});
    using Oldest = Found<decltype(hana::reverse(BackendsOf<G>{})), void, Honours, G, Constant<~0U>>;
    // Code for sm_90a, its PTX too, runs on Hopper alone.
    const bool lacks_ptx = device.built_for == 0 && device.architecture > 900 &&
                           (generations_in<Unit>() & only(Generation::sm90)) != 0;
    return detail::refuse(
        StatusCode::unsupported_device,
        {"no kernel was compiled for this device: it is sm_", device.architecture / 10,
         ", the code was built for ", built, ", and the description needs ", Oldest::needs,
         lacks_ptx ? ". GPUs after Hopper need PTX for compute_90 too: build for "
                     "`90a-real;90-virtual` in CMake, or with nvcc's -arch=sm_90a"
                   : ""});
  }
};

/// The Execution of @p G, with the Epilogue @p E, on @p Backend.
template <class Unit, class G, class Backend, class E>
using ExecutionOn =
    backends::Execution<Unit, Dispatch<Unit, G>::template compiled_for<Backend>,
                        Anatomy<G>::promised,
                        Anatomy<G>::request().fixed_slices() != 1 && !Anatomy<G>::request().serial,
                        typename Anatomy<G>::Product, E>;

/// The line that says how the Side @p S, on the left or the @p Right, is decoded in the Product @p
/// P.
template <class P, class S, bool Right>
std::string decoding_of() {
  using F = FactorOf<S, Right>;
  using T = typename F::Element;
  std::string how;
  if constexpr (Narrow<T> && Float16<typename P::Wide>)
    how = text({"widened from ", name_of<T>, " to ", name_of<typename P::Wide>, " in registers"});
  if constexpr (backends::is_scaled<F>) {
    how += text({how.empty() ? "" : ", and ", "scaled by `", S::Scale::Matrix::name,
                 "` in blocks of ", F::Blocks::across, " x ", F::Blocks::deep, " along k"});
    if (Float16<typename P::Wide> && !backends::scales_exactly<F, typename P::Wide>())
      how += ", through float: scales of the wide type, with whole zeros, are quicker";
  }
  return how.empty() ? how : text({"note: `", S::Matrix::name, "` is ", how, "\n"});
}

/// The lines that say why @p G, on @p Backend, does not run on something faster.
/// @param wants_flag  whether Hopper's kernels are missing only because sm_90a was not built for
template <class G, class Backend>
std::string notes_on(bool wants_flag) {
  using S = Schedule<G>;
  using P = typename Anatomy<G>::Product;
  using Is = Anatomy<G>;
  std::string notes;
  if constexpr (P::scaled ||
                (Float16<typename P::Wide> && !std::is_same_v<typename P::A, typename P::B>)) {
    notes = detail::decoding_of<P, typename Is::First::Left, false>() +
            detail::decoding_of<P, typename Is::First::Right, true>();
    if constexpr (Is::own_left) notes += detail::decoding_of<P, typename Is::Last::Left, false>();
    if constexpr (Is::own_right) notes += detail::decoding_of<P, typename Is::Last::Right, true>();
    if (std::is_same_v<Backend, backends::Sm90> && S::family == backends::Family::any &&
        Lowering<G, Backend>::list[0].family == backends::Family::mma)
      notes += "note: wgmma cannot decode beside these words or clauses, so mma.sync does\n";
  }
  if constexpr (std::is_void_v<typename S::Backend> && !std::is_same_v<Backend, backends::Sm90>) {
    if constexpr (legal<typename Lowering<G, backends::Sm90>::Verdict>) {
      if (wants_flag)
        notes +=
            "note: on Hopper, sm90 is faster: build for sm_90a (-gencode "
            "arch=compute_90a,code=sm_90a)\n";
    } else {
      notes += "note: sm90 cannot honour the clauses; add `sm90` to see why\n";
    }
  }
  if (Lowering<G, Backend>::list[0].family == backends::Family::simt &&
      S::family == backends::Family::any) {
    notes += OneOf<float, typename P::A, typename P::B> && S::precision == backends::Precision::full
                 ? "note: float is multiplied in full, by simt; `split_f16`, `split_tf32` or "
                   "`tf32` would use tensor cores\n"
                 : text({"note: the tensor cores of ", Backend::name, " do not take ",
                         name_of<typename P::A>, " x ", name_of<typename P::B>, " into ",
                         name_of<typename P::Sum>, " in this way, so it falls back to simt\n"});
  }
  if constexpr (S::template has<keys::Invariant>) {
    notes += "note: `invariant` fixes the order of additions, so k is sliced only by a clause\n";
  }
  if constexpr (Anatomy<G>::request().ends_in_kernel() && !S::template has<keys::SplitK>) {
    notes += "note: beside a reduction or groups, k is sliced only by a clause\n";
  }
  return notes;
}

/// What puts the kernels of @p G into words.
template <class G, class Is = Anatomy<G>>
inline constexpr backends::Narrator narrator_of{
    {Is::transposed ? Is::B::name : Is::A::name, Is::transposed ? Is::A::name : Is::B::name,
     Is::transposed ? Is::B2::name : Is::A2::name, Is::transposed ? Is::A2::name : Is::B2::name},
    Is::transposed,
    Anatomy<G>::promised};

}  // namespace heddle::detail
