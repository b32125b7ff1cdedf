#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "server/world/file/loading.h"
#include "server/world/file/sources.h"

namespace townsfolk::world {
namespace {

constexpr std::size_t kRolesMax = 1000;

class PeopleReader {
 public:
  explicit PeopleReader(Loading& loading)
      : loading_(loading), read_(loading.read), world_(loading.world) {
    for (const Schedule& schedule : world_.schedules) {
      schedule_ids_.emplace(schedule.name, schedule_ids_.size());
    }
  }

  void add_group(const PeopleEntry& entry) {
    Group group{.written_at = entry.at(),
                .entry = static_cast<std::uint32_t>(world_.groups.size())};
    const std::string role = read_.name(required(entry, "role")).value_or("");
    group.role = role_id(role, entry.at());
    group.name = read_.name(entry.find("name")).value_or("");
    require_unique(entry.find("name"), group.name, "named", name_lines_);
    EntryIdentity& identity = world_.identities.emplace_back(EntryIdentity{
        .key = read_.name(entry.find("key")).value_or(""), .name = group.name, .role = role});
    require_unique(entry.find("key"), identity.key, "the key", key_lines_);
    hash_entry(entry.is_row() ? entry.cells : *entry.written, loading_.root.find("schedules"),
               identity);
    read_numbers(entry, group);
    read_own_places(entry, group);
    read_presence(entry, group);
    if (const auto schedule = read_schedule(entry, role)) {
      group.schedule = *schedule;
      require_places_of_rows(group);
    }
    world_.starts.push_back(read_start_values(loading_, entry));
    world_.groups.push_back(std::move(group));
    scales_.push_back(entry.find("count") != nullptr);
  }

  // Reports mistakes in the values beside `from`, also in those that every row replaces.
  void check_defaults(const YamlNode& written) {
    const PeopleEntry entry{&written};
    Group unused;
    const std::string role = read_.name(entry.find("role")).value_or("");
    read_numbers(entry, unused);
    read_own_places(entry, unused);
    loading_.condition(entry.find("present"), behaviour::ConditionUse::kWatched);
    const YamlNode* schedule = entry.find("schedule");
    if (schedule != nullptr && !rows_read_.contains(schedule)) read_schedule(entry, role);
    read_start_values(loading_, entry);
  }

  // Scales the counts as the command line asks, and hands out the ids.
  void number_npcs() {
    const YamlNode* people = loading_.root.find("people");
    const Position at = people != nullptr ? people->key_at : loading_.root.at;
    size_parties();
    if (loading_.options.npcs) scale_to(*loading_.options.npcs, at);
    world_.people = world_.groups;
    std::vector<Group> entries = std::exchange(world_.groups, {});
    for (Group& entry : entries) {
      entry.first_number = entry.count > 1 ? 1 : 0;
      world_.identities[entry.entry].count = entry.count;
    }
    if (loading_.options.previous) find_lineage();
    const Lineage& previous = loading_.sources.lineage;
    std::vector<std::string> labels;
    if (!previous.groups.empty()) labels = label_entries(world_.identities);
    absl::flat_hash_map<std::string_view, Group*> by_label;
    for (std::size_t i = 0; i < labels.size(); ++i) by_label[labels[i]] = &entries[i];
    for (const Lineage::Ids& old : previous.groups) {
      if (by_label.contains(old.label)) give_ids(*by_label[old.label], old.first, old.count);
    }
    std::int64_t total = std::ssize(previous.homes);
    world_.groups.reserve(entries.size());
    for (Group& entry : entries) total += give_ids(entry, static_cast<NpcId>(total), entry.count);
    if (total > kNpcsMax) {
      read_.error(at, fmt::format("this town has {} NPCs, and the limit is {}; lower the counts",
                                  total, kNpcsMax));
    } else {
      world_.homes.assign(total, kNoPlace);
    }
  }

 private:
  using Lines = absl::flat_hash_map<std::string_view, Position>;

