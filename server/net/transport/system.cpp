#include "server/net/transport/system.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

namespace townsfolk::net {

std::int64_t now_us() {
  using Clock = std::chrono::steady_clock;
  static const Clock::time_point start = Clock::now();
  return std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start).count();
}

std::uint64_t raise_socket_limit() {
  constexpr rlim_t kOtherFiles = 100;
  constexpr rlim_t kTableFilesMax = 32'768;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  const rlim_t files = setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
  // Linux doubles a process's table of files when it is full. With several threads, that stops the
  // caller for many milliseconds, so the table gets its full size now.
  const auto highest = static_cast<int>(std::min(files, kTableFilesMax) - 1);
  if (const int spare = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, highest); spare >= 0) close(spare);
  return files - std::min(kOtherFiles, files / 2);
}

}  // namespace townsfolk::net
