#include "server/world/yaml/yaml_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cognition/schedule/time_text.h"

namespace townsfolk::world {
namespace {

std::string describe_value(const YamlNode& node) {
  if (node.is_scalar()) return quote(node.text);
  if (node.is_null()) return "empty";
  return node.is_list() ? "a list" : "a map";
}

// Decimal only: 010 is ten, and 1_000 is a thousand.
std::optional<double> parse_decimal(const YamlNode& node) {
  if (!node.is_scalar()) return std::nullopt;
  std::string digits = node.text;
  std::erase(digits, '_');
  double value = 0;
  if (digits.find_first_not_of("0123456789+-.eE ") != std::string::npos ||
      !absl::SimpleAtod(digits, &value) || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

}  // namespace

std::string YamlReader::line_of(Position other, Position from) const {
  if (other.source == from.source) return fmt::format("line {}", other.line);
  return fmt::format("line {} of {}", other.line, found_->file_of(other, file_));
}

void YamlReader::error(Position at, std::string message) const {
  found_->error(file_, at, std::move(message));
}

void YamlReader::warning(Position at, std::string message) const {
  found_->warning(file_, at, std::move(message));
}

std::nullopt_t YamlReader::expected(const YamlNode& node, std::string_view what) const {
  error(node.at, fmt::format("{} is {}; make it {}", node.key.empty() ? "this" : quote(node.key),
                             describe_value(node), what));
  return std::nullopt;
}

bool YamlReader::is_map_of(const YamlNode* node, std::string_view what, Keys keys) const {
  if (node == nullptr) return false;
  if (!node->is_map()) {
    expected(*node, fmt::format("{}: a map, with keys such as '{}'", what,
                                keys.empty() ? "key" : keys.front().name));
    return false;
  }
  for (const YamlNode& value : node->items) {
    if (std::ranges::find(keys, value.key, &Key::name) != keys.end()) continue;
    std::vector<std::string_view> names(keys.size());
    std::ranges::transform(keys, names.begin(), &Key::name);
    error(value.key_at,
          fmt::format("{} has no key {}; {}", what, quote(value.key), suggest(value.key, names)));
  }
  return true;
}

const YamlNode* YamlReader::required(const YamlNode& map, std::string_view key,
                                     std::string_view example) const {
  const YamlNode* value = map.find(key);
  if (value == nullptr) {
    error(map.at, fmt::format("'{0}' is missing; add it, as in `{0}: {1}`", key, example));
  }
  return value;
}

std::span<const YamlNode> YamlReader::list(const YamlNode* node) const {
  if (node == nullptr || node->is_null()) return {};
  if (node->is_list()) return node->items;
  expected(*node, "a list, with '- ' before each item");
  return {};
}

std::span<const YamlNode> YamlReader::one_or_more(const YamlNode* node) {
  if (node == nullptr || node->is_null()) return {};
  return node->is_list() ? std::span(node->items) : std::span(node, 1);
}

std::optional<std::string> YamlReader::text(const YamlNode* node) const {
  if (node == nullptr) return std::nullopt;
  if (!node->is_scalar()) return expected(*node, "text");
  return node->text;
}

std::optional<std::filesystem::path> YamlReader::path(const YamlNode* node) const {
  std::optional<std::string> written = text(node);
  if (!written) return std::nullopt;
  std::ranges::replace(*written, '\\', '/');
  return folder_of(node->at) / *written;
}

bool is_name(std::string_view text) {
  return !text.empty() && text.size() <= kNameBytesMax &&
         std::ranges::none_of(text, absl::ascii_iscntrl);
}

bool has_any_key(const YamlNode& node, Words names) {
  return node.is_map() && std::ranges::any_of(names, [&](std::string_view name) {
           return node.find(name) != nullptr;
         });
}

std::optional<std::string> YamlReader::name(const YamlNode* node) const {
  if (node == nullptr) return std::nullopt;
  if (!node->is_scalar() || !is_name(node->text)) {
    return expected(*node, fmt::format("a name: one line, of 1 to {} bytes", kNameBytesMax));
  }
  return node->text;
}

std::optional<bool> YamlReader::flag(const YamlNode* node) const {
  if (node == nullptr) return std::nullopt;
  const std::string word = absl::AsciiStrToLower(node->text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return expected(*node, "true or false");
}

std::optional<double> YamlReader::number(const YamlNode* node, double least, double most) const {
  if (node == nullptr) return std::nullopt;
  const std::optional<double> value = parse_decimal(*node);
  if (value && *value >= least && *value <= most) return value;
  return expected(*node, fmt::format("a decimal number from {:g} to {:g}", least, most));
}

std::optional<std::int64_t> YamlReader::integer(const YamlNode* node, std::int64_t least,
                                                std::int64_t most) const {
  if (node == nullptr) return std::nullopt;
  std::int64_t whole = 0;
  bool valid = node->is_scalar() && absl::SimpleAtoi(node->text, &whole);
  if (const auto value = parse_decimal(*node); !valid && value) {
    valid = *value == std::floor(*value) && std::abs(*value) < 0x1p53;
    if (valid) whole = static_cast<std::int64_t>(*value);
  }
  if (valid && whole >= least && whole <= most) return whole;
  return expected(*node, fmt::format("a whole number from {} to {}", least, most));
}

std::optional<double> YamlReader::duration_s(const YamlNode* node, double least_s,
                                             double most_s) const {
  if (node == nullptr) return std::nullopt;
  const std::optional<double> seconds = schedule::parse_duration_s(node->text);
  if (!seconds) return expected(*node, "a duration with its unit, such as 90s, 48min, 2h or 1d");
  if (*seconds >= least_s && *seconds <= most_s) return seconds;
  return expected(*node, fmt::format("a duration from {} to {}", schedule::format_duration(least_s),
                                     schedule::format_duration(most_s)));
}

}  // namespace townsfolk::world
