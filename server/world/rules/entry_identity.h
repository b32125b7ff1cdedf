#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "proto/ids.h"

// How an entry of `people` is recognised in another version of the world file.
namespace townsfolk::world {

struct YamlNode;

// Consecutive ids.
struct IdRange {
  proto::NpcId first = 0;
  std::uint32_t count = 0;

  proto::NpcId end() const { return first + count; }
};

struct EntryIdentity {
  // Empty unless the file gives a key. The same holds for `name`.
  std::string key;
  std::string name;
  std::string role;
  std::uint32_t count = 0;
  // A hash of the entry's other keys and their values.
  std::uint64_t text = 0;
  // The sorted hashes of those values, and of the values in the schedule that the entry names.
  std::vector<std::uint64_t> values;
  // The entry's ids, ascending. Empty until ids are assigned.
  std::vector<IdRange> ids;
};

// The order of a list counts, and the order of a map's keys does not.
std::uint64_t hash_text(const YamlNode& node);

// Adds to `text` and `values`. `schedules` is the world's `schedules` map, or null.
void hash_entry(const YamlNode& entry, const YamlNode* schedules, EntryIdentity& identity);

struct EntryMatch {
  // For each new entry, the index of the old entry that it continues.
  std::vector<std::optional<std::uint32_t>> old_of;
  // For each old entry, the index of the new entry that continues it.
  std::vector<std::optional<std::uint32_t>> new_of;
  // New entries for which only the order of the file decided between equally good matches.
  std::vector<std::uint32_t> ambiguous;
};

// Whether an entry with no key and no name may continue an entry of the same role whose content
// differs.
enum class Edits : std::uint8_t { kRefused, kAllowed };

// Matches entries by first id, then by key, then by name, and then by role and content.
EntryMatch match_entries(std::span<const EntryIdentity> old, std::span<const EntryIdentity> now,
                         Edits edits = Edits::kAllowed);

}  // namespace townsfolk::world
