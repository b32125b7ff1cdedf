#include "server/sim/snapshot/cut.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace townsfolk::sim {

Cut::Cut(Buffers& buffers) : buffers_(&buffers) {
  if (buffers.in_use_.exchange(true)) {
    own_buffers_ = std::make_unique<Buffers>();
    buffers_ = own_buffers_.get();
  }
  ++buffers_->cut_count_;
}

Cut::~Cut() {
  if (buffers_ != nullptr) buffers_->in_use_ = false;
}

std::pair<std::shared_ptr<void>&, bool> Cut::buffer_of(const void* live, std::type_index type) {
  Buffers::Buffer& buffer = buffers_->buffers_[{live, type}];
  const std::uint64_t number = buffers_->cut_count_;
  return {buffer.copy, std::exchange(buffer.cut_number, number) != number};
}

// The jobs differ much in length, so each thread takes the next one when it is free.
void Cut::run_jobs() {
  std::atomic<std::size_t> taken = 0;
  tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), [&](int /*thread*/) {
    for (std::size_t job = 0; (job = taken++) < jobs_.size();) jobs_[job]();
  });
  jobs_.clear();
}

}  // namespace townsfolk::sim
