#include "server/world/yaml/yaml_source.h"

#include <fmt/core.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include "server/world/yaml/diagnostics.h"
#include "server/world/yaml/yaml.h"
#include "server/world/yaml/yaml_events.h"

namespace townsfolk::world {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;
constexpr std::string_view kNoBreakSpace = "\u00a0";
constexpr std::array<std::string_view, 6> kStandardTags = {"!!str",  "!!int",  "!!float",
                                                           "!!bool", "!!null", "!!timestamp"};

bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != kNotFound; }

// The end of the text reads as the end of a line.
char letter_at(std::string_view text, std::size_t offset) {
  return offset < text.size() ? text[offset] : '\n';
}

std::size_t skip_blanks_and_comments(std::string_view text, std::size_t offset) {
  offset = text.find_first_not_of(" \t\n", offset);
  while (letter_at(text, offset) == '#') {
    offset = text.find_first_not_of(" \t\n", text.find('\n', offset));
  }
  return std::min(offset, text.size());
}

std::size_t end_of_quote(std::string_view text, std::size_t opening) {
  const char mark = text[opening];
  for (std::size_t at = opening + 1; at < text.size(); ++at) {
    const bool is_escape = mark == '"' ? text[at] == '\\' : text.substr(at, 2) == "''";
    if (is_escape) {
      ++at;
    } else if (text[at] == mark) {
      return at + 1;
    }
  }
  return kNotFound;
}

std::ptrdiff_t line_number_at(std::string_view text, std::size_t offset) {
  return std::ranges::count(text.substr(0, offset), '\n') + 1;
}

bool looks_like_yaml(std::string_view line) {
  return line.starts_with("- ") || line.starts_with('#') || line.ends_with(':') ||
         line.find(": ") != kNotFound || line.find("\":") != kNotFound;
}

// The first line inside the quotes that is, by its indentation and form, a key, item or comment.
std::size_t find_swallowed_line(std::string_view text, const WrittenScalar& scalar) {
  const std::string_view inside = text.substr(0, scalar.end - 1);
  std::size_t line_end = inside.find('\n', scalar.content);
  if (line_end == kNotFound) return kNotFound;
  const std::size_t least_indent = continuation_indent(text, scalar);
  while (line_end != kNotFound) {
    const std::size_t start = line_end + 1;
    line_end = inside.find('\n', start);
    const std::string_view line = inside.substr(start, line_end - start);
    const std::size_t indent = line.find_first_not_of(" \t");
    if (indent < least_indent && looks_like_yaml(line.substr(indent))) return start;
  }
  return kNotFound;
}

std::string_view quote_remedy(const WrittenScalar& scalar) {
  return scalar.quote == '"'
             ? "add the closing quote, and write \\\" for a quote inside the text"
             : "add the closing quote, or put text that has an apostrophe in double quotes";
}

std::optional<SourceFault> check_quotes(std::string_view text, const WrittenScalar& scalar) {
  if (scalar.end == kNotFound) {
    return SourceFault{scalar.content,
                       fmt::format("this quote is never closed; {}", quote_remedy(scalar))};
  }
  const std::size_t swallowed = find_swallowed_line(text, scalar);
  if (swallowed == kNotFound) return std::nullopt;
  return SourceFault{
      scalar.content,
      fmt::format("this quote is not closed until line {}, so line {} would become part of its "
                  "text; {}. If that line is part of the text, indent it further",
                  line_number_at(text, scalar.end), line_number_at(text, swallowed),
                  quote_remedy(scalar))};
}

// Only a comment, or a sign that ends a value, may follow a closing quote.
std::optional<SourceFault> check_after_quotes(std::string_view text, const WrittenScalar& scalar) {
  if (is_one_of(letter_at(text, text.find_first_not_of(" \t", scalar.end)), "\n#:,]}")) {
    return std::nullopt;
  }
  return SourceFault{
      scalar.content,
      fmt::format("this quote is closed on line {}, but more text follows there; {}, or add a "
                  "missing ','",
                  line_number_at(text, scalar.end), quote_remedy(scalar))};
}

SourceFault no_break_space_fault(std::size_t offset) {
  return {offset,
          "this is a no-break space (U+00A0), as in text copied from a web page; replace each with "
          "a plain space, or quote the text that it belongs to"};
}

bool is_meant_as_tag(std::string_view tag) {
  return tag.starts_with("!<") || std::ranges::find(kStandardTags, tag) != kStandardTags.end();
}

class ScalarCollector final : public YamlEventHandler {
 public:
  explicit ScalarCollector(std::string_view text) : text_(text) {}

  std::vector<ParsedScalar> take() { return std::move(scalars_); }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& value) override {
    scalars_.push_back({written_scalar_at(text_, mark.pos), value});
  }

  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                  YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

 private:
  std::string_view text_;
  std::vector<ParsedScalar> scalars_;
};

}  // namespace

WrittenScalar written_scalar_at(std::string_view text, std::size_t start) {
  WrittenScalar scalar{.start = start, .content = start};
  while (is_one_of(letter_at(text, scalar.content), "&!")) {
    const std::size_t end = text.find_first_of(" \t\n\",[]{}|>", scalar.content);
    if (text[scalar.content] == '!') scalar.tag = text.substr(scalar.content, end - scalar.content);
    scalar.content = skip_blanks_and_comments(text, end);
  }
  if (is_one_of(letter_at(text, scalar.content), "'\"")) {
    scalar.quote = text[scalar.content];
    scalar.end = end_of_quote(text, scalar.content);
  }
  return scalar;
}