  const YamlNode* required(const PeopleEntry& entry, std::string_view key) const {
    if (const YamlNode* value = entry.find(key)) return value;
    if (!entry.is_row()) return read_.required(*entry.written, key, "merchant");
    read_.error(entry.at(), fmt::format("row {0} has no '{1}'; fill in that column, or add `{1}:` "
                                        "beside 'from' for all rows",
                                        entry.at().line, key));
    return nullptr;
  }

  void require_unique(const YamlNode* node, const std::string& text, std::string_view is_what,
                      Lines& lines) const {
    if (text.empty()) return;
    if (const auto [first, fresh] = lines.emplace(node->text, node->at); !fresh) {
      read_.error(node->at, fmt::format("{} is also {} on {}; rename one", quote(text), is_what,
                                        read_.line_of(first->second, node->at)));
    }
  }

  void read_numbers(const PeopleEntry& entry, Group& group) const {
    group.count = read_.integer(entry.find("count"), 0, kNpcsMax).value_or(1);
    group.speed_m_s =
        static_cast<float>(read_.number(entry.find("speed"), 0.1, 8).value_or(group.speed_m_s));
    group.radius_m = static_cast<float>(
        read_.number(entry.find("radius"), 0.1, nav::kBodyRadiusMaxM).value_or(group.radius_m));
  }

  void read_own_places(const PeopleEntry& entry, Group& group) const {
    const auto add = [&](DestinationId own, const YamlNode& node) {
      const PlaceSet among = loading_.place_set_named(&node).value_or(PlaceSet{});
      if (among.place != kNoPlace) loading_.numbered_names.push_back(&node);
      group.own.push_back({own, among});
    };
    if (const YamlNode* home = entry.find("home")) add(kHome, *home);
    for (const YamlNode* node : entry.values_of("own")) {
      if (const std::optional<DestinationId> own = world_.find_own(node->key)) add(*own, *node);
    }
  }

  void read_presence(const PeopleEntry& entry, Group& group) const {
    const YamlNode* node = entry.find("present");
    group.present = loading_.condition(node, behaviour::ConditionUse::kWatched);
    if (node == nullptr || group.find_own(kHome) != nullptr) return;
    read_.error(entry.at(),
                "people with 'present' come and go through the door of their home, and these have "
                "none; add 'home' with a place's name or tag");
  }

  void find_lineage() {
    Inventories worlds = {inventory_of(*loading_.options.previous)};
    std::ranges::copy(loading_.options.earlier, std::back_inserter(worlds));
    Inheritance inheritance = inherit_ids(world_.identities, worlds);
    loading_.sources.lineage = std::move(inheritance.lineage);
    for (const std::uint32_t entry : inheritance.ambiguous_entries) {
      read_.warning(world_.people[entry].written_at,
                    fmt::format("several entries with the role {} fit equally well, so this one "
                                "took over NPCs by its position; give each a 'key' of its own",
                                quote(world_.identities[entry].role)));
    }
  }

  // Assigns ids to at most `most` of the entry's NPCs that have none yet, and returns how many.
  std::uint32_t give_ids(Group& entry, NpcId first, std::uint32_t most) {
    const std::uint32_t count = std::min(entry.count, most);
    if (count == 0) return 0;
    Group& group = world_.groups.emplace_back(entry);
    group.first = first;
    group.count = count;
    world_.identities[entry.entry].ids.push_back({first, count});
    entry.count -= count;
    entry.first_number += count;
    return count;
  }

  proto::NameId role_id(const std::string& role, Position at) {
    const auto known = std::ranges::find(world_.roles, role);
    if (known != world_.roles.end()) return known - world_.roles.begin();
    if (world_.roles.size() == kRolesMax) {
      read_.error(at, fmt::format("a town has at most {} roles; reuse one", kRolesMax));
      return 0;
    }
    world_.roles.push_back(role);
    return world_.roles.size() - 1;
  }

