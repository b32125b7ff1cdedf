// Commands, as journals and recordings hold them.
#include <gtest/gtest.h>

#include "server/store/journal/entry_codec.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::store {
namespace {

TEST(StoredCommands, AnOrderOfTheFirstReleaseIsToldFromALaterOne) {
  auto message = std::make_shared<v1::Order>();
  message->mutable_spawn_npc()->set_name("Ada");
  // A Tick with one command, an order, as the first release wrote it.
  StateStream old;
  (void)old.value<std::uint8_t>(0);
  (void)old.item_count(1);
  (void)old.value<std::uint8_t>(3);
  (void)old.value(message->SerializeAsString());
  StateStream now;
  write_entry(Tick{{proto::Order{.message = message}, proto::ExtraTick{}}}, now);

  for (const StateStream* written : {&old, &now}) {
    std::deque<Entry> entries;
    read_stored(written->bytes(), written == &old ? 1 : kFormat, entries);
    const Tick& tick = std::get<Tick>(entries.at(0));
    const auto& order = std::get<proto::Order>(tick.commands.at(0));
    EXPECT_EQ(order.message->spawn_npc().name(), "Ada");
    EXPECT_EQ(order.from_first_release, written == &old);
    EXPECT_EQ(std::holds_alternative<proto::ExtraTick>(tick.commands.back()), written == &now);
  }
}

}  // namespace
}  // namespace townsfolk::store
