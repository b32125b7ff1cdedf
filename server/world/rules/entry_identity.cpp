#include "server/world/rules/entry_identity.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/random.h"
#include "server/world/yaml/yaml.h"

namespace townsfolk::world {
namespace {

// With more pairs of edited entries of one role than this, they are matched in order.
constexpr std::size_t kComparedPairsMax = 1'000'000;

// A value's hash covers the keys that lead to it, but not its position in a list.
void hash_values(const YamlNode& node, std::uint64_t path, std::vector<std::uint64_t>& hashes) {
  if (node.is_scalar()) hashes.push_back(combine(path, purpose(node.text)));
  for (const YamlNode& item : node.items) {
    hash_values(item, node.is_map() ? combine(path, purpose(item.key)) : path, hashes);
  }
}

// The share of their values that two entries have in common, from 0 to 1.
double similarity(const EntryIdentity& one, const EntryIdentity& other) {
  std::size_t shared = 0;
  auto next = other.values.begin();
  for (const std::uint64_t value : one.values) {
    while (next != other.values.end() && *next < value) ++next;
    if (next == other.values.end() || *next != value) continue;
    ++shared;
    ++next;
  }
  const std::size_t all = one.values.size() + other.values.size() - shared;
  return all == 0 ? 1 : static_cast<double>(shared) / static_cast<double>(all);
}

class EntryMatcher {
 public:
  using Indices = std::vector<std::uint32_t>;

  EntryMatcher(std::span<const EntryIdentity> old, std::span<const EntryIdentity> now)
      : old_(old), now_(now) {
    match_.old_of.resize(now.size());
    match_.new_of.resize(old.size());
  }

  // Groups the unmatched entries by the value of `label`, and calls `pair` with each group's old
  // and new entries. An entry with no label is left out.
  template <typename Label>
  void for_each_label(const Label& label,
                      void (EntryMatcher::*pair)(const Indices&, const Indices&)) {
    using Value = typename std::invoke_result_t<Label, const EntryIdentity&>::value_type;
    std::map<Value, std::pair<Indices, Indices>> groups;
    for (std::uint32_t index = 0; index < old_.size(); ++index) {
      if (match_.new_of[index]) continue;
      if (const auto value = label(old_[index])) groups[*value].first.push_back(index);
    }
    for (std::uint32_t index = 0; index < now_.size(); ++index) {
      if (match_.old_of[index]) continue;
      if (const auto value = label(now_[index])) groups[*value].second.push_back(index);
    }
    for (const auto& [value, group] : groups) (this->*pair)(group.first, group.second);
  }

  // Where the two lists differ in length, an entry that has kept its position is matched first.
  void pair_in_order(const Indices& olds, const Indices& news) {
    const bool same_length = olds.size() == news.size();
    for (const std::uint32_t index : news) {
      if (!same_length && std::ranges::binary_search(olds, index)) join(index, index, true);
    }
    auto old = olds.begin();
    for (const std::uint32_t index : news) {
      while (old != olds.end() && match_.new_of[*old]) ++old;
      auto tried = old;
      while (tried != olds.end() && !match_.old_of[index]) join(*tried++, index, !same_length);
    }
  }

  void pair_most_similar(const Indices& olds, const Indices& news) {
    if (olds.size() * news.size() > kComparedPairsMax) return pair_in_order(olds, news);
    std::vector<Candidate> candidates;
    for (const std::uint32_t index : news) {
      for (const std::uint32_t old : olds) {
        if (!may_join(old, index)) continue;
        candidates.push_back(
            {{similarity(old_[old], now_[index]), old_[old].count == now_[index].count},
             old,
             index});
      }
    }
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
    for (auto best = candidates.begin(); best != candidates.end(); ++best) {
      if (may_join(best->old, best->now)) {
        join(best->old, best->now, has_rival(*best, {best + 1, candidates.end()}));
      }
    }
  }

  // Matches an entry that has gained or lost a name.
  void pair_named_with_unnamed(const Indices& olds, const Indices& news) {
    if (olds.size() != 1 || news.size() != 1) return;
    if (old_[olds[0]].name.empty() != now_[news[0]].name.empty()) join(olds[0], news[0], false);
  }

