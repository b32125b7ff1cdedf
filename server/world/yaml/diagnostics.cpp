#include "server/world/yaml/diagnostics.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace townsfolk::world {
namespace {

constexpr std::size_t kQuotedBytesMax = 80;
constexpr std::size_t kNamesListedMax = 16;

// Returns false for a repeated message, as when one YAML anchor is used in many places.
bool add_in_order(std::vector<Diagnostic>& list, Diagnostic found) {
  if (list.size() >= Diagnostics::kListedMax) return true;
  const auto same_place =
      std::ranges::equal_range(list, std::tie(found.file, found.at), {},
                               [](const Diagnostic& each) { return std::tie(each.file, each.at); });
  if (std::ranges::find(same_place, found) != same_place.end()) return false;
  list.insert(same_place.end(), std::move(found));
  return true;
}

// Counts insertions, deletions, changes and swaps of neighbours, and ignores case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return absl::ascii_tolower(from[i]) == absl::ascii_tolower(to[j]);
  };
  std::vector<std::size_t> older(to.size() + 1);
  std::vector<std::size_t> last(to.size() + 1);
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 0; i < from.size(); ++i) {
    older.swap(last);
    last.swap(row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < to.size(); ++j) {
      row[j + 1] = std::min({row[j] + 1, last[j + 1] + 1, last[j] + (same(i, j) ? 0 : 1)});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) {
        row[j + 1] = std::min(row[j + 1], older[j - 1] + 1);
      }
    }
  }
  return row.back();
}

// A name is near if a third of it was mistyped, or if the one is most of the other.
bool is_near(std::string_view unknown, std::string_view name, std::size_t distance) {
  const auto [shorter, longer] = std::minmax({unknown.size(), name.size()});
  return 3 * distance <= longer || (distance == longer - shorter && distance <= shorter) ||
         (distance == 1 && longer > 1);
}

}  // namespace

int Diagnostics::add_source(std::string file) {
  sources_.push_back(std::move(file));
  return static_cast<int>(sources_.size());
}

void Diagnostics::error(std::string_view file, Position at, std::string message) {
  file = file_of(at, file);
  at.source = 0;
  if (add_in_order(errors_, {std::string(file), at, std::move(message)})) ++error_count_;
}

void Diagnostics::warning(std::string_view file, Position at, std::string message) {
  file = file_of(at, file);
  at.source = 0;
  if (add_in_order(warnings_, {std::string(file), at, std::move(message)})) ++warning_count_;
}

std::string Diagnostics::text() const {
  std::string lines;
  const auto add = [&](std::span<const Diagnostic> list, std::string_view label) {
    for (const auto& [file, at, message] : list) {
      lines += fmt::format("{}:{}:{}: {}{}\n", file, at.line, at.column, label, message);
    }
  };
  add(errors_, "");
  add(warnings_, "warning: ");
  const std::size_t unlisted = error_count_ + warning_count_ - errors_.size() - warnings_.size();
  if (unlisted > 0) lines += fmt::format("and {} more\n", unlisted);
  return lines;
}

std::string quote(std::string_view text) {
  std::string shown = "'";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool starts_character = (byte & 0xc0) != 0x80;
    if (shown.size() > kQuotedBytesMax && starts_character) return shown + "...'";
    shown += absl::ascii_iscntrl(byte) ? fmt::format("\\x{:02x}", byte) : std::string(1, letter);
  }
  return shown + "'";
}

std::string suggest(std::string_view unknown, std::span<const std::string_view> known) {
  if (std::ranges::find(known, unknown) != known.end()) {
    std::vector<std::string_view> others(known.begin(), known.end());
    std::erase(others, unknown);
    return others.empty() ? "no other is defined" : suggest(unknown, others);
  }
  if (known.empty()) return "none is defined";
  unknown = unknown.substr(0, kQuotedBytesMax);
  std::string_view nearest;
  std::size_t least = SIZE_MAX;
  for (const std::string_view name : known) {
    const std::size_t distance = edit_distance(unknown, name.substr(0, kQuotedBytesMax));
    if (distance < least) std::tie(least, nearest) = std::pair(distance, name);
  }
  if (is_near(unknown, nearest, least)) return fmt::format("did you mean {}?", quote(nearest));
  std::string list = known.size() > 1 ? "use one of " : "use ";
  for (const std::string_view name : known.first(std::min(known.size(), kNamesListedMax))) {
    list += (name.data() == known.front().data() ? "" : ", ") + quote(name);
  }
  if (known.size() <= kNamesListedMax) return list;
  return fmt::format("{} or {} others", list, known.size() - kNamesListedMax);
}

}  // namespace townsfolk::world
