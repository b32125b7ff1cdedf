// Declared properties, from the simulation's changes to the client library's replica.
#include <gmock/gmock.h>

#include <random>

#include "tests/server/stream/rig.h"
#include "townsfolk/v1/client.pb.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::test {
namespace {

using client::Properties;
using proto::kNoNpc;
using proto::PropertyScope;
using proto::PropertyType;

enum ToyProperty : proto::PropertyId { kLantern, kCoins, kWetness, kHat, kWeather, kVisitors };

proto::WorldInfo world_with_properties() {
  proto::WorldInfo world = toy_world();
  world.properties = {{"lantern", PropertyType::kBool},
                      {"coins", PropertyType::kInteger},
                      {"wetness", PropertyType::kNumber},
                      {"hat", PropertyType::kText},
                      {"weather", PropertyType::kText, PropertyScope::kWorld},
                      {"visitors", PropertyType::kInteger, PropertyScope::kWorld}};
  return world;
}

void set(Rig& rig, proto::NpcId npc, proto::PropertyId property, proto::PropertyValue value) {
  rig.next.properties.push_back({npc, property, std::move(value)});
}

const Properties& properties_of(const Guest& guest, proto::NpcId npc) {
  return guest.replica().find_npc(npc)->properties;
}

// A director that relays the view of avatar 1 to a client.
struct RelayedPlayer final : stream::Link, client::Listener {
  RelayedPlayer(Rig& rig, float x, float z)
      : stream(rig.stream()), id(*stream.connect(*this, true)) {
    v1::ClientMessage message;
    message.mutable_hello()->set_protocol_version(proto::kProtocolVersion);
    say(message);
    v1::PlaceAvatars& place = *message.mutable_request()->mutable_place_avatars();
    place.add_avatar_ids(1);
    place.add_x(x);
    place.add_z(z);
    say(message);
    set_view(v1::VIEW_ACTION_START);
  }

  bool send(std::string_view bytes) override {
    deframer.feed(bytes);
    v1::ServerMessage message;
    while (const auto next = deframer.next()) {
      EXPECT_TRUE(message.ParseFromString(std::string(next->payload)));
      for (const std::string& payload : message.relay().payloads()) {
        EXPECT_TRUE(client.receive(payload, 0).ok());
        last_tick = message.relay().tick();
      }
    }
    return true;
  }
  void close() override { ADD_FAILURE() << "the director was closed"; }

  void say(const v1::ClientMessage& message) {
    std::string framed;
    proto::append_framed(message, framed);
    stream.receive(id, framed, 0);
  }
  void set_view(v1::ViewAction action) {
    v1::ClientMessage message;
    message.mutable_request()->mutable_set_views()->add_avatar_ids(1);
    message.mutable_request()->mutable_set_views()->set_action(action);
    say(message);
  }
  void acknowledge() {
    v1::ClientMessage message;
    message.mutable_ack()->set_tick(last_tick);
    if (last_tick > 0) say(message);
  }

