#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// Tables of the keys that a map in a YAML file may have. A loader checks a map against its table
// with YamlReader::is_map_of, and the JSON Schemas are written from the same tables.
//
//   inline constexpr Key kSlotKeys[] = {
//       {"ring", shape::kWhole, "How many spectators can stand on the ring.", kRequired},
//       {"radius", shape::kNumber, "The ring's radius in metres (default 4)."}};
//   inline constexpr Key kPlaceKeys[] = {
//       {"tags", shape::one_or_more(shape::kText), "Words by which rows find this place."},
//       {"slots", shape::map_of(kSlotKeys), "Where spectators stand."}};
namespace townsfolk::world {

struct Key;
using Keys = std::span<const Key>;
using Words = std::span<const std::string_view>;

// How a value may be written. Make one with the constants and functions of the namespace `shape`.
// A shape must admit all that its loader accepts. The loader alone checks ranges and names.
struct Shape {
  enum class Kind : std::uint8_t {
    kAny,
    kEmpty,
    kText,
    kNumber,
    kWhole,
    kFlag,
    kDuration,
    kTimeOfDay,
    kPattern,
    kWord,
    kMap,
    kList,
    kOneOrMore,
    kNamed,
    kEither,
    kMapIfItHas,
    kNode,
    kWeightedNode,
  };

  Kind kind = Kind::kAny;
  // The items of a list or of a map of names. If this is null, they are maps with `keys`.
  const Shape* inner = nullptr;
  // The second choice. If this is null, it is a map with `keys`.
  const Shape* other = nullptr;
  Keys keys;
  Words words;
  std::string_view pattern;
  // The bounds on a list's length. A `most` of 0 is no bound.
  std::uint8_t least = 0;
  std::uint8_t most = 0;
};

inline constexpr bool kRequired = true;

struct Key {
  std::string_view name;
  Shape shape;
  // One sentence, with the unit and the default. Editors show it.
  std::string_view doc;
  bool required = false;
  // A required key may be left out if the map has this other key.
  std::string_view unless;
};

template <std::size_t kFirst, std::size_t kSecond>
constexpr auto join_keys(const Key (&first)[kFirst], const Key (&second)[kSecond]) {
  std::array<Key, kFirst + kSecond> all;
  std::ranges::copy(second, std::ranges::copy(first, all.begin()).out);
  return all;
}

// For a static_assert on a table whose keys are the names of an enumeration.
constexpr bool has_names(Keys keys, Words names) {
  return std::ranges::is_permutation(keys, names, {}, &Key::name);
}

// A shape points to the shapes inside it, so those must be named constants. The compiler refuses
// list_of(one_of(kWords)) in a constexpr table: give the inner shape a name first.
namespace shape {

using Kind = Shape::Kind;

constexpr Shape one_of(Words words) { return {.kind = Kind::kWord, .words = words}; }
// Text that matches an ECMAScript regular expression.
constexpr Shape matching(std::string_view pattern) {
  return {.kind = Kind::kPattern, .pattern = pattern};
}
constexpr Shape map_of(Keys keys) { return {.kind = Kind::kMap, .keys = keys}; }

// A list. An empty value counts as an empty list, unless `least` is above 0.
constexpr Shape list_of(const Shape& item, std::uint8_t least = 0, std::uint8_t most = 0) {
  return {.kind = Kind::kList, .inner = &item, .least = least, .most = most};
}
constexpr Shape list_of(Keys keys, std::uint8_t least = 0) {
  return {.kind = Kind::kList, .keys = keys, .least = least};
}

// One item, a list of items, or an empty value.
constexpr Shape one_or_more(const Shape& item) {
  return {.kind = Kind::kOneOrMore, .inner = &item};
}
constexpr Shape one_or_more(Keys keys) { return {.kind = Kind::kOneOrMore, .keys = keys}; }

// A map whose keys are the user's own names, or an empty value.
constexpr Shape named(const Shape& value) { return {.kind = Kind::kNamed, .inner = &value}; }
constexpr Shape named(Keys keys) { return {.kind = Kind::kNamed, .keys = keys}; }

constexpr Shape either(const Shape& one, const Shape& other) {
  return {.kind = Kind::kEither, .inner = &one, .other = &other};
}
constexpr Shape either(const Shape& one, Keys keys) {
  return {.kind = Kind::kEither, .inner = &one, .keys = keys};
}

// A map that has one of the keys `marks` must fit `keys`. Any other value must fit `otherwise`.
constexpr Shape map_if_it_has(Words marks, Keys keys, const Shape& otherwise) {
  return {.kind = Kind::kMapIfItHas, .inner = &otherwise, .keys = keys, .words = marks};
}

inline constexpr Shape kAny;
inline constexpr Shape kEmpty{Kind::kEmpty};
// Any single value: a name, a path, a condition or an expression.
inline constexpr Shape kText{Kind::kText};
inline constexpr Shape kNumber{Kind::kNumber};
inline constexpr Shape kWhole{Kind::kWhole};
inline constexpr Shape kFlag{Kind::kFlag};
inline constexpr Shape kDuration{Kind::kDuration};
inline constexpr Shape kTimeOfDay{Kind::kTimeOfDay};
inline constexpr Shape kPoint = list_of(kNumber, 2, 3);
inline constexpr Shape kTwoNumbers = list_of(kNumber, 2, 2);
inline constexpr Shape kTexts = one_or_more(kText);
// A node of a behaviour tree. A weighted node may also have the key `weight`.
inline constexpr Shape kNode{Kind::kNode};
inline constexpr Shape kWeightedNode{Kind::kWeightedNode};

}  // namespace shape
}  // namespace townsfolk::world
