#pragma once

#include <string_view>

#include "server/stream/limits.h"

namespace townsfolk::stream {

// Returns at most `bytes_max` bytes of UTF-8 text, cut at a character's boundary.
inline std::string_view clip(std::string_view text, std::size_t bytes_max = kTextBytesMax) {
  if (text.size() <= bytes_max) return text;
  std::size_t end = bytes_max;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0) == 0x80) --end;
  return text.substr(0, end);
}

}  // namespace townsfolk::stream