  EntryMatch take() && { return std::move(match_); }

 private:
  struct Candidate {
    // The two entries' similarity, and whether their counts are equal.
    std::pair<double, bool> score;
    std::uint32_t old = 0;
    std::uint32_t now = 0;
  };

  bool has_rival(const Candidate& best, std::span<const Candidate> rest) const {
    for (const Candidate& other : rest) {
      if (other.score != best.score) break;
      if ((other.old == best.old || other.now == best.now) && may_join(other.old, other.now)) {
        return true;
      }
    }
    return false;
  }

  bool may_join(std::uint32_t old, std::uint32_t now) const {
    const EntryIdentity& was = old_[old];
    const EntryIdentity& is = now_[now];
    if (match_.new_of[old] || match_.old_of[now]) return false;
    if (!was.ids.empty() && !is.ids.empty()) return was.ids.front().first == is.ids.front().first;
    return was.key.empty() || is.key.empty() || was.key == is.key;
  }

  void join(std::uint32_t old, std::uint32_t now, bool by_order_alone) {
    if (!may_join(old, now)) return;
    match_.old_of[now] = old;
    match_.new_of[old] = now;
    if (by_order_alone) match_.ambiguous.push_back(now);
  }

  std::span<const EntryIdentity> old_;
  std::span<const EntryIdentity> now_;
  EntryMatch match_;
};

// Two names that differ only in the kind of space look the same, so they count as one name.
std::string with_plain_spaces(const std::string& name) {
  return absl::StrReplaceAll(name, {{"\u00a0", " "}});
}

template <typename... Values>
std::optional<std::tuple<Values...>> label_if(bool applies, const Values&... values) {
  return applies ? std::optional(std::tuple(values...)) : std::nullopt;
}

}  // namespace

std::uint64_t hash_text(const YamlNode& node) {
  std::uint64_t hash = purpose(node.text);
  for (const YamlNode& item : node.items) {
    hash = node.is_map() ? hash + combine(purpose(item.key), hash_text(item))
                         : combine(hash, hash_text(item));
  }
  return hash;
}

void hash_entry(const YamlNode& entry, const YamlNode* schedules, EntryIdentity& identity) {
  for (const YamlNode& item : entry.items) {
    if (item.key == "key" || item.key == "name" || item.key == "role" || item.key == "count") {
      continue;
    }
    identity.text += combine(purpose(item.key), hash_text(item));
    hash_values(item, purpose(item.key), identity.values);
    if (item.key != "schedule" || !item.is_scalar() || schedules == nullptr) continue;
    if (const YamlNode* rows = schedules->find(item.text)) {
      hash_values(*rows, purpose(item.key), identity.values);
    }
  }
  std::ranges::sort(identity.values);
}

EntryMatch match_entries(std::span<const EntryIdentity> old, std::span<const EntryIdentity> now,
                         Edits edits) {
  using Entry = EntryIdentity;
  EntryMatcher matcher(old, now);
  const auto pair_by = [&](const auto& label) {
    matcher.for_each_label(label, &EntryMatcher::pair_in_order);
  };
  pair_by([](const Entry& one) {
    return one.ids.empty() ? std::nullopt : std::optional(one.ids.front().first);
  });
  pair_by([](const Entry& one) { return label_if(!one.key.empty(), one.key); });
  pair_by(
      [](const Entry& one) { return label_if(!one.name.empty(), with_plain_spaces(one.name)); });
  pair_by([](const Entry& one) {
    return label_if(one.name.empty(), with_plain_spaces(one.role), one.text, one.count);
  });
  pair_by([](const Entry& one) {
    return label_if(one.name.empty(), with_plain_spaces(one.role), one.text);
  });
  if (edits == Edits::kAllowed) {
    matcher.for_each_label(
        [](const Entry& one) { return label_if(one.name.empty(), with_plain_spaces(one.role)); },
        &EntryMatcher::pair_most_similar);
    matcher.for_each_label(
        [](const Entry& one) { return label_if(true, with_plain_spaces(one.role), one.text); },
        &EntryMatcher::pair_named_with_unnamed);
  }
  return std::move(matcher).take();
}

}  // namespace townsfolk::world