  std::optional<std::uint32_t> read_schedule(const PeopleEntry& entry, const std::string& role) {
    // NPCs that plan their own days get their schedule from GoalLoader.
    if (entry.find("target") != nullptr) return std::nullopt;
    const YamlNode* node = required(entry, "schedule");
    if (node != nullptr && node->is_list()) {
      // The rows of a table share the schedule of their entry.
      if (rows_read_.insert(node).second) add_schedule(loading_, role, *node);
      return world_.schedules.size() - 1;
    }
    const std::optional<std::string> name = read_.name(node);
    if (!name) return std::nullopt;
    if (const auto found = schedule_ids_.find(*name); found != schedule_ids_.end()) {
      return found->second;
    }
    std::vector<std::string_view> known;
    if (read_.diagnostics().error_count() < Diagnostics::kListedMax) {
      for (const auto& [each, id] : schedule_ids_) known.emplace_back(each);
    }
    read_.error(node->at,
                fmt::format("there is no schedule {}; {}", quote(*name), suggest(*name, known)));
    return std::nullopt;
  }

  void require_places_of_rows(const Group& group) const {
    const Row* row = group.find_row_without_place(world_.schedules[group.schedule]);
    if (row == nullptr) return;
    const std::string line = read_.line_of(row->written_at, group.written_at);
    read_.error(
        group.written_at,
        row->go == kHome
            ? fmt::format("the row on {} sends these people home, and they have none; add "
                          "'home' with a place's name or tag",
                          line)
            : fmt::format("the row on {} sends these people to their own {}, and they have "
                          "none; give it a place's name or tag under 'own', or in its column",
                          line, quote(world_.name_of_destination(row->go))));
  }

  // Gives how many members the groups have whose counts scale.
  std::int64_t size_parties() {
    std::int64_t scaling = 0;
    for (const PartyEntry& party : loading_.parties) {
      for (std::size_t entry = party.first_member; entry < party.end_member; ++entry) {
        // Any count above the limit gives the same error.
        world_.groups[entry].count = std::min(count_members(loading_, party, entry), kNpcsMax + 1);
        if (party.scales) scaling += world_.groups[entry].count;
      }
    }
    return scaling;
  }

  // Rounds the running total, so that the counts add up exactly.
  void scale_to(std::int64_t npcs, Position at) {
    const std::int64_t members = size_parties();
    std::int64_t counted = members;
    std::int64_t wanted = npcs + members;
    for (std::size_t i = 0; i < scales_.size(); ++i) {
      if (scales_[i]) counted += world_.groups[i].count;
      if (!scales_[i]) wanted -= world_.groups[i].count;
    }
    if (counted > kNpcsMax || (counted == 0 && wanted == 0)) return;
    if (wanted < 0 || counted == 0 || npcs > kNpcsMax) {
      read_.error(at, fmt::format("cannot scale to {} NPCs: only entries with a 'count' scale, {} "
                                  "people have none, and the limit is {}; change --npcs or add a "
                                  "'count'",
                                  npcs, npcs - wanted, kNpcsMax));
      return;
    }
    loading_.scale = static_cast<double>(wanted) / static_cast<double>(counted);
    for (PartyEntry& party : loading_.parties) {
      if (party.scales) party.count = std::lround(party.count * loading_.scale);
    }
    wanted = std::max<std::int64_t>(wanted - size_parties(), 0);
    counted -= members;
    std::int64_t written = 0;
    std::int64_t given = 0;
    for (std::size_t i = 0; i < scales_.size() && counted > 0; ++i) {
      if (!scales_[i]) continue;
      written += world_.groups[i].count;
      world_.groups[i].count = (2 * written * wanted + counted) / (2 * counted) - given;
      given += world_.groups[i].count;
    }
  }

  Loading& loading_;
  const YamlReader& read_;
  World& world_;
  std::map<std::string, std::uint32_t> schedule_ids_;
  Lines name_lines_;
  Lines key_lines_;
  // The schedules that were written in place.
  std::set<const YamlNode*> rows_read_;
  std::vector<bool> scales_;  // For each group, whether its count scales.
};

}  // namespace

void read_people(Loading& loading) {
  PeopleReader people(loading);
  loading.world.groups.reserve(loading.people.size());
  loading.world.identities.reserve(loading.people.size());
  for (const PeopleEntry& entry : loading.people) people.add_group(entry);
  for (const YamlNode& node : loading.read.list(loading.root.find("people"))) {
    if (node.find("from") != nullptr) people.check_defaults(node);
  }
  people.number_npcs();
}

}  // namespace townsfolk::world
