#include "tools/scenario/tests/read_expectation.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cognition/behaviour/code.h"
#include "server/sim/module/order_checks.h"
#include "tools/scenario/format/keys.h"
#include "tools/scenario/format/values.h"

namespace townsfolk::scenario {
namespace {

using world::YamlNode;

constexpr std::array<std::string_view, 5> kMainKeys = {"someone", "everyone", "nobody", "count",
                                                       "town"};
constexpr double kLengthMaxS = kRunDaysMax * schedule::kSecondsPerDay;

// The value on one line, in YAML's style with brackets.
std::string written_text(const YamlNode& node) {
  if (!node.is_map() && !node.is_list()) return node.text;
  std::vector<std::string> parts;
  parts.reserve(node.items.size());
  for (const YamlNode& item : node.items) {
    parts.push_back((node.is_map() ? item.key + ": " : "") + written_text(item));
  }
  const std::string inside = fmt::format("{}", fmt::join(parts, ", "));
  return node.is_map() ? "{" + inside + "}" : "[" + inside + "]";
}

bool is_constant(const behaviour::Expression& expression) {
  using enum behaviour::Expression::Kind;
  const auto kind = expression.kind;
  return kind == kConstant || ((kind == kOperation || kind == kItems) &&
                               std::ranges::all_of(expression.items, is_constant));
}

class ExpectationReader {
 public:
  ExpectationReader(const YamlNode& node, const world::YamlReader& read,
                    const sim::WorldIndex& index, const CompiledConditions& conditions)
      : node_(node), read_(read), index_(index), conditions_(conditions) {}

  Expectation read() const {
    Expectation result{.written_at = node_.at};
    const YamlNode* main = find_main_key();
    if (main == nullptr) return result;
    result.title = read_.name(node_.find("name")).value_or(main->key + ": " + written_text(*main));
    result.sometime = read_.flag(node_.find("sometime")).value_or(false);
    result.window = window();
    if (main->key == "count") {
      read_bounds(result);
    } else {
      forbid({"at_least", "at_most"}, "it limits a 'count'; remove it, or use 'count'");
    }
    if (main->key == "town") {
      forbid({"only", "except", "where"}, "'town' is not about NPCs; remove it, or use 'everyone'");
      result.kind = Expectation::Kind::kTown;
      result.state.that = town_condition(main, "write it as `everyone: {that: ...}`");
      return result;
    }
    if (main->key == "someone") result.at_least = 1;
    if (main->key == "nobody") result.at_most = 0;
    if (main->key == "everyone") result.kind = Expectation::Kind::kEveryone;
    result.choice = choice();
    result.state = state(*main);
    if (result.state.late_over_s && (main->key != "nobody" || result.sometime)) {
      read_.error(main->at, "'late' works only as `nobody: {late: 5min}`, with no 'sometime'");
    }
    return result;
  }

 private:
  const YamlNode* find_main_key() const {
    if (!read_.is_map_of(&node_, "an expectation", kExpectationKeys)) return nullptr;
    const auto is_main = [](const YamlNode& value) {
      return std::ranges::count(kMainKeys, value.key) > 0;
    };
    if (std::ranges::count_if(node_.items, is_main) == 1) {
      return &*std::ranges::find_if(node_.items, is_main);
    }
    read_.error(node_.at, fmt::format("an expectation has exactly one of the keys {}; start each "
                                      "expectation with '- ', as in `- nobody: outdoors`",
                                      fmt::join(kMainKeys, ", ")));
    return nullptr;
  }

  void forbid(std::initializer_list<std::string_view> keys, std::string_view why,
              const YamlNode* map = nullptr) const {
    for (const std::string_view key : keys) {
      if (const YamlNode* value = (map != nullptr ? *map : node_).find(key)) {
        read_.error(value->key_at, fmt::format("'{}' cannot be used here, because {}", key, why));
      }
    }
  }

  void report(const YamlNode& value, const absl::Status& status) const {
    read_.error(value.at, std::string(status.message()));
  }

  // An empty list would silently mean something else than its writer meant.
  std::span<const YamlNode> some(const YamlNode* node) const {
    const std::span<const YamlNode> items = world::YamlReader::one_or_more(node);
    if (node != nullptr && items.empty()) {
      read_.error(node->key_at, fmt::format("'{}' is empty; fill it, or remove it", node->key));
    }
    return items;
  }

  behaviour::ConditionId condition(const YamlNode* node) const {
    if (!read_.text(node)) return behaviour::kNoCondition;
    const behaviour::ConditionId id = conditions_.at(node);
    if (is_constant(index_.world.program.code().conditions[id].expression)) {
      read_.error(node->at,
                  "this condition never changes, so it tests nothing; make it read a value, as in "
                  "$town.curfew or $purse > 0");
    }
    return id;
  }

  behaviour::ConditionId town_condition(const YamlNode* node, std::string_view remedy) const {
    const behaviour::ConditionId id = condition(node);
    if (id != behaviour::kNoCondition && index_.world.program.code().conditions[id].reads_npc) {
      read_.error(node->at,
                  fmt::format("'{}' is about the whole town, and this condition asks about one "
                              "NPC; {}",
                              node->key, remedy));
    }
    return id;
  }

  void read_bounds(Expectation& result) const {
    const std::size_t errors_before = read_.diagnostics().error_count();
    result.at_least = read_.integer(node_.find("at_least"), 0, world::kNpcsMax).value_or(0);
    result.at_most = read_.integer(node_.find("at_most"), 0, world::kNpcsMax);
    if (read_.diagnostics().error_count() > errors_before) return;
    if (result.at_least == 0 && !result.at_most) {
      read_.error(node_.at, "this 'count' can never fail; add 'at_most', or 'at_least' above 0");
    } else if (result.at_most && result.at_least > *result.at_most) {
      read_.error(node_.at, "'at_least' is above 'at_most'; exchange them");
    }
  }

