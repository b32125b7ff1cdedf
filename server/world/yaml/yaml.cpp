#include "server/world/yaml/yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/anchor.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "base/file_scope.h"
#include "base/text.h"
#include "server/world/yaml/yaml_escapes.h"
#include "server/world/yaml/yaml_events.h"

namespace townsfolk::world {
namespace {

// Turns yaml-cpp's byte offsets into lines and columns of characters.
class PositionFinder {
 public:
  explicit PositionFinder(std::string_view text) : text_(text) {}

  Position at(std::size_t offset) {
    offset = std::min(offset, text_.size());
    if (offset < offset_) rewind_to_line_of(offset);
    for (; offset_ < offset; ++offset_) {
      if (text_[offset_] == '\n') {
        position_ = {position_.line + 1, 1};
      } else if ((text_[offset_] & 0xc0) != 0x80) {
        ++position_.column;
      }
    }
    return position_;
  }

 private:
  void rewind_to_line_of(std::size_t offset) {
    while (offset_ > 0 && (offset_ > offset || text_[offset_ - 1] != '\n')) {
      if (text_[--offset_] == '\n') --position_.line;
    }
    position_.column = 1;
  }

  std::string_view text_;
  std::size_t offset_ = 0;
  Position position_;
};

struct Extent {
  std::size_t weight = 0;
  std::size_t depth = 0;
};

// Long text weighs as several nodes, so that repeating it by an alias is bounded too.
std::size_t own_weight(const YamlNode& node) { return 1 + node.text.size() / 64; }

Extent extent_of(const YamlNode& node) {
  Extent extent{own_weight(node) + node.key.size() / 64, 0};
  for (const YamlNode& item : node.items) {
    const Extent inner = extent_of(item);
    extent = {extent.weight + inner.weight, std::max(extent.depth, inner.depth + 1)};
  }
  return extent;
}

std::string too_deep() {
  return fmt::format("nested more than {} levels deep; flatten it", kYamlDepthMax);
}

// Builds YamlNodes from the parser's events.
class DocumentBuilder final : public YamlEventHandler {
 public:
  DocumentBuilder(std::string_view text, std::string_view file, Diagnostics& found)
      : text_(text), positions_(text), file_(file), found_(found) {}