  stream::Stream& stream;
  stream::ClientId id;
  proto::Deframer deframer{proto::kServerMessageBytesMax};
  client::Client client{*this, {.relayed = true}};
  proto::Tick last_tick = 0;
};

TEST(Properties, ABodyEntersWithItsValuesAndThenSendsOnlyTheChanges) {
  Rig rig(world_with_properties());
  rig.add(1, {100, 0, 100});
  set(rig, 1, kLantern, true);
  set(rig, 1, kHat, std::string(200, 'x'));
  set(rig, kNoNpc, kWeather, "rain");
  rig.run();
  Guest& guest = rig.join(100, 100);
  EXPECT_EQ(guest.client.welcome()->properties, world_with_properties().properties);
  ASSERT_EQ(guest.entered.size(), 1);
  EXPECT_EQ(guest.entered[0].properties,
            (Properties{{"hat", std::string(200, 'x')}, {"lantern", true}}));
  EXPECT_EQ(guest.replica().world_properties(), (Properties{{"weather", "rain"}}));

  const std::uint64_t bytes_before = guest.client.bytes_received();
  set(rig, 1, kLantern, {});
  set(rig, 1, kWetness, 0.5);
  set(rig, 1, kHat, std::string(200, 'x'));
  rig.run();
  EXPECT_EQ(properties_of(guest, 1),
            (Properties{{"hat", std::string(200, 'x')}, {"wetness", 0.5}}));
  EXPECT_THAT(guest.changed_properties, testing::ElementsAre("weather", "lantern", "wetness"));
  EXPECT_LT(guest.client.bytes_received() - bytes_before, 50);
}

TEST(Properties, AChangeBeforeTheEnterIsSentKeepsTheEntersReason) {
  Rig rig(world_with_properties());
  Guest& guest = rig.join(100, 100);
  // One of two consecutive ticks has no frame.
  for (const proto::NpcId npc : {1, 2}) {
    rig.add(npc, {100, 0, 100});
    rig.next.appeared.back().reason = proto::Appearance::Reason::kSpawned;
    rig.run(1);
    set(rig, npc, kLantern, true);
  }
  rig.run();
  ASSERT_EQ(guest.entered.size(), 2);
  for (const client::Body& body : guest.entered) {
    EXPECT_EQ(body.enter_reason, proto::EnterReason::kSpawned);
    EXPECT_EQ(properties_of(guest, body.id), (Properties{{"lantern", true}}));
  }
}

TEST(Properties, ChangesThatDoNotFitTheDeclarationAreIgnoredAndLongTextIsCut) {
  Rig rig(world_with_properties());
  Guest& guest = rig.join(100, 100);
  rig.add(1, {100, 0, 100});
  set(rig, 1, kLantern, 2.0);
  set(rig, 1, kWeather, "rain");
  set(rig, kNoNpc, kHat, "cap");
  set(rig, 1, 6, true);
  set(rig, 2, kLantern, true);
  set(rig, 1, kHat, std::string(254, 'x') + "帽");
  rig.run();
  EXPECT_EQ(properties_of(guest, 1), (Properties{{"hat", std::string(254, 'x')}}));
  EXPECT_TRUE(guest.replica().world_properties().empty());
}

TEST(Properties, AWorldWithABadTableIsRefused) {
  const auto complaint = [](std::vector<proto::PropertyInfo> properties) {
    proto::WorldInfo world = toy_world();
    world.properties = std::move(properties);
    return std::string(stream::Stream::create(world, {}).status().message());
  };
  EXPECT_THAT(complaint({{"hat"}, {"hat"}}), testing::HasSubstr("'hat' is not allowed"));
  EXPECT_THAT(complaint({{""}}), testing::HasSubstr("1 to 64 bytes"));
  EXPECT_THAT(complaint({{std::string(65, 'x')}}), testing::HasSubstr("1 to 64 bytes"));
  EXPECT_THAT(complaint(std::vector<proto::PropertyInfo>(65)), testing::HasSubstr("limit is 64"));
}

TEST(Properties, UnsetPropertiesCostNoBytesInFrames) {
  const auto frame_bytes = [](proto::WorldInfo world) {
    Rig rig(std::move(world));
    Guest& guest = rig.join(100, 100);
    const std::uint64_t before = guest.client.bytes_received();
    for (proto::NpcId npc = 0; npc < 20; ++npc) rig.add(npc, {100, 0, 100}, {1, 0, 0});
    rig.run(40);
    return guest.client.bytes_received() - before;
  };
  EXPECT_EQ(frame_bytes(world_with_properties()), frame_bytes(toy_world()));
}

TEST(Properties, TheLargestValuesStayWithinEachFrame) {
  proto::WorldInfo world = toy_world();
  for (std::size_t id = 0; id < proto::kPropertiesMax; ++id) {
    world.properties.push_back({std::to_string(id), PropertyType::kText,
                                id < 32 ? PropertyScope::kBody : PropertyScope::kWorld});
  }
  Rig rig(world);
  const std::string text(proto::kPropertyTextBytesMax, 'x');
  for (proto::NpcId npc = 0; npc < 20; ++npc) {
    rig.add(npc, {100, 0, 100});
    for (proto::PropertyId id = 0; id < 64; ++id) set(rig, id < 32 ? npc : kNoNpc, id, text);
  }
  Guest& guest = rig.join(100, 100, {.bytes_per_second = 512'000});
  rig.run(20);
  ASSERT_EQ(guest.entered.size(), 20);
  for (const client::Body& body : guest.entered) EXPECT_EQ(body.properties.size(), 32);
  EXPECT_EQ(guest.replica().world_properties().size(), 32);
}

TEST(Properties, TheyKeepToTheBudgetAndNeitherTheWorldNorABodyStarves) {
  Rig rig(world_with_properties());
  for (proto::NpcId npc = 0; npc < 10; ++npc) rig.add(npc, {100, 0, 100});
  Guest& guest = rig.join(100, 100, {.bytes_per_second = 2'000});
  const std::uint64_t before = guest.client.bytes_received();
  constexpr int kSeconds = 20;
  for (int tick = 0; tick < kSeconds * proto::kTicksPerSecond; ++tick) {
    const std::string text = std::to_string(tick) + std::string(250, 'x');
    set(rig, kNoNpc, kWeather, text);
    for (proto::NpcId npc = 0; npc < 10; ++npc) set(rig, npc, kHat, text);
    rig.run(1);
  }
  EXPECT_LT(guest.client.bytes_received() - before, (kSeconds + 1) * 2'000);
  const auto tick_of = [](const proto::PropertyValue& value) {
    return std::stoi(std::get<std::string>(value));
  };
  EXPECT_GT(tick_of(guest.replica().world_properties().at("weather")), 380);
  for (proto::NpcId npc = 0; npc < 10; ++npc) {
    EXPECT_GT(tick_of(properties_of(guest, npc).at("hat")), 320);
  }
}

// Changes NPCs, properties and the table at random, and keeps the true values by name.
class RandomPropertyTown {
 public:
  explicit RandomPropertyTown(unsigned seed) : random_(seed) {}

  unsigned below(unsigned count) { return random_() % count; }

  void change_something() {
    const proto::NpcId npc = below(30) + (below(2) == 0 ? 0 : proto::kFirstSpawnedId);
    const unsigned action = below(10);
    if (!rig.npcs.contains(npc) || action == 0) {
      truth_.erase(npc);
      rig.add(npc, random_position());
    } else if (action == 1) {
      rig.remove(npc);
      truth_.erase(npc);
      return;
    } else if (action == 2) {
      rig.teleport(npc, random_position());
    }
    for (unsigned count = below(40); count > 0; --count) {
      set_at_random(rig.npcs.lower_bound(below(2) == 0 ? npc : below(30)));
    }
  }

  // The new table has another order, and the new town starts with every property unset.
  void reload() {
    std::ranges::shuffle(world_.properties, random_);
    truth_.clear();
    rig.reload(world_);
  }

  void expect_true_values(const client::Replica& replica) {
    EXPECT_EQ(replica.world_properties(), truth_[kNoNpc]);
    for (const auto& [id, npc] : rig.npcs) {
      const client::Body* body = replica.find_npc(id);
      ASSERT_EQ(body != nullptr, npc.position.x == 100) << id;
      if (body == nullptr) continue;
      EXPECT_EQ(body->properties, truth_[id]) << id;
      values_checked += body->properties.size();
    }
  }

  Rig rig{world_with_properties()};
  std::size_t values_checked = 0;

 private:
  // In view, out of view but tracked, or far from every view.
  glm::vec3 random_position() { return {std::array{100, 100, 155, 900}[below(4)], 0, 100}; }

  void set_at_random(std::map<proto::NpcId, Rig::Npc>::iterator npc) {
    if (npc == rig.npcs.end()) return;
    const auto id = static_cast<proto::PropertyId>(below(world_.properties.size()));
    const proto::PropertyInfo& info = world_.properties[id];
    const proto::NpcId owner = info.scope == PropertyScope::kWorld ? kNoNpc : npc->first;
    const std::array<proto::PropertyValue, 5> values = {std::monostate(), below(2) == 0,
                                                        std::int64_t{below(5)} - 2, below(5) / 4.0,
                                                        std::string(below(4) * 60, 'x')};
    if (below(4) == 0) {
      set(rig, owner, id, {});
      truth_[owner].erase(info.name);
    } else {
      set(rig, owner, id, truth_[owner][info.name] = values[static_cast<std::size_t>(info.type)]);
    }
  }

  std::mt19937 random_;
  proto::WorldInfo world_ = world_with_properties();
  // By NPC, with the world's under kNoNpc.
  std::map<proto::NpcId, Properties> truth_;
};

TEST(Properties, AfterRandomStallsReconnectsAndReloadsEveryClientHasTheTrueValues) {
  for (unsigned seed = 1; seed <= 8; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    RandomPropertyTown town(seed);
    Rig& rig = town.rig;
    Guest& steady = rig.join(100, 100, {.stay_on_reload = true});
    Guest& stalling = rig.join(100, 100, {.stay_on_reload = true});
    Guest& narrow = rig.join(100, 100, {.bytes_per_second = 2'000, .stay_on_reload = true});
    Guest* returning = &rig.join(100, 100);
    RelayedPlayer relayed(rig, 100, 100);
    const auto run_tick = [&] {
      if (!returning->id) (returning = &rig.connect())->stand(100, 100);
      rig.run(1);
      relayed.acknowledge();
    };
    for (int round = 0; round < 6; ++round) {
      for (int tick = 0; tick < 120; ++tick) {
        if (town.below(400) == 0) town.reload();
        if (town.below(50) == 0 && returning->id) rig.stream().disconnect(*returning->id);
        if (town.below(40) == 0) stalling.reads = !stalling.reads;
        if (town.below(30) == 0) {
          relayed.set_view(town.below(3) == 0 ? v1::VIEW_ACTION_START : v1::VIEW_ACTION_PAUSE);
        }
        town.change_something();
        run_tick();
      }
      stalling.reads = true;
      relayed.set_view(v1::VIEW_ACTION_RESUME);
      for (int tick = 0; tick < 80; ++tick) run_tick();
      for (const Guest* guest : {&steady, &stalling, &narrow, returning}) {
        town.expect_true_values(guest->replica());
      }
      town.expect_true_values(relayed.client.replica());
    }
    EXPECT_GT(town.values_checked, 100);
    EXPECT_GT(rig.stream().counters().frames_withheld, 0);
    EXPECT_GT(rig.stream().counters().updates_deferred, 0);
  }
}

}  // namespace
}  // namespace townsfolk::test
