#include "worker.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

namespace heddle::detail::bench {
namespace {

constexpr std::size_t longest_reply = 1 << 16;

// An exception must end the child here, or it would go on as a second copy of its parent.
[[noreturn]] void answer(int socket, const std::function<Worker::Reply(int)>& serve) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int request = 0; recv(socket, &request, sizeof request, 0) > 0;) {
    const Worker::Reply reply = serve(request);
    const std::string packet = (reply.fit ? '+' : '-') + reply.text.substr(0, longest_reply - 1);
    std::fflush(stdout);
    send(socket, packet.data(), packet.size(), MSG_NOSIGNAL);
  }
  _exit(0);
}

}  // namespace

void Worker::start() {
  std::array<int, 2> ends{};
  std::fflush(stdout);
  child_ = socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) == 0 ? fork() : -1;
  if (child_ < 0) {
    throw std::system_error(errno, std::generic_category(), "could not start a worker process");
  }
  close(ends[child_ == 0 ? 0 : 1]);
  if (child_ == 0) answer(ends[1], serve_);
  socket_ = ends[0];
}

int Worker::stop() {
  int status = 0;
  if (running()) {
    kill(child_, SIGKILL);
    waitpid(child_, &status, 0);
    close(socket_);
    child_ = 0;
  }
  return status;
}

std::string Worker::ask(int request, double seconds) {
  if (!running()) start();
  send(socket_, &request, sizeof request, MSG_NOSIGNAL);
  pollfd ready{socket_, POLLIN, 0};
  if (poll(&ready, 1, static_cast<int>(std::min(seconds, 1e6) * 1000)) == 0) {
    stop();
    throw Timeout("it did not finish in time: it hangs, or needs a longer --timeout");
  }
  std::string packet(longest_reply, '\0');
  const ssize_t length = recv(socket_, packet.data(), packet.size(), 0);
  if (length <= 0) {
    const int status = stop();
    throw std::runtime_error(
        std::string("the worker process ended: ") +
        (WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it called exit"));
  }
  if (packet[0] == '-') stop();
  return packet.substr(1, length - 1);
}

}  // namespace heddle::detail::bench
