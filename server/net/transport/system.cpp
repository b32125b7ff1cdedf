#include "server/net/transport/system.h"

#include <sys/resource.h>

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
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  const rlim_t files = setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
  return files - std::min(kOtherFiles, files / 2);
}

}  // namespace townsfolk::net
