#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

#include "cognition/behaviour/runner.h"
#include "server/world/trees/template_library.h"
#include "tools/bench/behaviour/virtual_tree.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/measures.h"

namespace townsfolk::bench {
namespace {

using behaviour::Value;

// The workers, run by our behaviour tree runtime.
class CompiledWorkers final : public behaviour::Host {
 public:
  CompiledWorkers() : animations_(kWorkers) {
    world::Diagnostics found;
    const auto top = world::parse_yaml(kWorkerWorld, "workload", found);
    world::TemplateLibrary library(top.value(), {}, world::YamlReader("workload", found));
    tree_ = library.find("work").value();
    program_ = library.finish({});
    if (!found.ok()) throw std::logic_error(found.text());
    runner_.emplace(program_, *this, 1);
    state_bytes_ = program_.state_bytes(tree_);
    attribute_bytes_ = program_.initial_attributes().size();
    states_.resize(kWorkers * state_bytes_);
    attributes_.resize(kWorkers * attribute_bytes_);
    for (std::uint32_t npc = 0; npc < kWorkers; ++npc) {
      const Worker first = first_state(npc);
      program_.start({tree_}, instance(npc).state);
      program_.write_attribute(instance(npc).attributes, "energy", Value::of_integer(first.energy));
      program_.write_attribute(instance(npc).attributes, "hunger", Value::of_real(first.hunger));
    }
  }

  // Ticks in chunks, as the town does.
  void tick_all(std::int64_t tick) {
    constexpr std::uint32_t kChunkNpcs = 128;
    std::array<behaviour::Instance, kChunkNpcs> instances;
    std::array<behaviour::TickResult, kChunkNpcs> outcomes;
    runner_->set_time(tick);
    for (std::uint32_t first = 0; first < kWorkers; first += kChunkNpcs) {
      const std::uint32_t count = std::min(kChunkNpcs, kWorkers - first);
      for (std::uint32_t i = 0; i < count; ++i) instances[i] = instance(first + i);
      runner_->tick_all(std::span(instances).first(count), outcomes);
    }
  }

  void tick_singly(std::int64_t tick) {
    runner_->set_time(tick);
    for (npc_ = 0; npc_ < kWorkers; ++npc_) runner_->tick(instance(npc_));
  }

  bool matches(std::uint32_t npc, const Worker& other) {
    behaviour::ValueArena arena;
    const auto read = [&](std::string_view name) {
      return program_.read_attribute(instance(npc).attributes, name, arena).number();
    };
    return read("energy") == other.energy && read("hunger") == other.hunger &&
           animations_[npc] == other.animation;
  }

  std::size_t bytes_each() const { return state_bytes_ + attribute_bytes_; }
  behaviour::Symbol symbol(std::string_view text) const { return program_.find_text(text).value(); }

 private:
  void select(std::uint64_t npc) override { npc_ = static_cast<std::uint32_t>(npc); }
  void play_all(std::span<const std::uint64_t> npcs, behaviour::Symbol animation) override {
    for (const std::uint64_t npc : npcs) animations_[npc] = animation;
  }
  void play(behaviour::Symbol animation) override { animations_[npc_] = animation; }

  behaviour::Instance instance(std::uint32_t npc) {
    return {tree_, states_.data() + npc * state_bytes_, attributes_.data() + npc * attribute_bytes_,
            npc};
  }

  behaviour::Program program_;
  std::optional<behaviour::Runner> runner_;
  behaviour::TreeId tree_ = 0;
  std::size_t state_bytes_ = 0;
  std::size_t attribute_bytes_ = 0;
  std::vector<std::byte> states_;
  std::vector<std::byte> attributes_;
  std::vector<std::uint32_t> animations_;
  std::uint32_t npc_ = 0;
};

double median_ns_each(const std::vector<double>& tick_ms) {
  return median_of(tick_ms) * 1e6 / kWorkers;
}

void tick_everyone(Report& report) {
  constexpr std::int64_t kTicks = 200;
  CompiledWorkers ours;
  CompiledWorkers singly;
  const WorkerAnimations animations{ours.symbol("sit"), ours.symbol("eat"), ours.symbol("work")};
  std::vector<Worker> workers;
  std::vector<std::unique_ptr<VirtualNode>> trees;
  for (std::uint32_t npc = 0; npc < kWorkers; ++npc) {
    workers.push_back(first_state(npc));
    trees.push_back(make_worker_tree(animations));
  }
  std::vector<double> our_ms;
  std::vector<double> singly_ms;
  std::vector<double> baseline_ms;
  // The methods take turns, so that noise affects all of them, and each evicts the others from the
  // cache.
  for (std::int64_t tick = 1; tick <= kTicks; ++tick) {
    our_ms.push_back(time_ms([&] { ours.tick_all(tick); }));
    singly_ms.push_back(time_ms([&] { singly.tick_singly(tick); }));
    baseline_ms.push_back(time_ms([&] {
      for (std::uint32_t npc = 0; npc < kWorkers; ++npc) {
        trees[npc]->tick(workers[npc], tick * behaviour::kTickMs);
      }
    }));
  }
  for (std::uint32_t npc = 0; npc < kWorkers; ++npc) {
    if (!ours.matches(npc, workers[npc]) || !singly.matches(npc, workers[npc])) {
      throw std::logic_error("the trees disagree");
    }
  }
  report.note("tick_each", median_ns_each(our_ms), "ns");
  report.note("tick_each_without_batches", median_ns_each(singly_ms), "ns");
  report.note("virtual_tick_each", median_ns_each(baseline_ms), "ns");
  report.at_most("state_bytes", static_cast<double>(ours.bytes_each()), 128);
  report.at_least("speedup_over_virtual_nodes",
                  median_ns_each(baseline_ms) / median_ns_each(our_ms), 4);
}

const Part kTicking("ticking", tick_everyone);

}  // namespace
}  // namespace townsfolk::bench
