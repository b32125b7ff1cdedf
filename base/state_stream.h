#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace townsfolk {

// Thrown while reading bytes that no module wrote.
class DamagedState : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Writes or reads values as flat bytes, for a fingerprint or for exact state. One list of fields
// serves both ways, so that the two cannot differ. Writing changes nothing.
class StateStream {
 public:
  StateStream() = default;
  // For reading. The bytes must outlive the stream.
  explicit StateStream(std::span<const std::byte> bytes) : unread_(bytes), reading_(true) {}

  bool reading() const { return reading_; }

  // Takes numbers, enums, vectors of GLM, pairs, optionals, text, arrays, sequences, sets and maps,
  // and whatever has serialize(StateStream&) or, beside it, serialize(Value&, StateStream&).
  // No padding or pointer reaches the bytes, and a hash map goes in order of key.
  template <typename... Values>
  void fields(Values&... values) {
    (one_field(values), ...);
  }
  // For what lies behind a getter and a setter: gives `value`, or else what was read in its place.
  template <typename Value>
  [[nodiscard]] Value value(Value given) {
    one_field(given);
    return given;
  }
  // The same, for how many items follow. It refuses more than the bytes that are left could hold.
  [[nodiscard]] std::size_t item_count(std::size_t count);
  // The reader must know their number already.
  void raw_bytes(std::span<std::byte> bytes) {
    if (bytes.empty()) return;
    if (reading_) {
      std::memcpy(bytes.data(), take(bytes.size()), bytes.size());
    } else {
      std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
    }
  }
  // While reading, throws unless `holds`. `what` names the value, as in "a seat".
  void require(bool holds, std::string_view what) const {
    if (reading_ && !holds) refuse(what);
  }
  // These carry and require in one. A NaN is within nothing.
  template <typename Value>
  void field_within(Value& value, std::type_identity_t<Value> low, std::type_identity_t<Value> high,
                    std::string_view what) {
    one_field(value);
    require(value >= low && value <= high, what);
  }
  template <typename Index>
  void field_below(Index& index, std::size_t count, std::string_view what) {
    one_field(index);
    require(static_cast<std::size_t>(index) < count, what);
  }
  // Takes real numbers and vectors of them.
  template <typename... Values>
  void finite_fields(Values&... values) {
    fields(values...);
    require((is_finite(values) && ...), "a real number");
  }

  std::size_t unread_bytes() const { return unread_.size(); }
  std::span<const std::byte> bytes() const { return {bytes_.data(), written_}; }
  void clear() { written_ = 0; }

 private:
  template <typename Value>
  static constexpr bool kIsPlain =
      std::is_enum_v<Value> || (std::is_arithmetic_v<Value> && !std::is_same_v<Value, bool>);

  [[noreturn]] static void refuse(std::string_view what);
  [[noreturn]] static void refuse_end();

  template <typename Value>
  static bool is_finite(const Value& value) {
    if constexpr (std::is_floating_point_v<Value>) {
      return std::isfinite(value);
    } else {
      bool finite = true;
      for (int axis = 0; axis < Value::length(); ++axis) finite &= std::isfinite(value[axis]);
      return finite;
    }
  }

  const std::byte* take(std::size_t count) {
    if (count > unread_.size()) refuse_end();
    return std::exchange(unread_, unread_.subspan(count)).data();
  }
  std::byte* extend(std::size_t count) {
    if (count > bytes_.size() - written_) grow(count);
    return bytes_.data() + std::exchange(written_, written_ + count);
  }
  void grow(std::size_t count);

  template <typename Value>
  void one_field(Value& value) {
    static_assert(!std::is_const_v<Value>, "a constant cannot be read back");
    if constexpr (kIsPlain<Value>) {
      raw_bytes(std::as_writable_bytes(std::span(&value, 1)));
    } else if constexpr (std::is_same_v<Value, bool>) {
      const bool passed = this->value<std::uint8_t>(reading_ || !value ? 0 : 1) != 0;
      if (reading_) value = passed;
    } else if constexpr (requires { value.serialize(*this); }) {
      value.serialize(*this);
    } else if constexpr (requires { serialize(value, *this); }) {
      serialize(value, *this);
    } else if constexpr (requires { typename Value::length_type; }) {
      for (int axis = 0; axis < Value::length(); ++axis) one_field(value[axis]);
    } else if constexpr (requires { typename Value::second_type; }) {
      fields(value.first, value.second);
    } else if constexpr (requires { value.has_value(); }) {
      serialize_optional(value);
    } else if constexpr (requires { typename Value::key_type; }) {
      reading_ ? read_keyed(value) : write_keyed(value);
    } else {
      serialize_sequence(value);
    }
  }

  template <typename Optional>
  void serialize_optional(Optional& optional) {
    const bool present = value(optional.has_value());
    if (reading_) optional.reset();
    if (reading_ && present) optional.emplace();
    if (present) one_field(*optional);
  }

  template <typename Sequence>
  void serialize_sequence(Sequence& items) {
    if constexpr (requires { items.resize(0); }) {
      const std::size_t count = item_count(items.size());
      if (reading_) items.resize(count);
    }
    using Item = std::remove_cvref_t<decltype(*std::begin(items))>;
    if constexpr (kIsPlain<Item> && requires { std::data(items); }) {
      raw_bytes(std::as_writable_bytes(std::span(std::data(items), std::size(items))));
    } else if constexpr (std::is_same_v<Sequence, std::vector<bool>>) {
      for (auto bit : items) {
        const bool passed = value<bool>(bit);
        if (reading_) bit = passed;
      }
    } else {
      for (Item& item : items) one_field(item);
    }
  }

  template <typename Keyed>
  void write_keyed(Keyed& entries) {
    static constexpr bool kIsMap = requires { typename Keyed::mapped_type; };
    const auto key_of = [](const auto* entry) -> const typename Keyed::key_type& {
      if constexpr (kIsMap) {
        return entry->first;
      } else {
        return *entry;
      }
    };
    std::vector<decltype(&*entries.begin())> ordered;
    ordered.reserve(item_count(entries.size()));
    for (auto& entry : entries) ordered.push_back(&entry);
    if constexpr (requires { typename Keyed::hasher; }) {
      std::ranges::sort(ordered, {}, key_of);
    }
    for (auto* entry : ordered) {
      typename Keyed::key_type key = key_of(entry);
      one_field(key);
      if constexpr (kIsMap) one_field(entry->second);
    }
  }

  template <typename Keyed>
  void read_keyed(Keyed& entries) {
    entries.clear();
    for (std::size_t left = item_count(0); left > 0; --left) {
      auto key = value(typename Keyed::key_type{});
      if constexpr (requires { typename Keyed::mapped_type; }) {
        entries.emplace_hint(entries.end(), std::move(key), value(typename Keyed::mapped_type{}));
      } else {
        entries.insert(entries.end(), std::move(key));
      }
    }
  }

  std::vector<std::byte> bytes_;
  std::size_t written_ = 0;
  std::span<const std::byte> unread_;
  bool reading_ = false;
};

std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t hash = 0);

}  // namespace townsfolk
