#include <gmock/gmock.h>

#include "server/app/metrics.h"
#include "server/app/security.h"
#include "server/net/address/address.h"

namespace townsfolk::app {
namespace {

using ::testing::HasSubstr;

TEST(Metrics, CountsOverrunsAndKeepsANameFromAWorldFileInsideItsLabel) {
  const proto::WorldInfo world{.activities = {"", "舞\"} 1\n\\"}};
  const auto stream = stream::Stream::create(world, {}).value();
  Metrics metrics;
  host::Environment environment;
  metrics.observe(environment);
  for (const std::int64_t duration_us : {50'000, 50'001}) environment.on_tick({duration_us});
  const sim::Counters town{.npcs_by_activity = {3, 4}};
  const SecurityOptions no_keys;
  const std::string text = metrics.text({world, *stream, {}, &town}, Security(no_keys));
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