  NpcSet npc_set(const YamlNode* list) const {
    NpcSet set;
    for (const YamlNode& item : some(list)) {
      const std::optional<std::string> name = read_.name(&item);
      if (!name) continue;
      if (const auto role = sim::index_in(index_.world.roles, "role or NPC", *name); role.ok()) {
        set.roles.insert(*role);
      } else if (const auto npc = index_.world.find_npc(*name)) {
        set.npcs.insert(*npc);
      } else {
        report(item, role.status());
      }
    }
    return set;
  }

  Choice choice() const {
    Choice result{.except = npc_set(node_.find("except")), .where = condition(node_.find("where"))};
    if (const YamlNode* only = node_.find("only")) result.only = npc_set(only);
    return result;
  }

  void read_place(const YamlNode* node, State& result) const {
    const std::optional<std::string> name = read_.name(node);
    if (!name) return;
    result.own = *name == "home" ? std::optional(world::kHome) : index_.world.find_own(*name);
    if (result.own) return;
    result.destination = index_.destination(*name);
    if (!result.destination) result.place = index_.place(*name);
    if (!result.destination && !result.place) report(*node, sim::unknown_place(index_, *name));
  }

  std::optional<behaviour::TreeId> template_named(const YamlNode* node) const {
    const std::optional<std::string> name = read_.name(node);
    if (!name) return std::nullopt;
    const auto tree = sim::index_in(index_.world.templates, "template", *name);
    if (tree.ok()) return *tree;
    report(*node, tree.status());
    return std::nullopt;
  }

  State state_in_one_word(const YamlNode& node) const {
    if (node.text == "indoors" || node.text == "outdoors") {
      return {.indoors = node.text == "indoors"};
    }
    read_.error(
        node.at,
        fmt::format("'{}' needs a state, and {} is none; write indoors, outdoors, or a map such as "
                    "{{at: shop, doing: keep_stall}} or {{late: 5min}}, and choose "
                    "NPCs with 'only'",
                    node.key, world::quote(written_text(node))));
    return {};
  }

  State state(const YamlNode& node) const {
    if (!node.is_map() || node.items.empty()) return state_in_one_word(node);
    read_.is_map_of(&node, "a state", kStateKeys);
    State result{.doing = template_named(node.find("doing")),
                 .indoors = read_.flag(node.find("indoors")),
                 .late_over_s = read_.duration_s(node.find("late"), 0, kLengthMaxS),
                 .that = condition(node.find("that"))};
    read_place(node.find("at"), result);
    if (const std::optional<bool> outdoors = read_.flag(node.find("outdoors"))) {
      forbid({"indoors"}, "'outdoors' says the same thing; keep one of them", &node);
      result.indoors = !*outdoors;
    }
    if (result.late_over_s) {
      forbid({"at", "indoors", "outdoors", "that"},
             "'late' goes only with 'doing'; choose NPCs with 'only' or 'where'", &node);
    }
    return result;
  }

  std::optional<std::int64_t> time_ms(std::string_view key) const {
    const std::optional<schedule::TimeOfDay> time = read_time(node_.find(key), read_);
    if (!time) return std::nullopt;
    const schedule::Sun sun = index_.world.clock.sun;
    return schedule::Moment::on(1 + time->days_later(sun), time->seconds(sun)).ms;
  }

  Window window() const {
    Window result{.when = town_condition(node_.find("when"), "put it in 'where'"),
                  .grace_s = read_.duration_s(node_.find("grace"), 0, kLengthMaxS).value_or(0)};
    for (const YamlNode& day : some(node_.find("day"))) {
      result.days.insert(read_day(&day, read_).value_or(1));
    }
    if (const std::optional<std::int64_t> at_ms = time_ms("at")) {
      forbid({"from", "until", "grace"}, "'at' gives one moment; keep one of them");
      const std::int64_t ticks_per_day = index_.world.clock.ticks_per_day;
      result.from_ms = *at_ms;
      result.has_from = result.has_until = true;
      result.length_ms = (schedule::kMsPerDay + ticks_per_day - 1) / ticks_per_day;
      return result;
    }
    result.has_from = node_.find("from") != nullptr;
    result.has_until = node_.find("until") != nullptr;
    result.from_ms = time_ms("from").value_or(0);
    const std::int64_t until_ms = time_ms("until").value_or(0);
    // Equal times give a whole day.
    result.length_ms =
        schedule::floor_remainder(until_ms - result.from_ms - 1, schedule::kMsPerDay) + 1;
    return result;
  }

  const YamlNode& node_;
  const world::YamlReader& read_;
  const sim::WorldIndex& index_;
  const CompiledConditions& conditions_;
};

}  // namespace

std::vector<const YamlNode*> conditions_in(const YamlNode& expectation) {
  std::vector<const YamlNode*> found = {expectation.find("town"), expectation.find("when"),
                                        expectation.find("where")};
  for (const std::string_view key : kMainKeys) {
    if (const YamlNode* state = expectation.find(key)) found.push_back(state->find("that"));
  }
  std::erase_if(found, [](const YamlNode* node) { return node == nullptr || !node->is_scalar(); });
  return found;
}

Expectation read_expectation(const YamlNode& node, const world::YamlReader& read,
                             const sim::WorldIndex& index, const CompiledConditions& conditions) {
  return ExpectationReader(node, read, index, conditions).read();
}

}  // namespace townsfolk::scenario
