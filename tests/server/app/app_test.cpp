#include <gmock/gmock.h>

#include "server/app/metrics.h"
#include "server/app/pacer.h"
#include "server/app/security.h"
#include "server/net/address.h"

namespace townsfolk::app {
namespace {

using ::testing::HasSubstr;

TEST(Pacer, MakesUpForALateTick) {
  Pacer pacer(0);
  pacer.start_tick(0);
  EXPECT_EQ(pacer.start_tick(120'000).let_go_us, 0);
  pacer.start_tick(125'000);
  EXPECT_EQ(pacer.next_due_us(), 150'000);
}

TEST(Pacer, GoesOnInOrdinaryStepsAfterAMinutesSuspension) {
  Pacer pacer(0);
  pacer.start_tick(0);
  EXPECT_EQ(pacer.start_tick(60'050'000).let_go_us, 60'000'000);
  EXPECT_EQ(pacer.next_due_us(), 60'100'000);
}

TEST(Metrics, CountsOverrunsAndKeepsANameFromAWorldFileInsideItsLabel) {
  const proto::WorldInfo world{.activities = {"", "舞\"} 1\n\\"}};
  const auto stream = stream::Stream::create(world, {}).value();
  Metrics metrics;
  for (const std::int64_t duration_us : {50'000, 50'001}) {
    metrics.record_tick({.counters = {.npcs_by_activity = {3, 4}}, .duration_us = duration_us});
  }
  const SecurityOptions no_keys;
  const std::string text = metrics.text(world, *stream, Security(no_keys));
  EXPECT_THAT(text, HasSubstr("\ntownsfolk_tick_overruns_total 1\n"));
  EXPECT_THAT(text, HasSubstr("\ntownsfolk_npcs 7\n"));
  EXPECT_THAT(text, HasSubstr("{activity=\"舞\\\"} 1\\n\\\\\"} 4\n"));
}

TEST(Address, ReadsHostsAndPorts) {
  for (const char* text : {"127.0.0.1:7400", "localhost:0", "[::1]:65535"}) {
    EXPECT_EQ(net::parse_address(text)->text(), text);
  }
  for (const char* text : {"", "7400", ":7400", "localhost:", "localhost:65536", "localhost:-1",
                           "localhost:74x", "::1:7400", "http://localhost:7400"}) {
    EXPECT_THAT(std::string(net::parse_address(text).status().message()), HasSubstr("HOST:PORT"));
  }
}

}  // namespace
}  // namespace townsfolk::app
