// Runs cases on the GPU, and outlives those that fault or hang.
#pragma once

#include <heddle/benchmark/report.hpp>

#include "cases.hpp"
#include "worker.hpp"

namespace heddle::detail::bench {

/// Starts the GPU and the peers, and names them in its remarks. Throws if there is no GPU.
Report greet();

/// Measures one case in this process.
Report measure_case(const Case& chosen, bool explain);

class Session {
 public:
  /// Throws if there is no GPU.
  Session(const std::vector<Case>& cases, const Arguments& arguments);

  /// The card and the versions of CUDA and cuBLAS.
  [[nodiscard]] const std::string& machine() const { return machine_; }

  /// The outcome of case number @p index. Throws if it hangs or ends the worker.
  Report run(int index);

 private:
  Report serve(int request) const;
  Report ask(int request, double seconds);
  void warm_up();

  const std::vector<Case>* cases_;
  const Arguments* arguments_;
  Worker worker_;
  std::string machine_;
  std::map<const Kernel*, int> hangs_;
};

}  // namespace heddle::detail::bench