std::optional<std::vector<ParsedScalar>> find_scalars(const std::string& text) {
  if (find_runaway_brackets(text)) return std::nullopt;
  std::istringstream stream(text);
  ScalarCollector collector(text);
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(collector);) {
    }
  } catch (const YAML::Exception&) {
    return std::nullopt;
  } catch (const SyntaxError&) {
    return std::nullopt;
  }
  return collector.take();
}

std::optional<SourceFault> check_scalar(std::string_view text, const WrittenScalar& scalar,
                                        std::string_view value) {
  if (scalar.quote != 0) {
    if (std::optional<SourceFault> fault = check_quotes(text, scalar)) return fault;
    if (value.find('\0') == kNotFound) return std::nullopt;
    return SourceFault{scalar.content,
                       "this text has an escape for NUL, at which file names and C clients would "
                       "cut it; remove the escape, or write a path with '/'"};
  }
  const bool is_block = is_one_of(letter_at(text, scalar.content), "|>");
  if (is_block || is_meant_as_tag(scalar.tag)) return std::nullopt;
  if (!scalar.tag.empty()) {
    return SourceFault{scalar.start, fmt::format("YAML would drop {} as a tag; quote text that "
                                                 "starts with '!'",
                                                 quote(scalar.tag))};
  }
  if (!has_misplaced_no_break_space(value)) return std::nullopt;
  return no_break_space_fault(text.find(kNoBreakSpace, scalar.content));
}

std::size_t continuation_indent(std::string_view text, const WrittenScalar& scalar) {
  const std::size_t line = text.rfind('\n', scalar.content) + 1;
  const std::size_t first = text.find_first_not_of(" \t-", line);
  const bool is_item = text.substr(line, first - line).find('-') != kNotFound;
  const std::string_view before = text.substr(line, scalar.content - line);
  const std::string_view after =
      text.substr(scalar.content, text.find('\n', scalar.content) - scalar.content);
  const bool ends_as_yaml = after.ends_with(',') || after.find_first_of("]}") != kNotFound;
  // Tools wrap long lines inside brackets anywhere, so such a line's indentation says nothing.
  if (!is_item && before.find(',') != kNotFound && !ends_as_yaml) return 1;
  const bool is_flow_item = is_item && is_one_of(text[first], "[{");
  // Text may line up with its own start, or with the bracket of a list's item, but not with a key.
  const bool may_line_up = first == scalar.start || first == scalar.content || is_flow_item;
  return first - line + (may_line_up ? 0 : 1);
}

bool has_misplaced_no_break_space(std::string_view value) {
  if (value.find(kNoBreakSpace) == kNotFound) return false;
  return value.starts_with(kNoBreakSpace) || value.starts_with("-\u00a0") ||
         value.find(" \u00a0") != kNotFound || value.find(":\u00a0") != kNotFound;
}

std::vector<std::size_t> find_dropped_lines(const std::string& text) {
  std::vector<std::size_t> lines;
  for (std::size_t at = text.find('%'); at != kNotFound; at = text.find('%', at + 1)) {
    const std::string_view line = std::string_view(text).substr(at);
    const bool is_known = line.starts_with("%YAML") || line.starts_with("%TAG");
    if ((at == 0 || text[at - 1] == '\n') && !is_known) lines.push_back(at);
  }
  if (lines.empty()) return lines;
  const auto scalars = find_scalars(text);
  if (!scalars || scalars->empty()) return lines;
  // Between scalars, such a line is part of one, or starts a second document.
  const WrittenScalar& last = scalars->back().written;
  std::erase_if(lines, [&](std::size_t line) {
    return line > scalars->front().written.start &&
           line < (last.quote != 0 ? last.end : last.content);
  });
  return lines;
}

std::optional<std::size_t> find_runaway_brackets(std::string_view text) {
  constexpr std::size_t kOpenBracketsMax = 64 * kYamlDepthMax;
  std::size_t open = 0;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (text[offset] == '[' || text[offset] == '{') ++open;
    if ((text[offset] == ']' || text[offset] == '}') && open > 0) --open;
    if (open > kOpenBracketsMax) return offset;
  }
  return std::nullopt;
}

std::optional<SourceFault> find_cause_of_error(std::string_view text, std::size_t from,
                                               std::size_t to) {
  // The last character that is not a space or a tab. A value can start only after some of them.
  char last_sign = '\n';
  for (std::size_t at = from; at < std::min(to, text.size()); ++at) {
    const char before = at == 0 ? '\n' : text[at - 1];
    if (text.substr(at).starts_with(kNoBreakSpace) && is_one_of(before, "\n :-")) {
      return no_break_space_fault(at);
    }
    if (text[at] == '#' && is_one_of(before, " \t\n")) {
      at = std::min(text.find('\n', at), text.size() - 1);
    } else if (is_one_of(text[at], "'\"") && is_one_of(last_sign, "\n:-,[{")) {
      const WrittenScalar scalar = written_scalar_at(text, at);
      if (std::optional<SourceFault> fault = check_quotes(text, scalar)) return fault;
      if (std::optional<SourceFault> fault = check_after_quotes(text, scalar)) return fault;
      at = scalar.end - 1;
    }
    if (!is_one_of(text[at], " \t")) last_sign = text[at];
  }
  return std::nullopt;
}

}  // namespace townsfolk::world
