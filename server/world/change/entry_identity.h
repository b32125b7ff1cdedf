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
  // Empty unless the file gives one, as is the name.
  std::string key;
  std::string name;
  std::string role;
  std::uint32_t count = 0;
  // A hash of the entry's other keys and their values.
  std::uint64_t text = 0;
  // A sorted hash of each of those values, and of each value in the schedule that it names.
  std::vector<std::uint64_t> values;
  // In rising order. Empty until ids are given out.
  std::vector<IdRange> ids;
};

// Sets `text` and `values`. `schedules` is the world's map of that name, or null.
void hash_entry(const YamlNode& entry, const YamlNode* schedules, EntryIdentity& identity);

struct EntryMatch {
  // For each new entry, the index of the old entry that it continues.
  std::vector<std::optional<std::uint32_t>> old_of;
  // For each old entry, the index of the new entry that continues it.
  std::vector<std::optional<std::uint32_t>> new_of;
  // New entries for which only the order of the file decided between equally good matches.
  std::vector<std::uint32_t> ambiguous;
};

// Whether an entry with no key and no name may continue one of its role that is written otherwise.
enum class Edits : std::uint8_t { kRefused, kAllowed };

// Matches by the first id, then by key, then by name, and then by role and what is written.
EntryMatch match_entries(std::span<const EntryIdentity> old, std::span<const EntryIdentity> now,
                         Edits edits = Edits::kAllowed);

}  // namespace townsfolk::world