  YamlNode take_root() { return std::exchange(root_, {}); }
  // There is no error before this offset.
  std::size_t checked_bytes() const { return checked_bytes_; }

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish(start(YamlNode::Kind::kNull, mark), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto anchored = anchors_.find(anchor);
    if (anchored == anchors_.end()) {
      throw SyntaxError(mark, "an anchor is used inside itself; use it after it ends");
    }
    const Extent extent = extent_of(anchored->second);
    if (open_.size() + extent.depth > kYamlDepthMax) throw SyntaxError(mark, too_deep());
    charge(extent.weight, mark);
    finish(anchored->second, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const WrittenScalar written = written_scalar_at(text_, offset_of(mark));
    if (auto fault = check_scalar(text_, written, value)) throw SyntaxError(*std::move(fault));
    // What follows a closing quote is yet to be checked.
    checked_bytes_ = written.content + (written.quote != 0 ? 0 : value.size());
    YamlNode node = start(YamlNode::Kind::kScalar, mark);
    node.quoted = tag == "!";
    node.text = value;
    if (!base::is_utf8(value)) {
      found_.error(file_, node.at, "this text is not UTF-8; save the file as UTF-8");
      std::ranges::replace_if(node.text, [](char byte) { return (byte & 0x80) != 0; }, '?');
    }
    finish(std::move(node), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(YamlNode::Kind::kList, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(YamlNode::Kind::kMap, mark, anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  struct OpenNode {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<YamlNode> key;
    std::map<std::string, int> key_lines;
    std::vector<YamlNode> merged;
  };

  void charge(std::size_t weight, const YAML::Mark& mark) {
    weight_ += weight;
    if (weight_ <= kYamlNodesMax) return;
    throw SyntaxError(mark,
                      fmt::format("more than {} values, counting each use of an anchor; describe "
                                  "repeated things with 'count'",
                                  kYamlNodesMax));
  }

  YamlNode start(YamlNode::Kind kind, const YAML::Mark& mark) {
    charge(1, mark);
    last_mark_ = mark;
    return {.kind = kind, .at = positions_.at(offset_of(mark))};
  }

  void open(YamlNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() >= kYamlDepthMax) throw SyntaxError(mark, too_deep());
    open_.push_back({start(kind, mark), anchor});
  }

  void close() {
    OpenNode closed = std::move(open_.back());
    open_.pop_back();
    for (YamlNode& value : closed.merged) {
      if (closed.key_lines.emplace(value.key, 0).second) {
        closed.node.items.push_back(std::move(value));
      }
    }
    finish(std::move(closed.node), closed.anchor);
  }

  void finish(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge(extent_of(node).weight, last_mark_);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      root_ = std::move(node);
    } else if (OpenNode& parent = open_.back(); parent.node.is_list()) {
      parent.node.items.push_back(std::move(node));
    } else if (!parent.key) {
      parent.key = std::move(node);
    } else {
      add_entry(parent, *std::exchange(parent.key, std::nullopt), std::move(node));
    }
  }

  void add_entry(OpenNode& map, const YamlNode& key, YamlNode value) {
    if (!key.is_scalar()) {
      found_.error(file_, key.at, "a key must be plain text; write 'key: value'");
      return;
    }
    if (key.text == "<<" && !key.quoted) {
      merge(map, std::move(value));
      return;
    }
    if (const auto [first, fresh] = map.key_lines.emplace(key.text, key.at.line); !fresh) {
      found_.error(file_, key.at,
                   fmt::format("{} is given twice, first on line {}; keep one of them",
                               quote(key.text), first->second));
      return;
    }
    value.key = key.text;
    value.key_at = key.at;
    // The parser gives an empty value the position of whatever follows it.
    if (value.is_null()) value.at = key.at;
    map.node.items.push_back(std::move(value));
  }

  void merge(OpenNode& map, YamlNode source) {
    if (source.is_list()) {
      for (YamlNode& each : source.items) merge(map, std::move(each));
    } else if (source.is_map()) {
      std::ranges::move(source.items, std::back_inserter(map.merged));
    } else {
      found_.error(file_, source.at, "'<<' merges a map; give it one, as in '<<: *anchor'");
    }
  }

  std::string_view text_;
  PositionFinder positions_;
  std::string_view file_;
  Diagnostics& found_;
  std::vector<OpenNode> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  std::size_t weight_ = 0;
  std::size_t checked_bytes_ = 0;
  YAML::Mark last_mark_;
  YamlNode root_;
};

// Refuses text that the parser cannot be given.
std::optional<SourceFault> check_before_parsing(std::string_view text) {
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    return SourceFault{nul, "this is not a text file: it has a NUL byte; save it as UTF-8 YAML"};
  }
  if (const auto brackets = find_runaway_brackets(text)) return SourceFault{*brackets, too_deep()};
  return std::nullopt;
}

std::string explain_syntax_error(const std::string& cause, std::string_view line) {
  const auto mentions = [&](std::string_view word) { return cause.find(word) != cause.npos; };
  std::string_view remedy = "check the indentation here, and quote text that holds ': ' or '#'";
  if (mentions("tab")) remedy = "indent with spaces";
  if (mentions("flow")) remedy = "look for a missing ']', '}' or ',' here or just above";
  if ((mentions("flow") || mentions("token")) && line.find('?') != line.npos) {
    remedy = "inside brackets, quote text that holds '?', and look for a missing ']', '}' or ','";
  }
  if (mentions("unicode"))
    remedy = "write both halves of a surrogate pair, or the character itself";
  if (mentions("EOF")) remedy = "look for a quote that is never closed";
  if (mentions("escape")) remedy = "write paths with '/', or in single quotes";
  if (mentions("anchor")) remedy = "define it first with '&name'";
  if (line.find('\t') < line.find_first_not_of(" \t")) remedy = "indent with spaces, not tabs";
  if (line.starts_with("```")) remedy = "remove the lines of backticks, which belong to Markdown";
  std::string shown = cause;
  std::erase_if(shown, [](char byte) { return byte < ' ' || byte > '~'; });
  return fmt::format("not valid YAML: {}; {}", shown, remedy);
}

SourceFault syntax_fault(std::string_view text, std::size_t checked_bytes,
                         const YAML::Exception& failure) {
  const std::size_t offset = offset_of(failure.mark);
  const std::size_t line_end = text.find('\n', offset);
  if (auto cause = find_cause_of_error(text, checked_bytes, line_end)) return *std::move(cause);
  text = text.substr(0, line_end);
  return {offset, explain_syntax_error(failure.msg, text.substr(text.rfind('\n') + 1))};
}

// Returns the file's one non-empty document. Throws a SyntaxError if the syntax is broken.
YamlNode parse_document(const std::string& text, std::string_view file, Diagnostics& found) {
  if (auto fault = check_before_parsing(text)) throw SyntaxError(*std::move(fault));
  const std::string parsed = with_supported_escapes(text);
  std::istringstream stream(parsed);
  DocumentBuilder builder(text, file, found);
  YamlNode root;
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) {
      YamlNode document = builder.take_root();
      if (document.is_null()) continue;
      if (!root.is_null()) {
        found.error(file, document.at,
                    "a second document starts here; remove the '---' above, or mend the "
                    "indentation");
        break;
      }
      root = std::move(document);
    }
  } catch (const YAML::Exception& failure) {
    throw SyntaxError(syntax_fault(text, builder.checked_bytes(), failure));
  }
  if (const auto dropped = find_dropped_lines(parsed); !dropped.empty()) {
    throw SyntaxError(
        SourceFault{dropped.front(),
                    "YAML would drop this line, which starts with '%'; start a comment with '#'"});
  }
  return root;
}

}  // namespace

const YamlNode* YamlNode::find(std::string_view name) const {
  if (!is_map()) return nullptr;
  const auto value = std::ranges::find(items, name, &YamlNode::key);
  return value == items.end() ? nullptr : &*value;
}

std::optional<std::string> read_text_file(const std::filesystem::path& path, Diagnostics& found) {
  absl::StatusOr<std::string> bytes = base::FileScope::read(path, kFileBytesMax);
  if (bytes.ok()) return *std::move(bytes);
  found.error(path.string(), {}, std::string(bytes.status().message()));
  return std::nullopt;
}

std::optional<std::string> decode_file(std::string bytes, std::string_view file,
                                       Diagnostics& found) {
  const absl::StatusOr<std::string> text = base::decode_text(std::move(bytes));
  if (text.ok()) return base::with_lf_line_ends(*text);
  found.error(file, {}, std::string(text.status().message()));
  return std::nullopt;
}

std::optional<YamlNode> parse_yaml(std::string bytes, std::string_view file, Diagnostics& found) {
  const std::optional<std::string> text = decode_file(std::move(bytes), file, found);
  if (!text) return std::nullopt;
  try {
    return parse_document(*text, file, found);
  } catch (const SyntaxError& failure) {
    found.error(file, PositionFinder(*text).at(failure.fault.offset), failure.fault.message);
    return std::nullopt;
  }
}

}  // namespace townsfolk::world
