#pragma once

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message_lite.h>
#include <google/protobuf/wire_format_lite.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace townsfolk::proto {

// Writes Protobuf's wire format in one pass, straight from the caller's rows. For frames, generated
// messages cost several times as much: they copy each value, and then measure it before they write
// it. The bytes are the same as theirs if the fields are written in the order of their numbers.
class WireWriter {
 public:
  std::string_view bytes() const { return {reinterpret_cast<const char*>(buffer_.data()), size_}; }
  void clear() { size_ = 0; }

  static std::uint32_t zigzag(std::int32_t value) { return Format::ZigZagEncode32(value); }

  // Writes nothing for 0.
  void number(int field, std::uint64_t value) {
    if (value == 0) return;
    tag(field, Format::WIRETYPE_VARINT);
    end_at(put_varint(value, room(kVarintBytesMax)));
  }
  // Writes nothing for 0.
  void fixed32(int field, std::uint32_t value) {
    if (value == 0) return;
    tag(field, Format::WIRETYPE_FIXED32);
    end_at(Coded::WriteLittleEndian32ToArray(value, room(sizeof value)));
  }
  // Writes nothing for an empty text.
  void text(int field, std::string_view value) {
    if (value.empty()) return;
    nested(field, [&] {
      std::memcpy(room(value.size()), value.data(), value.size());
      size_ += value.size();
    });
  }
  // Writes `read(row)` for each row as a packed field, or nothing if there are no rows.
  template <typename Rows, typename Read>
  void column(int field, const Rows& rows, Read read) {
    if (std::empty(rows)) return;
    nested(field, [&] {
      std::uint8_t* at = room(std::size(rows) * kVarintBytesMax);
      for (const auto& row : std::span(rows)) at = put_varint(read(row), at);
      end_at(at);
    });
  }
  void message(int field, const google::protobuf::MessageLite& value) {
    nested(field,
           [&] { end_at(value.SerializeWithCachedSizesToArray(room(value.ByteSizeLong()))); });
  }
  // Writes a message whose fields `write` gives to this writer.
  template <typename Write>
  void nested(int field, Write write) {
    tag(field, Format::WIRETYPE_LENGTH_DELIMITED);
    with_length(write);
  }
  // Puts the length of what `write` writes before it.
  template <typename Write>
  void with_length(Write write) {
    end_at(room(1) + 1);
    const std::size_t start = size_;
    write();
    const std::size_t length = size_ - start;
    if (const std::size_t more = Coded::VarintSize64(length) - 1; more > 0) {
      end_at(room(more) + more);
      std::memmove(&buffer_[start + more], &buffer_[start], length);
    }
    Coded::WriteVarint64ToArray(length, &buffer_[start - 1]);
  }

 private:
  using Coded = google::protobuf::io::CodedOutputStream;
  using Format = google::protobuf::internal::WireFormatLite;
  static constexpr std::size_t kVarintBytesMax = 10;

  // Most values take one or two bytes, in no pattern. This writes either without a branch.
  static std::uint8_t* put_varint(std::uint64_t value, std::uint8_t* at) {
    if (value >= 1U << 14) [[unlikely]] {
      return Coded::WriteVarint64ToArray(value, at);
    }
    const std::uint64_t two_bytes = value >= 0x80 ? 1 : 0;
    at[0] = static_cast<std::uint8_t>(value | two_bytes << 7);
    at[1] = static_cast<std::uint8_t>(value >> 7);
    return at + 1 + two_bytes;
  }

  void tag(int field, Format::WireType type) {
    end_at(put_varint(Format::MakeTag(field, type), room(kVarintBytesMax)));
  }
  std::uint8_t* room(std::size_t count) {
    if (size_ + count > buffer_.size()) grow(count);
    return buffer_.data() + size_;
  }
  [[gnu::noinline, gnu::cold]] void grow(std::size_t count) { buffer_.resize(2 * (size_ + count)); }
  void end_at(const std::uint8_t* end) { size_ = end - buffer_.data(); }

  std::vector<std::uint8_t> buffer_;
  std::size_t size_ = 0;
};

}  // namespace townsfolk::proto
