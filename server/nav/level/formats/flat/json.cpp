#include "server/nav/level/formats/flat/json.h"

#include <fmt/format.h>

#include "server/nav/level/formats/text.h"

namespace townsfolk::nav::flat {

absl::Status broken_at(std::string_view text, std::size_t offset, bool ran_out,
                       std::string_view language, std::string_view editor) {
  const auto line = std::ranges::count(text.substr(0, offset), '\n') + 1;
  if (ran_out) {
    return bad_level("line {}: the file is truncated. Save it again from {}", line, editor);
  }
  return bad_level("line {}: this is not valid {}. Save it again from {}", line, language, editor);
}

absl::StatusOr<Json> parse_json(std::string_view text, std::string_view editor) {
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& failure) {
    return broken_at(text, failure.byte, failure.byte > text.size(), "JSON", editor);
  } catch (const Json::exception&) {
    return bad_level("the file holds a number that is too large. Save it again from {}", editor);
  }
}

const Json& member(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::string text_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  // Some writers give a whole number as 1.0.
  if (value.is_number_float()) return fmt::to_string(value.get<double>());
  return value.is_primitive() && !value.is_null() ? value.dump() : std::string();
}

}  // namespace townsfolk::nav::flat
