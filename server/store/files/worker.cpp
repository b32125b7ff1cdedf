#include "server/store/files/worker.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace townsfolk::store {
namespace {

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

}  // namespace

Worker::Worker(bool in_line) {
  if (!in_line) thread_ = std::thread([this] { run(); });
}

Worker::~Worker() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Worker::post(std::function<void()> job) {
  if (!thread_.joinable()) {
    job();
    return;
  }
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  changed_.notify_all();
}

void Worker::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return jobs_.empty(); });
}

void Worker::wait_until_idle(std::chrono::microseconds at_most) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, at_most, [this] { return jobs_.empty(); });
}

void Worker::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    std::function<void()> job = std::move(jobs_.front());
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
    jobs_.pop_front();
    changed_.notify_all();
  }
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
