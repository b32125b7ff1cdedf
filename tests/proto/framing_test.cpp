#include "proto/framing.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::proto {
namespace {

TEST(Framing, MessagesSurviveAnyCutsInTheStream) {
  std::vector<std::string> payloads;
  std::string bytes;
  for (const std::size_t length : {0, 1, 120, 126, 300, 0, 20'000, 5}) {
    v1::Close message;
    message.set_detail(std::string(length, 'x'));
    payloads.push_back(message.SerializeAsString());
    append_framed(message, bytes);
  }
  for (const std::uint32_t longest_piece : {1, 3, 200, 50'000}) {
    Random random(1, longest_piece, 0);
    Deframer deframer(30'000);
    std::vector<std::string> read;
    std::size_t wire_bytes = 0;
    for (std::size_t at = 0; at < bytes.size();) {
      const std::string piece = bytes.substr(at, 1 + random.below(longest_piece));
      at += piece.size();
      deframer.feed(piece);
      while (const auto message = deframer.next()) {
        read.emplace_back(message->payload);
        wire_bytes += message->wire_bytes;
      }
    }
    EXPECT_EQ(read, payloads);
    EXPECT_EQ(wire_bytes, bytes.size());
  }
}

TEST(Framing, RefusesAnOversizedMessageFromItsPrefixAlone) {
  for (const std::string_view prefix :
       {"\x81\x20", "\xff\xff\xff\xff\x0f", "\x80\x80\x80\x80\x80"}) {
    Deframer deframer(4096);
    deframer.feed(prefix);
    EXPECT_FALSE(deframer.next());
    EXPECT_TRUE(deframer.oversized());
  }
  Deframer at_the_limit(4096);
  at_the_limit.feed("\x80\x20");
  EXPECT_FALSE(at_the_limit.next());
  EXPECT_FALSE(at_the_limit.oversized());
}

}  // namespace
}  // namespace townsfolk::proto
