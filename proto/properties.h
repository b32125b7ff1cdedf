#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>

// A property is a named value of a body or of the world that clients can see. A module declares it
// in WorldInfo::properties and reports its values in Changes::properties. The stream and the client
// libraries carry every property in the same way, so a new one changes neither.
namespace townsfolk::proto {

// The most properties that a world may declare, in both scopes together.
inline constexpr std::size_t kPropertiesMax = 64;
inline constexpr std::size_t kPropertyNameBytesMax = 64;
// The stream cuts a longer text at a character's boundary.
inline constexpr std::size_t kPropertyTextBytesMax = 255;

// An index into WorldInfo::properties. A reload may change it, so saves hold the name instead.
using PropertyId = std::uint16_t;

// std::monostate means "unset". Every property starts unset. Text is UTF-8.
using PropertyValue = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

// Each number is the type's index in PropertyValue, and its number on the wire.
enum class PropertyType : std::uint8_t { kBool = 1, kInteger, kNumber, kText };

// The numbers are those on the wire.
enum class PropertyScope : std::uint8_t { kBody = 1, kWorld };

struct PropertyInfo {
  // Unique in the world, across both scopes.
  std::string name;
  PropertyType type = PropertyType::kBool;
  PropertyScope scope = PropertyScope::kBody;

  bool operator==(const PropertyInfo&) const = default;

  // True if the value is unset or has the declared type.
  bool accepts(const PropertyValue& value) const {
    return value.index() == 0 || value.index() == static_cast<std::size_t>(type);
  }
};

}  // namespace townsfolk::proto
