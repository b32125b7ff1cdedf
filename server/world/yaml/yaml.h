#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/world/yaml/diagnostics.h"

namespace townsfolk::world {

inline constexpr std::size_t kFileBytesMax = 8 << 20;
inline constexpr std::size_t kYamlDepthMax = 64;
// The limit on nodes, in which each use of an anchor counts in full.
inline constexpr std::size_t kYamlNodesMax = 1'000'000;

// A YAML value that knows where it was written. Scalars stay text: their reader gives them a type.
struct YamlNode {
  enum class Kind { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  Position at;
  std::string text;  // A scalar's text, in valid UTF-8.
  bool quoted = false;
  std::vector<YamlNode> items;  // A list's items, or a map's values, in the order written.
  std::string key;              // Set on a map's values.
  Position key_at;

  bool is_null() const { return kind == Kind::kNull; }
  bool is_scalar() const { return kind == Kind::kScalar; }
  bool is_list() const { return kind == Kind::kList; }
  bool is_map() const { return kind == Kind::kMap; }
  // A map's value for that key, or null.
  const YamlNode* find(std::string_view name) const;
};

// A file's bytes, if it is a regular file within kFileBytesMax.
std::optional<std::string> read_text_file(const std::filesystem::path& path, Diagnostics& found);

// Decodes a file's bytes to text with LF line ends. Empty, after an error was reported, if they are
// damaged.
std::optional<std::string> decode_file(std::string bytes, std::string_view file,
                                       Diagnostics& found);

// Resolves anchors and `<<` merges, and reports repeated keys. Empty if the syntax is broken.
std::optional<YamlNode> parse_yaml(std::string bytes, std::string_view file, Diagnostics& found);

}  // namespace townsfolk::world
