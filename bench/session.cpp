#include "session.hpp"

#include <cuda_runtime_api.h>

#include <iomanip>
#include <sstream>

namespace heddle::detail::bench {
namespace {

constexpr int greeting = -1;           // The request that comes before any case.
constexpr double start_seconds = 300;  // Loading cuBLAS from a cold disk can be slow.
constexpr int most_hangs = 2;

std::string encode(const Report& report) {
  std::ostringstream out;
  out << std::setprecision(17) << std::quoted(report.remarks);
  for (const auto& [name, value] : report.figures) out << ' ' << std::quoted(name) << ' ' << value;
  return out.str();
}

Report decode(const std::string& text) {
  std::istringstream in(text);
  Report report;
  in >> std::quoted(report.remarks);
  for (std::string name, value; in >> std::quoted(name) >> value;) {
    report.figures[name] = std::stod(value);
  }
  return report;
}

}  // namespace

Session::Session(const std::vector<Case>& cases, const Arguments& arguments)
    : cases_(&cases), arguments_(&arguments), worker_([this](int request) {
        const Report report = serve(request);
        return Worker::Reply{encode(report), cudaDeviceSynchronize() == cudaSuccess};
      }) {
  warm_up();
}

Report Session::run(int index) {
  const Case& chosen = cases_->at(index);
  int& hangs = hangs_[chosen.kernel];
  if (hangs == most_hangs) return {{}, "not tried, since this kernel has timed out twice"};
  if (!arguments_->in_process && !worker_.running()) warm_up();
  try {
    // Choosing among a peer's variants takes a third of the time again.
    const auto contenders = static_cast<double>(chosen.peers.size() + 1);
    return ask(index, arguments_->timeout + (1 + contenders) * chosen.options.seconds);
  } catch (const Worker::Timeout&) {
    ++hangs;
    throw;
  }
}

Report Session::serve(int request) const {
  try {
    return request == greeting ? greet() : measure_case(cases_->at(request), arguments_->explain);
  } catch (const std::exception& error) {
    return {{}, error.what()};
  }
}

Report Session::ask(int request, double seconds) {
  return arguments_->in_process ? serve(request) : decode(worker_.ask(request, seconds));
}

void Session::warm_up() {
  const Report report = ask(greeting, start_seconds);
  if (report.figures.empty()) throw std::runtime_error(report.remarks);
  machine_ = report.remarks;
}

}  // namespace heddle::detail::bench
