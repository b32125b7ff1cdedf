#include <list>
#include <thread>

#include "base/random.h"
#include "tests/server/stream/rig.h"

namespace townsfolk::test {
namespace {

// Runs 800 clients in a busy town for 3 s, and returns all the bytes that each of them got.
std::vector<std::string> serve_crowd(stream::Helpers helpers, stream::Counters& counters) {
  Rig rig(toy_world(), 800, std::move(helpers));
  Random random(3, 0, 0);
  const auto point = [&](float reach) {
    return glm::vec3(random.between(0, reach), 0, random.between(0, reach));
  };
  std::vector<Guest*> guests;
  for (int count = 0; count < 800; ++count) {
    guests.push_back(&rig.connect({.bytes_per_second = count % 7 == 0 ? 2000U : 0U}));
    guests.back()->client.move({point(400)}, 40);
    guests.back()->recording.emplace();
  }
  // These two are closed by a failed write, in the middle of a pass.
  for (Guest* deaf : {guests[100], guests[301]}) {
    deaf->reads = false;
    deaf->queue_bytes_max = 400;
  }
  for (proto::NpcId id = 0; id < 1000; ++id) rig.add(id, point(400), point(3));
  for (int tick = 0; tick < 60; ++tick) {
    rig.run(1);
    for (int count = 0; count < 10; ++count) {
      rig.npcs[random.below(1000)].velocity = point(3);
      rig.set_doing(random.below(1000), random.below(3), random.below(3));
      rig.next.npc_events.push_back({proto::NpcEvent::Kind::kLine, random.below(1000), 0, "hi"});
      Guest& guest = *guests[random.below(800)];
      guest.client.move({point(400)}, 40);
      guest.client.request_sample();
    }
  }
  counters = rig.stream().counters();
  std::vector<std::string> bytes;
  bytes.reserve(guests.size());
  for (const Guest* guest : guests) bytes.push_back(*guest->recording);
  return bytes;
}

TEST(StreamThreads, EachClientGetsTheSameBytesWithHelpersAsWithout) {
  std::list<std::jthread> threads;
  // A helper that is joined at once does all that is left of a pass. The others share theirs.
  const auto post = [&](std::function<void()> work) {
    threads.emplace_back(std::move(work));
    if (threads.size() % 5 == 0) threads.back().join();
  };
  stream::Counters alone;
  stream::Counters helped;
  const std::vector<std::string> expected = serve_crowd({}, alone);
  EXPECT_TRUE(serve_crowd({3, post}, helped) == expected);
  EXPECT_GT(threads.size(), 50);
  EXPECT_GT(alone.frames, 5000);
  EXPECT_GT(alone.updates_deferred, 0);
  EXPECT_EQ(alone.closes[static_cast<std::size_t>(proto::CloseReason::kTooSlow)], 2);
  EXPECT_EQ(helped, alone);
}

TEST(StreamThreads, SharedWorkDoesNotWaitForAHelperThatHasNotStarted) {
  std::vector<std::function<void()>> late;
  const stream::Helpers helpers{
      2, [&](std::function<void()> work) { late.push_back(std::move(work)); }};
  std::vector<int> calls(100);
  helpers.share(3, calls.size(),
                [&](std::size_t /*thread*/, std::size_t index) { ++calls[index]; });
  ASSERT_EQ(late.size(), 2);
  for (const auto& work : late) work();
  EXPECT_EQ(calls, std::vector<int>(100, 1));
}

}  // namespace
}  // namespace townsfolk::test
