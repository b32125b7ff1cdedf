// Reads `groups` and `in_company`, and sorts the NPCs into parties.
#include <fmt/core.h>

#include <algorithm>

#include "base/random.h"
#include "server/world/file/loading.h"
#include "server/world/keys/people_keys.h"

namespace townsfolk::world {
namespace {

void read_formation(const YamlReader& read, const YamlNode* node, std::size_t members_max,
                    PartyRule& rule) {
  constexpr std::int64_t kColumnWidthMax = 8;
  constexpr double kOffsetMaxM = 20;
  if (node == nullptr || (node->is_scalar() && node->text == "abreast")) return;
  if (node->is_map() && read.is_map_of(node, "a formation", kColumnFormationKeys)) {
    rule.formation = PartyRule::Formation::kColumn;
    rule.column_width =
        read.integer(read.required(*node, "column", "2"), 1, kColumnWidthMax).value_or(1);
    return;
  }
  const auto is_offset = [](const YamlNode& item) {
    return item.is_list() && item.items.size() == 2;
  };
  if (!node->is_list() || !std::ranges::all_of(node->items, is_offset)) {
    return read.error(node->at,
                      "this is not a formation; write abreast, {column: 2}, or a list with "
                      "[forward, right] for each member");
  }
  rule.formation = PartyRule::Formation::kOffsets;
  for (const YamlNode& item : node->items) {
    rule.offsets.emplace_back(read.number(&item.items[0], -kOffsetMaxM, kOffsetMaxM).value_or(0),
                              read.number(&item.items[1], -kOffsetMaxM, kOffsetMaxM).value_or(0));
  }
  if (rule.offsets.size() < members_max) {
    read.error(node->at, fmt::format("this formation has {} offsets, and the group has up to {} "
                                     "members; give one for each",
                                     rule.offsets.size(), members_max));
  }
}

std::pair<std::uint32_t, std::uint32_t> read_member_count(const YamlReader& read,
                                                          const YamlNode* node) {
  if (node == nullptr) return {1, 1};
  if (node->is_list() && node->items.size() != 2) {
    read.error(node->at, "a range of counts is [least, most]; write it like [1, 3]");
    return {1, 1};
  }
  const std::span<const YamlNode> ends = node->is_list() ? node->items : std::span(node, 1);
  const auto least = read.integer(&ends.front(), 0, kNpcsMax).value_or(0);
  return {least, read.integer(&ends.back(), least, kNpcsMax).value_or(least)};
}

// A member's entry takes the keys that its group has for all.
void add_member(Loading& loading, const YamlNode& group, const YamlNode& member) {
  YamlNode& merged = loading.member_nodes.emplace_back(member);
  std::erase_if(merged.items, [](const YamlNode& item) {
    return item.key == "count" || std::ranges::count(kMemberKeys, item.key, &Key::name) == 0;
  });
  for (const std::string_view key : {"home", "own", "present", "schedule"}) {
    if (const YamlNode* value = group.find(key)) merged.items.push_back(*value);
  }
  loading.people.push_back(
      {.written = &merged, .members_each = read_member_count(loading.read, member.find("count"))});
}

void list_party(Loading& loading, const YamlNode& node) {
  const YamlReader& read = loading.read;
  PartyRule rule{node.at, read.name(read.required(node, "name", "family")).value_or("")};
  const YamlNode* people = read.required(node, "people", "[{role: father}, {role: child}]");
  if (people == nullptr || read.required(node, "schedule", "worker") == nullptr) return;
  name_own_places(loading, node.find("own"));
  PartyEntry party{.first_member = loading.people.size(), .scales = node.find("count") != nullptr};
  party.count = read.integer(node.find("count"), 0, kNpcsMax).value_or(1);
  std::size_t members_max = 0;
  for (const YamlNode& member : read.list(people)) {
    if (!read.is_map_of(&member, "a member of a group", kMemberKeys)) continue;
    add_member(loading, node, member);
    members_max += loading.people.back().members_each->second;
  }
  party.end_member = loading.people.size();
  if (members_max > kPartyMembersMax || members_max == 0) {
    read.error(people->key_at,
               fmt::format("a group has 1 to {} members, and this one has up to {}; change the "
                           "counts, or split it",
                           kPartyMembersMax, members_max));
    party.count = 0;
  } else {
    read_formation(read, node.find("formation"), members_max, rule);
  }
  rule.pace = static_cast<float>(read.number(node.find("pace"), 0.1, 4).value_or(1));
  loading.parties.push_back(party);
  loading.world.parties.rules.push_back(std::move(rule));
}

// How many members of that entry the party with that number has. No other edit changes it.
std::uint32_t draw_members(const Loading& loading, const PartyEntry& party,
                           const PeopleEntry& entry, std::uint32_t number) {
  const auto [least, most] = *entry.members_each;
  if (least == most) return least;
  const YamlNode* role = entry.find("role");
  const std::string& name = loading.world.parties.rules[&party - loading.parties.data()].name;
  return least + Random(loading.world.seed, number, purpose("members"),
                        combine(purpose(name), purpose(role != nullptr ? role->text : "")))
                     .below(most - least + 1);
}

std::vector<NpcId> ids_of(const EntryIdentity& entry) {
  std::vector<NpcId> ids;
  ids.reserve(entry.count);
  for (const IdRange range : entry.ids) {
    for (NpcId id = range.first; id < range.end(); ++id) ids.push_back(id);
  }
  return ids;
}

void form_groups(Loading& loading, std::uint32_t rule) {
  const PartyEntry& party = loading.parties[rule];
  std::vector<std::vector<NpcId>> ids;
  for (std::size_t entry = party.first_member; entry < party.end_member; ++entry) {
    ids.push_back(ids_of(loading.world.identities[entry]));
  }
  std::vector<std::size_t> taken(ids.size());
  std::vector<NpcId> members;
  for (std::uint32_t number = 0; number < party.count; ++number) {
    members.clear();
    for (std::size_t index = 0; index < ids.size(); ++index) {
      const PeopleEntry& entry = loading.people[party.first_member + index];
      for (std::uint32_t left = draw_members(loading, party, entry, number); left > 0; --left) {
        members.push_back(ids[index].at(taken[index]++));
      }
    }
    if (members.size() > 1) loading.world.parties.add(rule, members);
  }
}

// The share holds for each beginning of the entry, so a change of its count splits no earlier pair.
void form_companies(Loading& loading, const Group& entry, double share) {
  // In recorded streets, 64 to 93% of groups are pairs.
  constexpr float kPairsShare = 0.8F;
  World& world = loading.world;
  const std::uint32_t rule = world.parties.rules.size();
  world.parties.rules.push_back({entry.written_at, "company"});
  const std::vector<NpcId> ids = ids_of(world.identities[entry.entry]);
  std::size_t in_company = 0;
  for (std::size_t next = 0; next + 1 < ids.size(); ++next) {
    if (static_cast<double>(in_company) >= share * static_cast<double>(next + 1)) continue;
    const bool is_pair = Random(world.seed, ids[next], purpose("company")).unit() < kPairsShare;
    const std::size_t size = std::min<std::size_t>(is_pair ? 2 : 3, ids.size() - next);
    world.parties.add(rule, std::span(ids).subspan(next, size));
    in_company += size;
    next += size - 1;
  }
}

// A member with `instead` has a copy of the schedule, with the same rows at the same times.
void swap_templates(Loading& loading, const YamlNode& instead, Group& entry) {
  if (!instead.is_map()) {
    return loading.read.error(instead.at, "'instead' is a map; write it like {stroll: play}");
  }
  Schedule copy = loading.world.schedules[entry.schedule];
  for (const YamlNode& swap : instead.items) {
    const YamlNode name{.kind = YamlNode::Kind::kScalar, .at = swap.key_at, .text = swap.key};
    const std::optional<behaviour::TreeId> from = loading.template_named(&name);
    const std::optional<behaviour::TreeId> to = loading.template_named(&swap);
    bool is_used = false;
    for (std::size_t index = 0; from && to && index < copy.rows.size(); ++index) {
      if (loading.world.schedules[entry.schedule].rows[index].activity.tree != from) continue;
      copy.rows[index].activity = loading.templates.bind(*to, nullptr);
      copy.rows[index].sleeps = to == loading.templates.find("sleep");
      is_used = true;
    }
    if (from && to && !is_used) {
      loading.read.warning(swap.key_at, fmt::format("no row of the group's schedule does {}; name "
                                                    "a template that one does",
                                                    quote(swap.key)));
    }
  }
  entry.schedule = loading.world.schedules.size();
  loading.world.schedules.push_back(std::move(copy));
}

}  // namespace

void list_party_members(Loading& loading) {
  for (const YamlNode& node : loading.read.list(loading.root.find("groups"))) {
    if (loading.read.is_map_of(&node, "a group", kGroupKeys)) list_party(loading, node);
  }
}

std::int64_t count_members(const Loading& loading, const PartyEntry& party, std::size_t entry) {
  std::int64_t count = 0;
  for (std::uint32_t number = 0; number < party.count; ++number) {
    count += draw_members(loading, party, loading.people[entry], number);
  }
  return count;
}

void form_parties(Loading& loading) {
  World& world = loading.world;
  const bool has_ids = loading.ok();
  for (std::uint32_t rule = 0; has_ids && rule < loading.parties.size(); ++rule) {
    form_groups(loading, rule);
  }
  for (Group& entry : world.people) {
    const PeopleEntry& written = loading.people[entry.entry];
    const YamlNode* instead = written.members_each ? written.find("instead") : nullptr;
    if (instead != nullptr && !world.schedules.empty()) swap_templates(loading, *instead, entry);
    const YamlNode* node = written.find("in_company");
    const double share = loading.read.number(node, 0, 1).value_or(0);
    if (share > 0 && written.find("target") != nullptr) {
      loading.read.error(node->key_at,
                         "people with a 'target' plan their days alone; remove 'in_company'");
    } else if (share > 0 && has_ids) {
      form_companies(loading, entry, share);
    }
  }
  for (Group& group : world.groups) group.schedule = world.people[group.entry].schedule;
}

}  // namespace townsfolk::world
