#pragma once

#include <absl/status/statusor.h>

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace townsfolk::nav::flat {

using Json = nlohmann::json;

// `editor` is the program that the message tells the user to save the file from.
absl::StatusOr<Json> parse_json(std::string_view text, std::string_view editor);
absl::Status broken_at(std::string_view text, std::size_t offset, bool ran_out,
                       std::string_view language, std::string_view editor);

// Null if `object` lacks the key, or is not an object.
const Json& member(const Json& object, const char* key);
// Empty for null, a list or an object.
std::string text_of(const Json& value);

}  // namespace townsfolk::nav::flat
