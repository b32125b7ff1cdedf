// The shared library with no server. tests/tools/engines runs it against one.
#include <absl/strings/escaping.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/files.h"
#include "townsfolk.h"

namespace townsfolk {
namespace {

using Handle = std::unique_ptr<TownsfolkClient, decltype(&townsfolk_close)>;

Handle open_with(const TownsfolkOptions* options) {
  return {townsfolk_open(options), townsfolk_close};
}

Handle open_relayed(std::uint32_t engine = TOWNSFOLK_ENGINE_NONE) {
  const TownsfolkOptions options{.size = sizeof options, .engine = engine, .relayed = 1};
  return open_with(&options);
}

// What the server says in a golden file, a piece for each `receive`.
std::vector<std::string> golden_pieces(const std::string& name) {
  std::vector<std::string> pieces;
  std::istringstream words(test::read_file("tests/golden/" + name));
  for (std::string word, time; words >> word;) {
    if (word == "receive" && words >> time >> word) pieces.push_back(absl::HexStringToBytes(word));
  }
  return pieces;
}

std::vector<const TownsfolkEvent*> events_after(const Handle& town, const std::string& bytes,
                                                double now_s) {
  townsfolk_feed(town.get(), bytes.data(), bytes.size());
  townsfolk_poll(town.get(), now_s);
  std::vector<const TownsfolkEvent*> events;
  while (const TownsfolkEvent* event = townsfolk_next_event(town.get())) events.push_back(event);
  return events;
}

std::string complaint_about(const TownsfolkOptions* options) {
  const Handle town = open_with(options);
  if (townsfolk_poll(town.get(), 0) != TOWNSFOLK_CLOSED) return "";
  return townsfolk_next_event(town.get())->text;
}

TEST(CInterface, ShowsFeelingsReasonsLengthsAndShowsInTheEnginesUnits) {
  const std::vector<std::string> pieces = golden_pieces("faculties.txt");
  const Handle town = open_relayed(TOWNSFOLK_ENGINE_UNREAL);
  auto events = events_after(town, pieces[0] + pieces[1], 5);
  ASSERT_EQ(events.size(), 5);
  EXPECT_EQ(events[0]->kind, TOWNSFOLK_EVENT_WELCOME);
  EXPECT_EQ(events[1]->reason, TOWNSFOLK_ENTER_BORN);
  EXPECT_FLOAT_EQ(events[1]->body->length_m, 0.45F);
  EXPECT_EQ(events[3]->show->performer_npc_id, TOWNSFOLK_NO_NPC);
  EXPECT_EQ(events[3]->show->performer_avatar_id, 9);
  EXPECT_STREQ(townsfolk_world(town.get())->name, "pond");
  const TownsfolkBody& person = *townsfolk_body(town.get(), 1);
  EXPECT_FLOAT_EQ(person.position.x, 100);
  EXPECT_STREQ(person.emotion, "joy");
  EXPECT_FLOAT_EQ(person.intensity, 0.2F);
  EXPECT_EQ(townsfolk_body(town.get(), 2), nullptr);

  // An event's text outlasts the Welcome that replaces its tables in the same poll.
  events = events_after(town, pieces[2] + pieces[3] + pieces[4], 5.2);
  ASSERT_EQ(events.size(), 8);
  EXPECT_EQ(events[1]->kind, TOWNSFOLK_EVENT_FEELING);
  EXPECT_STREQ(events[1]->body->emotion, "fear");
  EXPECT_EQ(events[2]->reason, TOWNSFOLK_LEAVE_EATEN);
  EXPECT_STREQ(events[2]->body->role, "carp");
  EXPECT_EQ(townsfolk_body_count(town.get()), 0);
}

TEST(CInterface, GivesPropertiesByNameAndReportsTheirChanges) {
  const std::vector<std::string> pieces = golden_pieces("properties.txt");
  const Handle town = open_relayed();
  auto events = events_after(town, pieces[0] + pieces[1], 5);
  ASSERT_EQ(events.size(), 3);
  EXPECT_EQ(events[2]->kind, TOWNSFOLK_EVENT_PROPERTY);
  EXPECT_EQ(events[2]->body, nullptr);
  EXPECT_STREQ(townsfolk_property(town.get(), nullptr, events[2]->text)->text, "rain");
  const TownsfolkBody* entered = events[1]->body;
  EXPECT_EQ(townsfolk_property(town.get(), entered, "wetness")->number, 0.25);
  EXPECT_EQ(townsfolk_property(town.get(), entered, "lantern")->type, TOWNSFOLK_PROPERTY_BOOL);
  EXPECT_STREQ(townsfolk_property_at(town.get(), entered, 1)->name, "hat");
  EXPECT_EQ(townsfolk_property_at(town.get(), entered, 4), nullptr);
  EXPECT_EQ(townsfolk_property(town.get(), entered, "weather"), nullptr);
  EXPECT_EQ(townsfolk_property(town.get(), entered, nullptr), nullptr);
  EXPECT_EQ(townsfolk_property(nullptr, entered, "hat"), nullptr);

  events = events_after(town, pieces[2], 5.1);
  ASSERT_EQ(events.size(), 4);
  EXPECT_STREQ(events[1]->text, "coins");
  EXPECT_EQ(townsfolk_property(town.get(), events[1]->body, "coins")->integer, -9007199254740993);
  const TownsfolkBody* body = townsfolk_body(town.get(), 0);
  EXPECT_EQ(townsfolk_property(town.get(), body, "lantern")->integer, 1);
  EXPECT_EQ(townsfolk_property(town.get(), body, "wetness"), nullptr);

  events = events_after(town, pieces[3], 5.5);
  ASSERT_EQ(events.size(), 1);
  EXPECT_EQ(townsfolk_property_at(town.get(), events[0]->body, 0), nullptr);
}

TEST(CInterface, TakesAStalledGameForNoSilence) {
  const Handle town = open_relayed();
  EXPECT_EQ(townsfolk_poll(town.get(), 0), TOWNSFOLK_CONNECTING);
  events_after(town, golden_pieces("faculties.txt")[0], 0);
  for (int second = 60; second < 65; ++second) {
    EXPECT_EQ(townsfolk_poll(town.get(), second), TOWNSFOLK_LIVE);
  }
  EXPECT_EQ(townsfolk_poll(town.get(), 65), TOWNSFOLK_SILENT);
}

TEST(CInterface, WhicheverBitIsWrongEveryBodyThatEnteredIsShownOrHasLeft) {
  std::string sound;
  for (const std::string& piece : golden_pieces("visit.txt")) sound += piece;
  for (std::size_t bit = 0; bit < sound.size() * 8; ++bit) {
    std::string damaged = sound;
    damaged[bit / 8] ^= 1 << (bit % 8);
    const Handle town = open_relayed();
    std::size_t in_view = 0;
    for (const TownsfolkEvent* event : events_after(town, damaged, 1)) {
      in_view += event->kind == TOWNSFOLK_EVENT_ENTER ? 1 : 0;
      in_view -= event->kind == TOWNSFOLK_EVENT_LEAVE ? 1 : 0;
    }
    ASSERT_EQ(in_view, townsfolk_body_count(town.get())) << "bit " << bit;
  }
}

TEST(CInterface, TakesTheOptionsOfANewerHeaderUnlessANewOneIsSet) {
  struct {
    TownsfolkOptions known;
    std::uint64_t added;
  } newer{{.size = sizeof newer, .relayed = 1}, 0};
  EXPECT_EQ(complaint_about(&newer.known), "");
  newer.added = 1;
  EXPECT_TRUE(complaint_about(&newer.known).ends_with("use a newer one"));
}

TEST(CInterface, NamesEachBadOption) {
  constexpr std::size_t kSize = sizeof(TownsfolkOptions);
  const std::vector<std::pair<TownsfolkOptions, std::string>> cases = {
      {{.relayed = 1}, "size"},
      {{.size = kSize, .port = 70'000, .relayed = 1}, "port"},
      {{.size = kSize, .engine = 4, .relayed = 1}, "engine"},
      {{.size = kSize, .token = "\xc0\x80", .relayed = 1}, "UTF-8"},
      {{.size = kSize, .tls_ca = "cert.pem", .port = 1}, "not its name"}};
  for (const auto& [options, cause] : cases) {
    EXPECT_NE(complaint_about(&options).find(cause), std::string::npos) << cause;
  }
  EXPECT_NE(complaint_about(nullptr), "");
}

TEST(CInterface, RefusesWhatTheServerWouldHangUpOn) {
  const Handle town = open_relayed();
  EXPECT_EQ(townsfolk_move(town.get(), {1, 2, 3}, {}, 0, 50), 1);
  EXPECT_EQ(townsfolk_move(town.get(), {NAN, 2, 3}, {}, 0, 50), 0);
  EXPECT_EQ(townsfolk_move(town.get(), {}, {1000, 0, 0}, 0, 50), 0);
  EXPECT_EQ(townsfolk_move(town.get(), {}, {}, INFINITY, 50), 0);
  EXPECT_EQ(townsfolk_move(town.get(), {}, {}, 0, 0), 0);
  EXPECT_EQ(townsfolk_talk(town.get(), 0, nullptr), 0);
  EXPECT_EQ(townsfolk_poll(nullptr, 0), TOWNSFOLK_CLOSED);
  EXPECT_EQ(townsfolk_greet(nullptr, 0), 0);
  EXPECT_EQ(townsfolk_body(nullptr, 0), nullptr);
  EXPECT_EQ(townsfolk_poll(town.get(), NAN), TOWNSFOLK_CLOSED);
}

}  // namespace
}  // namespace townsfolk
