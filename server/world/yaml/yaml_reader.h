#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "server/world/yaml/diagnostics.h"
#include "server/world/yaml/keys.h"
#include "server/world/yaml/yaml.h"

namespace townsfolk::world {

inline constexpr std::size_t kNameBytesMax = 200;

// Whether it is not empty, has no control characters, and is within kNameBytesMax.
bool is_name(std::string_view text);

// Whether it is a map that has at least one of these keys.
bool has_any_key(const YamlNode& node, Words names);

// Converts one file's YAML values to types. A wrong value is reported, and comes back empty. An
// absent value (a null pointer) also comes back empty, without a report.
class YamlReader {
 public:
  YamlReader(std::string file, Diagnostics& found) : file_(std::move(file)), found_(&found) {}

  const std::string& file() const { return file_; }
  Diagnostics& diagnostics() const { return *found_; }
  // Gives the reader's own file, or the included one that the position is in.
  std::string file_of(Position at) const { return std::string(found_->file_of(at, file_)); }
  // Gives the folder from which a path that is written there counts.
  std::filesystem::path folder_of(Position at) const {
    return std::filesystem::path(file_of(at)).parent_path();
  }
  // Gives "line 3", or "line 3 of FILE" if `other` and `from` are in different files.
  std::string line_of(Position other, Position from) const;

  void error(Position at, std::string message) const;
  void warning(Position at, std::string message) const;

  // True for a map. Reports each key that is not in `keys`. `what` reads like "a place".
  bool is_map_of(const YamlNode* node, std::string_view what, Keys keys) const;
  // Returns the map's value for `key`, or reports an error that ends with `example`.
  const YamlNode* required(const YamlNode& map, std::string_view key,
                           std::string_view example) const;
  // A list's items; an empty value is an empty list.
  std::span<const YamlNode> list(const YamlNode* node) const;
  // Like list(), but a single value counts as a list of one.
  static std::span<const YamlNode> one_or_more(const YamlNode* node);

  std::optional<std::string> text(const YamlNode* node) const;
  std::optional<std::string> name(const YamlNode* node) const;
  // A path counts from the folder of the file that it is written in. It may have backslashes.
  std::optional<std::filesystem::path> path(const YamlNode* node) const;
  std::optional<bool> flag(const YamlNode* node) const;
  std::optional<double> number(const YamlNode* node, double least, double most) const;
  std::optional<std::int64_t> integer(const YamlNode* node, std::int64_t least,
                                      std::int64_t most) const;
  std::optional<double> duration_s(const YamlNode* node, double least_s, double most_s) const;

 private:
  std::nullopt_t expected(const YamlNode& node, std::string_view what) const;

  std::string file_;
  Diagnostics* found_;
};

}  // namespace townsfolk::world
