#include "tests/store/town_dump.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <set>
#include <utility>
#include <vector>

#include "tools/report/forecast.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::store {
namespace {

// Adds the lines about one NPC, or about the town.
class Lines {
 public:
  Lines(std::string& dump, std::string subject) : dump_(dump), subject_(std::move(subject)) {}

  template <typename... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) const {
    dump_ += subject_ + ' ' + fmt::format(format, std::forward<Values>(values)...) + '\n';
  }

 private:
  std::string& dump_;
  std::string subject_;
};

void dump_record(const sim::NpcRecord& npc, const Lines& lines) {
  lines.add("{} name='{}' role='{}' home='{}'", npc.creature ? "creature" : "person", npc.name,
            npc.role, npc.home);
  lines.add("body at=({:.3f} {:.3f} {:.3f}) activity='{}' indoors={}", npc.position.x,
            npc.position.y, npc.position.z, npc.activity, npc.indoors);
  for (const auto& [kind, name, value] : npc.attributes) {
    const auto* number = std::get_if<double>(&value);
    lines.add("{}.{} {}", kind, name,
              number != nullptr ? fmt::format("{:.5g}", *number)
                                : std::string(std::get<std::string_view>(value)));
  }
}

void dump_day(const sim::Explanation& npc, const Lines& lines) {
  lines.add("schedule '{}'", npc.schedule);
  for (const sim::Explanation::Row& row : npc.today) {
    lines.add("row from={} until={} go='{}' do='{}' interruptible={} current={}", row.from_s,
              row.until_s, row.go, row.activity, row.interruptible, row.current);
  }
  lines.add("status '{}'", npc.status);
  for (const glm::vec3 turn : npc.route) lines.add("route ({:.3f} {:.3f})", turn.x, turn.z);
  for (const auto& node : npc.running_path) lines.add("node {} '{}'", node.id, node.label);
  for (const auto& [at, text] : npc.decisions) lines.add("decision at={} '{}'", at.ms, text);
}

void dump_memories(const v1::MindView& mind, const Lines& lines) {
  for (const v1::MindView::Memory& memory : mind.memories()) {
    lines.add(
        "memory {} {} about='{}' strength={:.4f} count={} tagged={} cell={} package={} base={} "
        "age={:.0f} since_recall={:.0f} recalled={:.4f} rate={:.4g}",
        memory.stage(), memory.kind(), memory.about(), memory.strength(), memory.count(),
        memory.tagged(), memory.cell_id(), memory.package_id(), memory.base_id(), memory.age_s(),
        memory.since_recall_s(), memory.recalled_strength(), memory.rate_per_s());
  }
}

void dump_goal(const v1::GoalView& goal, const Lines& lines) {
  lines.add("goal days={} left={} nightfalls={} because='{}'", goal.days(), goal.days_left(),
            goal.nightfalls(), goal.planned_because());
  for (const v1::GoalView::Attribute& attribute : goal.attributes()) {
    std::string history;
    for (const double value : attribute.history()) history += fmt::format(" {:.5g}", value);
    lines.add("history {} expected={:.5g} was{}", attribute.name(), attribute.expected(), history);
  }
  for (const v1::GoalView::Stretch& step : goal.plan()) {
    lines.add("plan '{}' from={} until={}", step.activity(), step.from_s(), step.until_s());
  }
}

void dump_creature(const v1::CreatureView& creature, const Lines& lines) {
  lines.add(
      "life female={} stage={} generation={} age={:.0f} lifespan={:.0f} length={:.4f} "
      "weight={:.4g} brood={} goal='{}'",
      creature.female(), creature.stage(), creature.generation(), creature.age_s(),
      creature.lifespan_s(), creature.length_m(), creature.weight_kg(), creature.carries_brood(),
      creature.goal());
}

void dump_faculties(const sim::Simulation& town, proto::NpcId id, const Lines& lines) {
  v1::Explanation explanation;
  town.explain_modules(id, explanation);
  dump_memories(explanation.mind(), lines);
  if (explanation.has_goal()) dump_goal(explanation.goal(), lines);
  if (explanation.has_creature()) dump_creature(explanation.creature(), lines);
}

