#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>

namespace townsfolk::client {

// Thrown while the server's bytes are read, and caught before Client::receive() returns.
struct BrokenProtocol {
  std::string_view what;
};

// A packed column of varints, read in order without copying.
class Column {
 public:
  explicit Column(std::string_view bytes);

  std::size_t size() const { return size_; }
  // 0 past the end.
  std::uint64_t next() {
    if (unread_.size() < 2) return next_of_any_length();
    // Most numbers take one or two bytes, in no pattern. This reads either without a branch.
    const std::uint32_t first = static_cast<std::uint8_t>(unread_[0]);
    const std::uint32_t two_bytes = first >> 7;
    const std::uint32_t second = static_cast<std::uint8_t>(unread_[1]) & -two_bytes;
    if (second >= 0x80) return next_of_any_length();
    unread_.remove_prefix(1 + two_bytes);
    return (first & 0x7f) | second << 7;
  }
  std::int32_t next_signed() {
    const auto zigzag = static_cast<std::uint32_t>(next());
    return static_cast<std::int32_t>(zigzag >> 1 ^ -(zigzag & 1));
  }

 private:
  std::uint64_t next_of_any_length();

  std::string_view unread_;
  std::size_t size_;
};

// One Protobuf message, read without copying, by the field numbers of proto/townsfolk/v1. A field
// that is absent reads as zero or as empty.
class Message {
 public:
  explicit Message(std::string_view bytes);

  bool has(int field) const { return (present_ >> field & 1U) != 0; }
  std::uint64_t u64(int field) const { return fields_[field].number; }
  std::uint32_t u32(int field) const { return static_cast<std::uint32_t>(u64(field)); }
  std::int64_t i64(int field) const { return static_cast<std::int64_t>(u64(field)); }
  std::int32_t zigzag(int field) const;
  std::int64_t zigzag64(int field) const;
  float f32(int field) const { return std::bit_cast<float>(u32(field)); }
  double f64(int field) const { return std::bit_cast<double>(u64(field)); }
  std::string_view text(int field) const {
    const Field& found = fields_[field];
    return found.start == nullptr ? "" : std::string_view(found.start, found.number);
  }
  Message child(int field) const { return Message(text(field)); }
  Column column(int field) const { return Column(text(field)); }
  // For a repeated string or message.
  void for_each(int field, const std::function<void(std::string_view)>& visit) const;

 private:
  struct Field {
    const char* start = nullptr;
    // The length, if there is a start.
    std::uint64_t number = 0;
  };

  std::string_view bytes_;
  std::uint32_t present_ = 0;
  std::array<Field, 32> fields_{};
};

}  // namespace townsfolk::client
