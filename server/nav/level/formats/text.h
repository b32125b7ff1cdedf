#pragma once

#include <absl/status/status.h>
#include <fmt/core.h>

#include <charconv>
#include <optional>
#include <string_view>
#include <utility>

namespace townsfolk::nav {

template <typename... Values>
absl::Status bad_level(fmt::format_string<Values...> message, Values&&... values) {
  return absl::InvalidArgumentError(fmt::format(message, std::forward<Values>(values)...));
}

inline constexpr std::string_view kBlanks = " \t\r\n";

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// Takes the first line off `text`, whichever way lines end.
inline std::string_view take_line(std::string_view& text) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != '\n' && text[end] != '\r') ++end;
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
  return line;
}

// Takes the first word off `text`. Empty when there is none.
inline std::string_view take_word(std::string_view& text, std::string_view separators = kBlanks) {
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(word.size());
  return word;
}

template <typename Number>
std::optional<Number> to_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return number;
}

}  // namespace townsfolk::nav