void dump_whereabouts(sim::Simulation& town, proto::NpcId id, const Lines& lines) {
  const auto order = std::make_shared<v1::Order>();
  order->mutable_find_npcs()->add_npc_ids(id);
  const proto::Changes changes = town.apply({proto::Order{.message = order}});
  const v1::Whereabouts& npc = changes.outcomes.at(0).done->npcs().at(0);
  lines.add("held {}", npc.held());
  lines.add("walk place='{}' heading={:.3f} walking={} stranded={}", npc.place(), npc.heading_rad(),
            npc.walking(), npc.stranded());
}

void dump_census(const sim::Simulation& town, const Lines& lines) {
  v1::Census census;
  town.take_census(census);
  for (const v1::Census::Habitat& habitat : census.habitats()) {
    lines.add("habitat '{}' food={:.4f} tiles={}", habitat.name(), habitat.food_kg(),
              absl::BytesToHexString(habitat.tile_fullness()));
  }
  for (const v1::Census::Species& species : census.species()) {
    lines.add("species '{}' population={} eggs={}", species.name(), species.population(),
              species.eggs());
  }
}

void dump_shared_state(const sim::Simulation& town, const Lines& lines) {
  lines.add("clock name='{}' tick={} ms={}", town.world().name, town.current_tick(), town.now().ms);
  const sim::Counters counters = town.counters();
  lines.add("shows open={} slots_held={} waiting_for_room={}", counters.open_events,
            counters.slots_held, counters.waiting_for_room);
  for (const sim::Metric& measure : counters.measures) {
    if (measure.name == "blocks" || measure.name == "spawned_npcs" || measure.name == "held_npcs") {
      lines.add("count {} {}", measure.name, measure.value);
    }
  }
  for (const proto::TrueNpc& npc : town.truth()) {
    if (npc.animation == 0) continue;
    lines.add("animation {} '{}'", npc.npc, town.world().program.animations()[npc.animation]);
  }
  dump_census(town, lines);
}

}  // namespace

std::string dump_town(sim::Simulation& town) {
  std::string dump;
  dump_shared_state(town, {dump, "town"});
  std::vector<sim::NpcRecord> records;
  town.visit_records([&](const sim::NpcRecord& npc) { records.push_back(npc); });
  for (const sim::NpcRecord& npc : records) {
    const Lines lines(dump, std::to_string(npc.id));
    dump_record(npc, lines);
    if (!npc.creature) {
      dump_whereabouts(town, npc.id, lines);
      dump_day(town.explain(npc.id), lines);
    }
    dump_faculties(town, npc.id, lines);
  }
  return dump;
}

std::string dump_metadata(const SaveMetadata& metadata) {
  std::string dump;
  const Lines lines(dump, "town");
  lines.add("pace paused={} speed={}", metadata.pace.paused, metadata.pace.speed);
  for (const auto& [caller, receipts] : metadata.receipts.by_caller()) {
    std::uint64_t hash = 0;
    for (const proto::Receipt& receipt : receipts.latest) {
      hash = hash_bytes(view_of(receipt.answer), hash + receipt.request_id + receipt.fingerprint);
    }
    lines.add("receipts key={} count={} hash={}", std::get<0>(caller), receipts.latest.size(),
              hash);
  }
  return dump;
}

std::string dump_plans(const world::World& world) {
  std::string dump;
  for (const world::NpcId npc : world.living_npcs()) {
    if (world.goals->entries[world.group_of(npc).entry].days == 0) continue;
    const report::Forecast forecast(world, npc);
    for (const learning::Step& step : forecast.days.at(0).steps) {
      Lines(dump, std::to_string(npc))
          .add("step '{}' from={} until={}", world.goals->rules.activities[step.activity].name,
               step.starts, step.ends);
    }
  }
  return dump;
}

std::string ordered_facts(std::string_view dump) {
  const std::set<std::string> topics = {"clock",       "count",   "pace",      "receipts",
                                        "person",      "held",    "tree.rank", "tree.title",
                                        "tree.outlaw", "schedule"};
  std::string facts;
  for (const absl::string_view line :
       absl::StrSplit(absl::string_view(dump.data(), dump.size()), '\n', absl::SkipEmpty())) {
    const std::vector<std::string> words = absl::StrSplit(line, absl::MaxSplits(' ', 2));
    const std::string& topic = words.at(1);
    // Creatures come last, and chance decides which of them live.
    if (topic == "creature") break;
    if (topics.contains(topic) || topic.starts_with("trait.") || topic.starts_with("goal_at_")) {
      facts.append(line.data(), line.size()).push_back('\n');
    }
  }
  return facts;
}

}  // namespace townsfolk::store
