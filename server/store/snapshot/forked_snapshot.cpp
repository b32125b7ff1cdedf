#include "server/store/snapshot/forked_snapshot.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <optional>
#include <tuple>

#include "server/store/files/file.h"

namespace townsfolk::store {
namespace {

constexpr int kPipeBytes = 1 << 20;
constexpr std::uint64_t kNoMorePieces = 0xFF;

struct PieceHead {
  std::uint64_t kind = kNoMorePieces;
  std::uint64_t size = 0;
};

// The kernel's sched_attr, which older C libraries do not declare.
struct Scheduling {
  std::uint32_t size = sizeof(Scheduling);
  std::uint32_t policy = 0;
  std::uint64_t flags = 0;
  std::int32_t niceness = 0;
  std::uint32_t priority = 0;
  std::uint64_t slice_ns = 0;
  std::uint64_t deadline_ns = 0;
  std::uint64_t period_ns = 0;
};

// The child's copy of a socket would keep it open, and its copy of the folder's lock would keep
// that locked.
void close_all_but(int kept) {
  const auto descriptor = static_cast<unsigned>(kept);
  if (close_range(0, descriptor - 1, 0) == 0 && close_range(descriptor + 1, ~0U, 0) == 0) return;
  for (long each = sysconf(_SC_OPEN_MAX); each-- > 0;) {
    if (each != kept) close(static_cast<int>(each));
  }
}

// If memory runs out, the kernel should kill the child. The save then fails, and the town goes on.
void raise_oom_score() {
  const int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
  if (score >= 0) std::ignore = write(score, "1000", 4);
}

[[noreturn]] void run_child(pid_t parent, const File& pipe, const Snapshot& take) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  close_all_but(pipe.descriptor());
  lower_thread_priority();
  raise_oom_score();
  const auto send = [&](PieceHead head, ByteView bytes) {
    pipe.write(std::as_bytes(std::span(&head, 1)));
    pipe.write(bytes);
  };
  try {
    take([&](Piece piece, ByteView bytes) {
      send({static_cast<std::uint64_t>(piece), bytes.size()}, bytes);
    });
    send({}, {});
  } catch (...) {
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

// The parent's end of a child that takes a snapshot.
class ForkedSnapshot {
 public:
  ForkedSnapshot(const Snapshot& take, ForkBuffer& buffer);
  ForkedSnapshot(const ForkedSnapshot&) = delete;
  ForkedSnapshot& operator=(const ForkedSnapshot&) = delete;
  // Kills the child if it still runs.
  ~ForkedSnapshot();

  void receive(const PieceSink& sink);

 private:
  std::optional<File> pipe_;
  pid_t child_ = -1;
};

ForkedSnapshot::ForkedSnapshot(const Snapshot& take, ForkBuffer& buffer) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("open", "a pipe");
  pipe_.emplace(ends[0], "the snapshot");
  const File writing_end(ends[1], "the snapshot");
  fcntl(ends[1], F_SETPIPE_SZ, kPipeBytes);

  // The child keeps all signals blocked. The handlers belong to the server, which ends the child
  // itself.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t parent = getpid();
  child_ = buffer.fork();
  if (child_ == 0) run_child(parent, writing_end, take);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (child_ < 0) throw_errno("fork", "a child to take the snapshot");
}

ForkedSnapshot::~ForkedSnapshot() {
  if (waitpid(child_, nullptr, WNOHANG) != 0) return;
  kill(child_, SIGKILL);
  while (waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void ForkedSnapshot::receive(const PieceSink& sink) {
  Bytes bytes;
  for (PieceHead head; pipe_->read(std::as_writable_bytes(std::span(&head, 1)));) {
    if (head.kind == kNoMorePieces) return;
    bytes.resize(head.size);
    if (!pipe_->read(bytes)) break;
    sink(static_cast<Piece>(head.kind), bytes);
  }
  throw StoreError("the child that took the snapshot died, perhaps for want of memory");
}

}  // namespace

Snapshot start_snapshot(Snapshot take, ForkBuffer* buffer) {
  if (buffer == nullptr) return take;
  return [child = std::make_shared<ForkedSnapshot>(take, *buffer)](const PieceSink& sink) {
    child->receive(sink);
  };
}

void lower_thread_priority() {
  constexpr int kNicenessMax = 19;
  // From Linux 6.12, a tick's thread that wakes up waits no longer than this for the core.
  constexpr std::uint64_t kSliceNs = 200'000;
  Scheduling scheduling{.policy = SCHED_BATCH,
                        .niceness = std::min(getpriority(PRIO_PROCESS, 0) + 10, kNicenessMax),
                        .slice_ns = kSliceNs};
  syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

}  // namespace townsfolk::store
