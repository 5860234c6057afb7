// A child process that does the GPU's work. A kernel that faults ruins its process's CUDA context,
// and one that hangs never returns, so only another process can go on to the next case.
#pragma once

#include <sys/types.h>

#include <functional>
#include <stdexcept>
#include <string>

namespace heddle::detail::bench {

class Worker {
 public:
  struct Reply {
    std::string text;
    bool fit = true;  ///< Whether the process can take another request.
  };

  struct Timeout : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  /// The child will answer by calling @p serve. The parent must never touch CUDA, which does not
  /// survive a fork.
  explicit Worker(std::function<Reply(int request)> serve) : serve_(std::move(serve)) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  /// Whether a child is alive.
  [[nodiscard]] bool running() const { return child_ > 0; }

  /// The answer to @p request, from a new child if there is none.
  /// Throws Timeout after @p seconds, and std::runtime_error if the child dies.
  std::string ask(int request, double seconds);

 private:
  void start();
  int stop();

  std::function<Reply(int)> serve_;
  pid_t child_ = 0;
  int socket_ = -1;
};

}  // namespace heddle::detail::bench
