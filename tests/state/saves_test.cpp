#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <future>
#include <map>
#include <thread>

#include "server/sim/snapshot/save_file.h"
#include "tests/sim/scene.h"
#include "tests/state/borough.h"

namespace townsfolk::sim {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Sort = borough::Faculties;

std::unique_ptr<Simulation> meddled_town(const std::shared_ptr<const world::World>& world,
                                         std::uint64_t seed, int ticks) {
  auto town = std::make_unique<Simulation>(world, Options{.threads = 1});
  for (int tick = 0; tick < ticks; ++tick) town->tick(borough::meddling(seed)(*town));
  return town;
}

TEST(Saves, ATownLeftAloneGoesOnAsIfItHadNeverStopped) {
  const auto world = borough::load(Sort::kNone);
  Simulation town(world, {.threads = 1});
  EXPECT_EQ(first_difference(world, town, {.ticks = 1800, .every_ticks = 53}), "");
  EXPECT_GT(town.counters().crowd.routes_found, 50U);
}

TEST(SlowSaves, SoDoesOneWithEveryFacultyAndAGameThatMeddles) {
  for (const Sort sort : {Sort::kNone, Sort::kAll}) {
    const auto world = borough::load(sort);
    for (std::uint64_t seed = 0; seed < seed_count(3); ++seed) {
      const Options options{.threads = 1, .full_detail_npcs_max = seed % 2 == 0 ? 1000 : 0};
      const auto every = static_cast<proto::Tick>(std::array{7, 61, 499}[seed % 3]);
      Simulation town(world, options);
      ASSERT_EQ(first_difference(world, town, {1500, every, borough::meddling(seed), options}), "")
          << "seed " << seed << (sort == Sort::kAll ? " with" : " without") << " faculties";
      EXPECT_GT(town.counters().greetings, 0U);
    }
  }
}

TEST(Captures, OneThatIsWrittenWhileTheTownRunsEqualsASaveOfTheStoppedTown) {
  const auto world = borough::load(Sort::kAll);
  Simulation town(world, {.threads = 2});
  const Script meddle = borough::meddling(1);
  for (int save = 0; save < 12; ++save) {
    const Written expected = written_by(std::bind_front(&Simulation::save, &town));
    const SaveWriter captured = town.capture(/*has_records=*/true);
    // The writer keeps in step with the town, so that ticks fall between its NPCs and beside them.
    std::atomic<std::size_t> ticks = 0;
    std::future<Written> written = std::async(std::launch::async, [&] {
      return written_by([&](const SaveSink& sink, const RecordVisitor& visit) {
        std::size_t visited = 0;
        captured(sink, [&](const NpcRecord& record) {
          visit(record);
          for (++visited; ticks < visited / 4;) std::this_thread::yield();
        });
      });
    });
    for (; ticks <= expected.records.size() / 4; ++ticks) town.tick(meddle(town));
    ASSERT_TRUE(written.get() == expected) << "save " << save;
  }
}

TEST(Captures, SeveralMayBeOpenAndOutliveTheirTown) {
  auto town = meddled_town(borough::load(Sort::kAll), 2, 100);
  std::vector<std::pair<SaveWriter, Written>> open;
  for (int save = 0; save < 4; ++save) {
    open.emplace_back(town->capture(/*has_records=*/true),
                      written_by(std::bind_front(&Simulation::save, town.get())));
    for (int tick = 0; tick < 60; ++tick) town->tick(borough::meddling(2)(*town));
    // One is dropped unwritten, and the next takes over its memory.
    if (save == 1) open.erase(open.begin());
  }
  town.reset();
  EXPECT_FALSE(open[0].second == open[1].second);
  for (const auto& [captured, expected] : open) EXPECT_TRUE(written_by(captured) == expected);
}

TEST(SlowSaves, SoDoTheExamples) {
  for (const char* name : {"village", "reef", "workshop"}) {
    const auto world =
        world::load_world(std::filesystem::path("examples") / name / "world.yaml").world;
    ASSERT_TRUE(world) << name;
    Simulation town(world, {.threads = 1});
    for (std::uint64_t stretch = 0; stretch < seed_count(2); ++stretch) {
      for (int tick = 0; tick < 1100; ++tick) town.tick();
      ASSERT_EQ(first_difference(world, town, {.ticks = 400, .every_ticks = 97}), "") << name;
    }
  }
}

TEST(SlowSaves, CommandsGivenWhilePausedAreKeptToo) {
  const auto world = borough::load(Sort::kAll);
  for (std::uint64_t seed = 0; seed < seed_count(1); ++seed) {
    Simulation town(world, {.threads = 1});
    for (std::uint64_t round = 0; round < 150; ++round) {
      for (std::uint64_t each = 0; each < 8; ++each) {
        town.apply(borough::meddling(seed * 8 + each)(town));
      }
      ASSERT_EQ(first_difference(world, town, {.ticks = 5}), "") << "seed " << seed;
    }
  }
}

TEST(SlowSaves, ATownThatWasReloadedIsKeptToo) {
  const auto first = borough::load(Sort::kAll);
  const auto second = borough::load(
      Sort::kAll, {{"count: 24", "count: 20"}, {"count: 12", "count: 15"}, {"12min", "10min"}},
      first);
  for (std::uint64_t seed = 0; seed < seed_count(2); ++seed) {
    Simulation town(second, {.threads = 1}, *meddled_town(first, seed, 400));
    ASSERT_EQ(first_difference(second, town, {.ticks = 400, .script = borough::meddling(seed)}), "")
        << "seed " << seed;
  }
}

TEST(Saves, ATwinOnMoreThreadsKeepsStep) {
  const auto world = borough::load(Sort::kNone);
  const auto town = meddled_town(world, 1, 200);
  Simulation twin(world, {.threads = 3}, save_of(*town));
  for (int tick = 0; tick < 300; ++tick) {
    const std::vector<proto::Command> commands = borough::meddling(1)(*town);
    town->tick(commands);
    twin.tick(commands);
  }
  EXPECT_EQ(twin.state_hash(), town->state_hash());
}

std::map<proto::NpcId, glm::vec3> spectators_of(const Simulation& town) {
  std::map<proto::NpcId, glm::vec3> spectators;
  town.visit_records([&](const NpcRecord& record) {
    if (record.activity == "watch") spectators[record.id] = record.position;
  });
  return spectators;
}

TEST(Saves, AShowGoesOnWithTheSameSpectatorsInTheSameSlots) {
  const auto world = borough::load(Sort::kNone);
  Scene scene(world);
  scene.run_until("08:15");
  const auto spectators = spectators_of(scene.town);
  ASSERT_EQ(spectators.size(), 5U);

  Simulation after(world, {.threads = 1, .record_trace = true}, save_of(scene.town));
  const proto::Changes first = after.tick();
  ASSERT_EQ(first.place_events.size(), 1U);
  EXPECT_TRUE(first.place_events[0].opened);
  EXPECT_EQ(first.place_events[0].performer, after.find_npc("Mei"));
  EXPECT_EQ(first.appeared.size(), after.truth().size());
  for (int tick = 0; tick < 20; ++tick, after.tick()) {
    for (const TraceEvent& traced : after.trace_events()) {
      EXPECT_NE(world->places[traced.place].name, "stage");
    }
  }
  scene.run_ticks(21);
  EXPECT_EQ(spectators_of(after), spectators_of(scene.town));
  EXPECT_EQ(spectators_of(after).size(), 5U);
  const proto::NpcId one = spectators.begin()->first;
  EXPECT_EQ(after.explain(one).decisions.back().text,
            scene.town.explain(one).decisions.back().text);
}

TEST(Saves, ShowingEveryoneAgainLeavesTheStateAlone) {
  const auto world = borough::load(Sort::kAll);
  const auto town = meddled_town(world, 2, 100);
  const auto other = meddled_town(world, 2, 100);
  town->show_everyone();
  const proto::Changes changes = town->tick();
  other->tick();
  EXPECT_EQ(changes.appeared.size(), town->truth().size());
  EXPECT_EQ(town->state_hash(), other->state_hash());
}

double calls_of(const Simulation& town, proto::NpcId id) {
  double calls = -1;
  town.visit_records([&](const NpcRecord& record) {
    for (const NpcRecord::Attribute& each : record.attributes) {
      if (record.id == id && each.name == "calls") calls = std::get<double>(each.value);
    }
  });
  return calls;
}

bool is_a_door(const world::World& world, glm::vec3 position) {
  return std::ranges::any_of(world.places, [&](const world::Place& place) {
    return world.kinds[place.kind].indoors && place.ground.position == position;
  });
}

// Other files of the same shape stand in for what a later release might build from the same ones.
TEST(SlowSaves, AnotherMeshOrOtherTreeCodeOnlyRestartsWalksAndActivities) {
  const auto world = borough::load(Sort::kAll);
  const auto remeshed = borough::load(Sort::kAll, {{"....@@....", ".....@...."}});
  const auto recompiled =
      borough::load(Sort::kAll, {{"attributes:\n", "attributes:\n  age: 3\n  motto: hush\n"},
                                 {"templates:\n", "templates:\n  bow: [play: bow, say: Sir]\n"},
                                 {"say: \"Hear ye\"", "play: ring, say: \"Hear ye\""}});
  for (std::uint64_t seed = 0; seed < seed_count(2); ++seed) {
    const auto town = meddled_town(world, seed, 500);
    for (const auto& later : {remeshed, recompiled}) {
      Simulation after(later, {.threads = 1}, save_of(*town));
      EXPECT_THAT(after.reload_report().lines,
                  Contains(HasSubstr("another build of Townsfolk saved the town")));
      EXPECT_EQ(after.reload_report().dropped + after.reload_report().added, 0U);
      EXPECT_EQ(after.now(), town->now());
      town->visit_records([&](const NpcRecord& record) {
        if (record.creature) return;
        EXPECT_EQ(calls_of(after, record.id), calls_of(*town, record.id));
        // One who was within a metre of its door may have gone in, and even come out again.
        const Explanation now = after.explain(record.id);
        const float tolerance_m = is_a_door(*later, now.position) ? 1 : 0.01F;
        EXPECT_LT(nav::distance_between(now.position, record.position), tolerance_m) << now.status;
      });
      EXPECT_EQ(first_difference(later, after, {.ticks = 100}), "");
    }
  }
}

TEST(Saves, WhatIsNotThisTownsStateIsRefusedWithTheCause) {
  const auto world = borough::load(Sort::kNone);
  const std::vector<std::byte> save = save_of(*meddled_town(world, 1, 50));
  const auto refused_for = [&](const std::vector<std::byte>& bytes, const char* cause) {
    EXPECT_THAT([&] { Simulation(world, {.threads = 1}, bytes); },
                ThrowsMessage<DamagedState>(HasSubstr(cause)));
  };
  refused_for({}, "ends too soon");
  refused_for(std::vector<std::byte>(100), "not the state of a town");
  refused_for({save.begin(), save.end() - 1}, "cut short or altered");
  std::vector<std::byte> newer = save;
  newer[8] = std::byte{kSaveVersion + 1};
  refused_for(newer, "use the release that saved it");
  const auto other = borough::load(Sort::kNone, {{"count: 24", "count: 25"}});
  refused_for(save_of(Simulation(other, {.threads = 1})), "its number of ids is 46, and not 45");
}

TEST(Saves, EveryFlipAndCutIsRefused) {
  const auto world = borough::load(Sort::kNone);
  const std::vector<std::byte> save = save_of(*meddled_town(world, 1, 300));
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed, 0, 0);
    std::vector<std::byte> flipped = save;
    flipped[random.below(save.size())] ^= std::byte{1} << random.below(8);
    EXPECT_THROW(Simulation(world, {.threads = 1}, flipped), DamagedState) << seed;
    std::vector<std::byte> cut(save.begin(), save.begin() + random.below(save.size()));
    EXPECT_THROW(Simulation(world, {.threads = 1}, cut), DamagedState) << seed;
    reseal_save(cut);
    EXPECT_THROW(Simulation(world, {.threads = 1}, cut), DamagedState) << seed;
  }
}

TEST(SlowSaves, AForgeryWithTheRightChecksumIsRefusedOrRunsWithoutHarm) {
  for (const Sort sort : {Sort::kNone, Sort::kAll}) {
    const auto world = borough::load(sort);
    for (std::uint64_t seed = 0; seed < seed_count(1); ++seed) {
      const std::vector<std::byte> save = save_of(*meddled_town(world, seed, 450));
      const int refused = count_refused_forgeries(world, save, 400, seed);
      EXPECT_GT(refused, 40);
      EXPECT_LT(refused, 400);
    }
  }
}

}  // namespace
}  // namespace townsfolk::sim
