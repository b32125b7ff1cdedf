#include "tests/sim/scene.h"

#include <algorithm>
#include <stdexcept>

#include "tests/support/files.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

Options with_recording(Options options) {
  options.record_trace = true;
  return options;
}

}  // namespace

std::shared_ptr<const world::World> world_from(const std::string& text,
                                               const std::map<std::string, std::string>& files,
                                               std::shared_ptr<const world::World> previous,
                                               world::Inventories earlier) {
  const test::ScratchFolder folder;
  for (const auto& [name, bytes] : files) folder.write(name, bytes);
  const auto [world, found] =
      world::load_world(folder.write("world.yaml", text),
                        {.previous = std::move(previous), .earlier = std::move(earlier)});
  if (!world) throw std::runtime_error(found.text());
  return world;
}

std::uint64_t seed_count(std::uint64_t usual) {
  const char* given = std::getenv("TOWNSFOLK_SEEDS");
  return given != nullptr ? std::stoull(given) : usual;
}

schedule::Moment moment(const std::string& time, std::int64_t day) {
  return schedule::Moment::on(day, schedule::parse_time_of_day(time).value().seconds({}));
}

Scene::Scene(std::shared_ptr<const world::World> world, Options options)
    : town(std::move(world), with_recording(std::move(options))) {
  log_trace();
}

void Scene::log_trace() {
  for (const Note& note : town.notes()) notes_.push_back({note, town.current_tick(), town.now()});
  for (const TraceEvent& traced : town.trace_events()) {
    log_.push_back({traced, town.current_tick(), town.now()});
    if (traced.kind == TraceEvent::Kind::kActivityEnded) activities_.erase(traced.npc);
    if (traced.kind == TraceEvent::Kind::kActivityStarted) {
      activities_[traced.npc] = town.world().templates[traced.activity];
    }
  }
}

const proto::Changes& Scene::tick(std::vector<proto::Command> commands) {
  changes_ = town.tick(std::move(commands));
  log_trace();
  if (on_tick) on_tick(changes_);
  return changes_;
}

proto::Outcome Scene::order(const v1::Order& message) {
  return tick({proto::Order{.message = std::make_shared<v1::Order>(message)}}).outcomes.at(0);
}

void Scene::run_ticks(proto::Tick ticks) {
  for (; ticks > 0; --ticks) tick();
}

void Scene::run_until(const std::string& time, std::int64_t day) {
  for (const schedule::Moment end = moment(time, day); town.now() < end;) tick();
}

void Scene::set_clock(const std::string& time, std::int64_t day) {
  tick({proto::SetClock{{day, static_cast<double>(moment(time).time_s())}}});
}

std::string Scene::activity(world::NpcId npc) const {
  const auto found = activities_.find(npc);
  return found == activities_.end() ? "" : found->second;
}

int Scene::count_doing(const std::string& activity) const {
  if (activity.empty()) return static_cast<int>(town.counters().npcs_by_activity[0]);
  int count = 0;
  for (const auto& [npc, doing] : activities_) count += doing == activity ? 1 : 0;
  return count;
}

std::vector<Scene::NoteEntry> Scene::notes(std::string_view event) const {
  std::vector<NoteEntry> found;
  std::ranges::copy_if(notes_, std::back_inserter(found),
                       [&](const NoteEntry& note) { return note.event == event; });
  return found;
}

double Scene::measure(std::string_view name, std::string_view label_value) const {
  double sum = 0;
  for (const Metric& each : town.counters().measures) {
    const bool labelled = label_value.empty() || each.label.value == label_value ||
                          each.second_label.value == label_value;
    if (each.name == name && labelled) sum += each.value;
  }
  return sum;
}

std::optional<glm::vec3> Scene::position(world::NpcId npc) const {
  const proto::Truth truth = town.truth();
  const auto found = std::ranges::find(truth, npc, &proto::TrueNpc::npc);
  return found == truth.end() ? std::nullopt : std::optional(found->position);
}

std::vector<Scene::Entry> Scene::entries(TraceEvent::Kind kind, const std::string& activity) const {
  std::vector<Entry> found;
  std::ranges::copy_if(log_, std::back_inserter(found), [&](const Entry& entry) {
    return entry.kind == kind &&
           (activity.empty() || town.world().templates[entry.activity] == activity);
  });
  return found;
}

const std::string& Scene::place_name(const Entry& entry) const {
  return town.world().places.at(entry.place).name;
}

}  // namespace townsfolk::sim
