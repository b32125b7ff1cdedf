#include "server/sim/values/conditions.h"

#include <fmt/format.h>

namespace townsfolk::sim {
namespace {

std::uint64_t digest_of(const behaviour::Value& value) {
  std::uint64_t digest = combine(static_cast<std::uint64_t>(value.kind),
                                 value.has_items() ? value.count : value.integer);
  for (const behaviour::Value& item : value.items()) digest = combine(digest, digest_of(item));
  return digest;
}

}  // namespace

Conditions::Conditions(Town& town, SpatialIndex& spatial, const WordHandlers& words,
                       Attributes& attributes, std::function<void(const std::string&)> warn)
    : TownHost(town),
      spatial_(spatial),
      words_(words),
      attributes_(attributes),
      warn_(std::move(warn)),
      runner_(town.world.program, *this, combine(town.world.seed, purpose("conditions"))) {
  if (town.world.program.code().conditions.empty()) return;
  town.hooks.metrics.connect([this](std::vector<Metric>& metrics) {
    metrics.push_back({"condition_faults_total", "Times that a condition had no value.",
                       Metric::Kind::kCounter, static_cast<double>(fault_count_)});
  });
}

bool Conditions::evaluate(behaviour::ConditionId id, Slot npc, schedule::Moment at,
                          std::uint64_t use) {
  const behaviour::Condition& condition = town_.world.program.code().conditions[id];
  npc_ = npc;
  at_ = at;
  // The time and the condition's text key the random numbers, so that no edit elsewhere moves them.
  runner_.set_time(at.ms, at.ms);
  const auto [value, fault] = runner_.evaluate(
      condition.expression, {static_cast<behaviour::TreeId>(condition.text_hash + use), nullptr,
                             condition.reads_npc ? attributes_.of(npc) : nullptr, npc.index()});
  if (fault == behaviour::Fault::kNone) return to_status(value) == behaviour::Status::kSuccess;
  report_fault(id, npc, fault);
  return false;
}

void Conditions::report_fault(behaviour::ConditionId id, Slot npc, behaviour::Fault fault) {
  const std::string& text = town_.world.program.code().conditions[id].text;
  ++fault_count_;
  town_.note(npc, "condition_failed", {{"when", text}, {"message", std::string(describe(fault))}});
  if (!warn_ || !warned_of_.insert(id).second) return;
  warn_(fmt::format("{}: warning: the condition {} has no value, and counts as false: {}",
                    town_.world.program.code().conditions[id].written_at, world::quote(text),
                    describe(fault)));
}

std::uint64_t Conditions::digest(const behaviour::Condition::TownPart& part) {
  constexpr std::int64_t kMinuteMs = 60'000;
  at_ = town_.now();
  if (part.reads_clock && part.expression.type.base != behaviour::Type::Base::kBool) {
    at_.ms -= schedule::floor_remainder(at_.ms, kMinuteMs);
  }
  const auto [value, fault] = runner_.evaluate(part.expression, {});
  return fault == behaviour::Fault::kNone ? digest_of(value) : 0;
}

int Conditions::count_near(behaviour::Company company, float radius_m) {
  return count_company(town_, spatial_, npc_, company, radius_m, near_);
}

int count_company(const Town& town, SpatialIndex& spatial, Slot npc, behaviour::Company company,
                  float radius_m, std::vector<Spot>& near) {
  const glm::vec3 here = town.crowd.coordinates(npc);
  if (company != behaviour::Company::kPlayers) {
    spatial.find_npcs(here, radius_m, near);
    return std::ranges::count_if(near, [&](const Spot& other) { return other.slot != npc; });
  }
  int count = 0;
  spatial.current(SpatialIndex::Group::kPlayers).for_each_within(here, radius_m, [&](const Spot&) {
    ++count;
  });
  return count;
}

}  // namespace townsfolk::sim
