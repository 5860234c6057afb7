#include <support/progress.hpp>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <system_error>

namespace conformance {
namespace {

void require(bool done, const char* call) {
  if (!done) throw std::system_error(errno, std::generic_category(), call);
}

Progress& shared_progress() {
  void* memory =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(memory != MAP_FAILED, "mmap");
  return *new (memory) Progress{};
}

std::string cause_of_death(int status) {
  if (WIFEXITED(status))
    return "the process ended with code " + std::to_string(WEXITSTATUS(status));
  return WTERMSIG(status) == SIGALRM ? "HUNG" : strsignal(WTERMSIG(status));
}

}  // namespace

Progress& progress() {
  static Progress& shared = shared_progress();
  return shared;
}

void report_failure(std::string_view why) {
  std::string line(why.substr(0, 600));
  std::ranges::replace(line, '\n', ' ');
  std::printf("FAIL %s [%s] %s\n", progress().test.letters, progress().with.letters, line.c_str());
  std::fflush(stdout);
}

void supervise(const std::function<void()>& work) {
  while (true) {
    const std::size_t first = progress().begun;
    const pid_t child = fork();
    require(child >= 0, "fork");
    if (child == 0) {
      work();
      std::exit(EXIT_SUCCESS);
    }
    int status = 0;
    require(waitpid(child, &status, 0) == child, "waitpid");
    if (status == 0) return;
    ++progress().failed;
    report_failure(cause_of_death(status));
    if (progress().begun == first) return;
  }
}

}  // namespace conformance
