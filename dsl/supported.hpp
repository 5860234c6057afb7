/// @file
/// Whether a description can run from this file, and on which policy classes.
#pragma once

#include <heddle/backends/host/host.hpp>
#include <heddle/backends/ptx/unit.hpp>
#include <heddle/dsl/rules.hpp>

#ifdef HEDDLE_KERNELS
#include <heddle/dsl/lowering.hpp>
#endif

namespace heddle {

/// @cond
namespace errors {
// clang-format off
HEDDLE_ERROR(NeedsNvcc,
  "only nvcc compiles a description for a GPU: move the call to a .cu file, or add `| host`",
  class output);
// clang-format on
}  // namespace errors
/// @endcond

namespace detail {

/// The translation unit that is being compiled.
using ThisUnit = backends::ptx::ThisUnit;

#ifndef HEDDLE_KERNELS
/// @cond
template <class G, class Backend>
struct Lowering : FirstError<errors::NeedsNvcc<Named<typename Anatomy<G>::Output>>> {};
template <class G>
struct BackendRules : Lowering<G, typename Schedule<G>::Backend> {};
/// @endcond
#endif

/// The CPU takes everything.
template <class G>
struct Lowering<G, backends::Host> {
  using Verdict = Legal;                                           ///< No rule is broken.
  using First = backends::HostGemm<typename Anatomy<G>::Product>;  ///< What computes it.
};

/// The first rule that the description @p G breaks, or Legal.
template <class G>
using VerdictOn = typename InTurn<LanguageRules<G>, Later<BackendRules, G>>::Verdict;

/// The backend that @p T names: itself, or that of a backend clause.
template <class T>
struct BackendIn : std::type_identity<T> {};
/// That of a clause.
template <class Backend>
struct BackendIn<Clause<keys::Backend, Backend>> : std::type_identity<Backend> {};

}  // namespace detail

/// @addtogroup running
/// @{

/// Whether a description of type @p G breaks no rule, on some backend. It never fails to compile,
/// and does not depend on the architectures that are being built for. Without nvcc, only
/// descriptions on `host` are supported.
template <class G, class Unit = detail::ThisUnit>
inline constexpr bool supported_v = detail::legal<detail::VerdictOn<std::remove_cvref_t<G>>>;

/// Whether a description breaks no rule: `supported_v` of its type.
template <class G, class Unit = detail::ThisUnit>
constexpr bool supported(const G& /*description*/) {
  return supported_v<G>;
}

/// The policy classes that a supported description of type @p G lowers to on @p Backend, which is
/// `backends::Sm80` or `decltype(sm80)`. Of several kernels, it names the one with the largest
/// tile.
template <class G, class Backend>
using lowered_t = typename detail::Lowering<
    std::remove_cvref_t<G>, typename detail::BackendIn<std::remove_cvref_t<Backend>>::type>::First;

/// @}

}  // namespace heddle
