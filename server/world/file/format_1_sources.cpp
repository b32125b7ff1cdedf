#include "server/world/file/format_1_sources.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "base/text.h"
#include "server/nav/level/formats/formats.h"
#include "server/world/file/sources.h"
#include "server/world/yaml/yaml_source.h"

namespace townsfolk::world {
namespace {

// Format 1 read a no-break space after any of these characters as a plain one, even inside quotes.
std::string with_format_1_spaces(std::string_view text) {
  constexpr std::string_view kSpace = "\u00a0";
  std::string plain;
  while (!text.empty()) {
    const bool is_plain =
        text.starts_with(kSpace) &&
        (plain.empty() || std::string_view("\n :-,").find(plain.back()) != std::string_view::npos);
    plain += is_plain ? ' ' : text.front();
    text.remove_prefix(is_plain ? kSpace.size() : 1);
  }
  return plain;
}

// Closes the quote and indents its later lines, which changes no value. A NUL becomes U+FFFD.
std::string mended_quote(std::string_view text, const WrittenScalar& scalar) {
  std::string quoted(text.substr(scalar.content, scalar.end - scalar.content));
  if (scalar.end == std::string_view::npos) quoted += scalar.quote;
  if (scalar.quote == '"') {
    constexpr const char* kReplacement = "\\ufffd";
    quoted = absl::StrReplaceAll(quoted, {{"\\\\", "\\\\"},
                                          {"\\0", kReplacement},
                                          {"\\x00", kReplacement},
                                          {"\\u0000", kReplacement},
                                          {"\\U00000000", kReplacement}});
  }
  const std::string line_break = "\n" + std::string(continuation_indent(text, scalar), ' ');
  return absl::StrReplaceAll(quoted, {{"\n", line_break}});
}

std::string with_mended_scalars(const std::string& text) {
  std::string mended;
  std::size_t copied = 0;
  const auto replace = [&](std::size_t from, std::size_t to, std::string_view replacement) {
    if (from < copied) return;
    mended.append(text, copied, from - copied).append(replacement);
    copied = std::min(to, text.size());
  };
  for (const auto& [written, value] : find_scalars(text).value_or(std::vector<ParsedScalar>())) {
    if (!check_scalar(text, written, value)) continue;
    if (written.quote != 0) {
      replace(written.content, written.end, mended_quote(text, written));
    } else {
      // Unquoted text with this tag is taken as it is.
      const std::size_t tag =
          written.tag.empty() ? written.content : written.tag.data() - text.data();
      replace(tag, tag + written.tag.size(), "!!str ");
    }
  }
  return mended.append(text, copied);
}

std::string mended_yaml(std::string_view text) {
  std::string mended = with_format_1_spaces(text);
  for (const std::size_t line : find_dropped_lines(mended)) mended[line] = '#';
  return with_mended_scalars(mended);
}

// A .json file is a tree if it states its format. Otherwise it is a Tiled map or object template.
bool is_yaml_tree(const std::string& name, std::string_view text) {
  const std::string lower = absl::AsciiStrToLower(name);
  if (lower.ends_with(".yaml") || lower.ends_with(".yml")) return true;
  return lower.ends_with(".json") && text.find("\"tilewidth\"") == std::string_view::npos &&
         text.find("format") != std::string_view::npos;
}

}  // namespace

void migrate_format_1_sources(Sources& sources) {
  const std::string world_name = std::filesystem::path(sources.file).filename().string();
  for (auto& [name, bytes] : sources.files) {
    absl::StatusOr<std::string> text = base::decode_text(bytes);
    if (!text.ok()) {
      text = base::decode_text(bytes, base::BrokenCharacters::kSkip);
      if (!text.ok()) continue;
      bytes = *text;
    }
    if (name != world_name && !is_yaml_tree(name, *text)) {
      // In format 1, only a Tiled map's blocking layer blocked.
      bytes = nav::tiled_map_without_solidity(*text).value_or(bytes);
      continue;
    }
    const std::string yaml = base::with_lf_line_ends(*text);
    if (std::string mended = mended_yaml(yaml); mended != yaml) bytes = std::move(mended);
  }
}

}  // namespace townsfolk::world
