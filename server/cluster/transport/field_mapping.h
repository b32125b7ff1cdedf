#pragma once

#include <google/protobuf/repeated_field.h>

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <cmath>
#include <cstddef>
#include <glm/vec3.hpp>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "server/cluster/transport/codec.h"
#include "server/nav/level/level.h"
#include "server/sim/town/district.h"

// Copies between a plain struct and its Protobuf message. Each struct has one function,
//
//   void map_fields(Struct& value, pb::Struct& message, Mapping mapping);
//
// which lists its fields and checks their values. It serves both directions, so they cannot differ.
// Declare it in the namespace `cluster` itself, `static` if need be, so that the templates find it.
namespace townsfolk::cluster {

template <typename Number>
using Packed = google::protobuf::RepeatedField<Number>;

template <typename Value>
concept Scalar = std::is_arithmetic_v<Value> || std::is_enum_v<Value>;
template <typename Value>
concept GlmVector = requires { typename Value::length_type; };

// A number that is read must fit the struct's field.
template <Scalar Value, Scalar Number>
void map_fields(Value& value, Number& number, Mapping mapping) {
  if (!mapping.reading) {
    number = static_cast<Number>(value);
    return;
  }
  value = static_cast<Value>(number);
  if constexpr (sizeof value < sizeof number) {
    mapping.require(static_cast<Number>(value) == number, "a number");
  }
}

inline void map_fields(std::string& text, std::string& field, Mapping mapping) {
  if (mapping.reading) {
    text = std::move(field);
  } else {
    field = text;
  }
}

inline void map_fields(std::vector<std::byte>& bytes, std::string& field, Mapping mapping) {
  if (mapping.reading) {
    const auto* first = reinterpret_cast<const std::byte*>(field.data());
    bytes.assign(first, first + field.size());
  } else {
    field.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
}

// Maps one member of every item to a packed array. `member_of` gives a reference to a number or a
// GLM vector. When reading, the first column sets the number of items, and the others must agree.
template <typename Items, typename Number, typename MemberOf>
void map_column(Items& items, Packed<Number>& column, Mapping mapping, const MemberOf& member_of) {
  using Member = std::remove_cvref_t<decltype(member_of(items[0]))>;
  int width = 1;
  if constexpr (GlmVector<Member>) width = Member::length();
  if constexpr (requires { items.resize(0); }) {
    if (mapping.reading && items.empty()) items.resize(column.size() / width);
  }
  const int size = static_cast<int>(items.size()) * width;
  mapping.require(column.size() == size, "the length of a list");
  if (size == 0) return;
  column.Resize(size, {});
  Number* next = column.mutable_data();
  for (auto& item : items) {
    if constexpr (GlmVector<Member>) {
      for (int axis = 0; axis < Member::length(); ++axis) {
        map_fields(member_of(item)[axis], *next++, mapping);
      }
    } else {
      map_fields(member_of(item), *next++, mapping);
    }
  }
}

// A GLM vector, or a list of numbers or of GLM vectors.
template <typename Value, typename Number>
void map_fields(Value& value, Packed<Number>& field, Mapping mapping) {
  const auto itself = [](auto& item) -> auto& { return item; };
  if constexpr (GlmVector<Value>) {
    const std::span<Value, 1> one(&value, 1);
    map_column(one, field, mapping, itself);
  } else {
    map_column(value, field, mapping, itself);
  }
}

inline void map_fields(std::vector<bool>& flags, Packed<bool>& field, Mapping mapping) {
  if (mapping.reading) {
    flags.assign(field.begin(), field.end());
  } else {
    field.Assign(flags.begin(), flags.end());
  }
}

// A list of texts or of structs.
template <typename Item, typename Field>
void map_fields(std::vector<Item>& items, google::protobuf::RepeatedPtrField<Field>& fields,
                Mapping mapping) {
  if (mapping.reading) {
    for (Field& field : fields) map_fields(items.emplace_back(), field, mapping);
  } else {
    for (Item& item : items) map_fields(item, *fields.Add(), mapping);
  }
}

inline void check_tick(proto::Tick tick, Mapping mapping) {
  mapping.require(tick >= 0 && tick <= kClusterTickMax, "a tick");
}

inline void check_clock_us(std::int64_t clock_us, Mapping mapping) {
  constexpr std::int64_t kClockMaxUs = kClusterTickMax * (1'000'000 / proto::kTicksPerSecond);
  mapping.require(clock_us >= 0 && clock_us <= kClockMaxUs, "the clock");
}

inline void check_district(sim::DistrictId district, Mapping mapping) {
  mapping.require(district < sim::kDistrictsMax, "a district");
}

// By default it accepts any point that is not far outside the largest level. It refuses a NaN.
inline void check_position(glm::vec3 position, Mapping mapping,
                           float limit_m = 4 * nav::kLevelExtentMaxM) {
  for (int axis = 0; axis < 3; ++axis) {
    mapping.require(std::abs(position[axis]) <= limit_m, "a position");
  }
}

}  // namespace townsfolk::cluster

// Protobuf's lite runtime has no reflection, so these macros spell the accessors. They use the
// names of map_fields()'s parameters.

// Maps `member` to the message's field `name`.
#define TOWNSFOLK_MAP_AS(name, member)                         \
  [&](auto& fields) {                                          \
    if constexpr (requires { fields.mutable_##name(); }) {     \
      map_fields((member), *fields.mutable_##name(), mapping); \
    } else {                                                   \
      auto scalar = fields.name();                             \
      map_fields((member), scalar, mapping);                   \
      fields.set_##name(scalar);                               \
    }                                                          \
  }(message)

// Maps each of these members of `value` to the message's field of the same name.
#define TOWNSFOLK_MAP(...) \
  BOOST_PP_SEQ_FOR_EACH(TOWNSFOLK_MAP_ONE, _, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)) void()
#define TOWNSFOLK_MAP_ONE(r, data, name) TOWNSFOLK_MAP_AS(name, value.name);

// Maps `member`, an expression of each `item` in the list `value`, to the message's column `name`.
#define TOWNSFOLK_MAP_COLUMN(name, member)              \
  map_column(value, *message.mutable_##name(), mapping, \
             [&](auto& item) -> auto& { return (member); })
