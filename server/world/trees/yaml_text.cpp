#include "server/world/trees/yaml_text.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "server/world/yaml/yaml_source.h"

namespace townsfolk::world {
namespace {

constexpr std::size_t kFlowColumnsMax = 70;

bool can_be_plain(std::string_view text, bool in_flow) {
  if (text.empty() || absl::AsciiStrToLower(std::string(text)) == "null") return false;
  const bool negative = text.size() > 1 && text[0] == '-' && absl::ascii_isdigit(text[1]);
  const bool starts_well = absl::ascii_isalnum(text[0]) || text[0] == '$' || text[0] == '_' ||
                           (text[0] & 0x80) != 0 || negative;
  return starts_well && !text.ends_with(' ') && !has_misplaced_no_break_space(text) &&
         text.find_first_of(in_flow ? ":#,[]{}?" : ":#") == std::string_view::npos &&
         std::ranges::none_of(text, absl::ascii_iscntrl);
}

std::string scalar_text(std::string_view text, bool quoted, bool in_flow) {
  if (!quoted && can_be_plain(text, in_flow)) return std::string(text);
  std::string out = "\"";
  for (const char letter : text) {
    if (absl::ascii_iscntrl(letter)) {
      out += fmt::format("\\x{:02x}", static_cast<int>(letter));
      continue;
    }
    if (letter == '"' || letter == '\\') out += '\\';
    out += letter;
  }
  return out + '"';
}

std::string flow_text(const YamlNode& node, bool in_flow) {
  if (node.is_null()) return "null";
  if (node.is_scalar()) return scalar_text(node.text, node.quoted, in_flow);
  std::string out;
  for (const YamlNode& item : node.items) {
    if (!out.empty()) out += ", ";
    if (node.is_map()) out += scalar_text(item.key, false, true) + ": ";
    out += flow_text(item, true);
  }
  return node.is_map() ? "{" + out + "}" : "[" + out + "]";
}

bool fits_one_line(const YamlNode& node) {
  if (node.items.empty()) return true;
  const bool flat = std::ranges::all_of(node.items, [](const YamlNode& item) {
    return item.items.empty() && (item.quoted || item.is_null() || can_be_plain(item.text, true));
  });
  return flat && (node.is_list() || node.items.size() > 1) &&
         flow_text(node, false).size() <= kFlowColumnsMax;
}

// The first line's indent has been written already.
void append_block(const YamlNode& node, std::size_t indent, std::string& out) {
  for (const YamlNode& item : node.items) {
    if (&item != node.items.data()) out.append(indent, ' ');
    out += node.is_map() ? scalar_text(item.key, false, false) + ":" : "-";
    if (fits_one_line(item)) {
      out += " " + flow_text(item, false) + "\n";
      continue;
    }
    out += node.is_map() ? "\n" + std::string(indent + 2, ' ') : " ";
    append_block(item, indent + 2, out);
  }
}

}  // namespace

std::string to_yaml_line(const YamlNode& node) { return flow_text(node, true); }

std::string to_yaml_text(const YamlNode& map) {
  std::string out;
  append_block(map, 0, out);
  return out;
}

}  // namespace townsfolk::world
