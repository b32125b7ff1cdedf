#include "tools/bench/behaviour/virtual_tree.h"

#include <utility>
#include <vector>

namespace townsfolk::bench {
namespace {

using behaviour::Status;
using NodePointer = std::unique_ptr<VirtualNode>;

// A sequence goes on after success, and a selector after failure.
template <Status kGoesOn>
class Chain final : public VirtualNode {
 public:
  template <typename... Children>
  explicit Chain(Children... children) {
    children_.reserve(sizeof...(children));
    (children_.push_back(std::move(children)), ...);
  }

  Status tick(Worker& npc, std::int64_t now_ms) override {
    for (std::size_t i = std::exchange(running_, 0); i < children_.size(); ++i) {
      const Status status = children_[i]->tick(npc, now_ms);
      if (status == Status::kRunning) running_ = i;
      if (status != kGoesOn) return status;
    }
    return kGoesOn;
  }

 private:
  std::vector<NodePointer> children_;
  std::size_t running_ = 0;
};

class Forever final : public VirtualNode {
 public:
  explicit Forever(NodePointer child) : child_(std::move(child)) {}

  Status tick(Worker& npc, std::int64_t now_ms) override {
    child_->tick(npc, now_ms);
    return Status::kRunning;
  }

 private:
  NodePointer child_;
};

class Wait final : public VirtualNode {
 public:
  explicit Wait(std::int64_t length_ms) : length_ms_(length_ms) {}

  Status tick(Worker& /*npc*/, std::int64_t now_ms) override {
    if (end_ms_ == 0) end_ms_ = now_ms + length_ms_;
    if (now_ms < end_ms_) return Status::kRunning;
    end_ms_ = 0;
    return Status::kSuccess;
  }

 private:
  std::int64_t length_ms_;
  std::int64_t end_ms_ = 0;
};

template <typename Work>
class Leaf final : public VirtualNode {
 public:
  explicit Leaf(Work work) : work_(work) {}

  Status tick(Worker& npc, std::int64_t /*now_ms*/) override {
    if constexpr (std::is_void_v<decltype(work_(npc))>) {
      work_(npc);
      return Status::kSuccess;
    } else {
      return work_(npc) ? Status::kSuccess : Status::kFailure;
    }
  }

 private:
  Work work_;
};

template <typename Work>
NodePointer leaf(Work work) {
  return std::make_unique<Leaf<Work>>(work);
}

NodePointer play(std::uint32_t animation) {
  return leaf([animation](Worker& npc) { npc.animation = animation; });
}

template <typename... Children>
NodePointer sequence(Children... children) {
  return std::make_unique<Chain<Status::kSuccess>>(std::move(children)...);
}

}  // namespace

NodePointer make_worker_tree(WorkerAnimations animations) {
  NodePointer rest =
      sequence(leaf([](Worker& npc) { return npc.energy < 20; }), play(animations.sit),
               std::make_unique<Wait>(1000), leaf([](Worker& npc) { npc.energy = 100; }));
  NodePointer eat = sequence(leaf([](Worker& npc) { return npc.hunger > 70; }),
                             play(animations.eat), leaf([](Worker& npc) { npc.hunger = 0; }));
  NodePointer work = sequence(leaf([](Worker& npc) { npc.energy -= 1; }),
                              leaf([](Worker& npc) { npc.hunger += 1.5; }), play(animations.work));
  return std::make_unique<Forever>(
      std::make_unique<Chain<Status::kFailure>>(std::move(rest), std::move(eat), std::move(work)));
}

}  // namespace townsfolk::bench
