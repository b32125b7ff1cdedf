// Every kind of request and order, by every role.
#include <gmock/gmock.h>

#include <set>

#include "proto/order_rules.h"
#include "tests/server/director/office.h"

namespace townsfolk::test {
namespace {

using enum proto::Role;

// It has all that any order needs. NPC 0 is the clerk, who stands beside the stage.
constexpr std::string_view kWorldOfEveryOrder = R"(
format: 1
clock: {start: "10:00"}
map: {size: [100, 100]}
places:
  - {name: desk, at: [51, 50]}
  - name: stage
    at: [50, 50]
    radius: 2
    slots: {ring: 8, radius: 4}
    event: {when: dance, reach: 20, invite: watch, willingness: 0.8}
  - {name: yard, at: [10, 10], radius: 5}
  - {name: well, at: [48.5, 50], facing: 0, queue: {}}
  - {name: bench, at: [50, 51], seats: [{at: [0, 0]}]}
schedules:
  clerk: [{at: "05:00", go: desk, do: idle}]
  carter: [{at: "05:00", go: yard, do: idle}]
people:
  - {role: clerk, home: desk, schedule: clerk}
  - {role: carter, count: 2, home: yard, schedule: carter}
  - {role: saver, home: yard, target: {coins: {at_least: 5}}, days: 1}
attributes:
  coins: {range: [0, 10], value: 0}
town: {toll: 0}
gates: [{name: wicket, at: [95, 50], width: 100}]
calendar: {weather: {chances: {clear: 1}}}
activities:
  work: {go: yard, do: idle, effects: {coins: 1}}
minds:
  roles:
    carter: {personality: {neuroticism: 0.5}}
habitats: [{name: pond, at: [80, 80], radius: 10}]
species: [{name: minnow, lives_in: pond, count: 10, lifespan: 6h}]
)";

struct Trial {
  proto::Role least_role;
  FillRequest fill;
};

FillRequest ordering(std::function<void(v1::Order&)> fill) {
  return [fill_order = std::move(fill)](v1::Request& request) {
    fill_order(*request.mutable_order());
  };
}

std::vector<Trial> trials_of_requests(const std::string& token) {
  using Request = v1::Request;
  return {
      {kSpectator, [](Request& one) { one.mutable_outline(); }},
      {kSpectator, [](Request& one) { one.mutable_density(); }},
      {kSpectator, [token](Request& one) { one.mutable_renew()->set_token(token); }},
      {kDirector, [](Request& one) { one.mutable_status(); }},
      {kDirector, [](Request& one) { one.mutable_explain()->set_npc("0"); }},
      {kDirector, [](Request& one) { one.mutable_census(); }},
      {kDirector, [](Request& one) { one.mutable_step()->set_ticks(1); }},
      {kDirector, [](Request& one) { one.mutable_set_pace()->set_paused(false); }},
      {kDirector, [](Request& one) { one.mutable_set_clock()->set_time_of_day("10:01"); }},
      {kDirector, [](Request& one) { one.mutable_reload(); }},
      {kDirector, placing({1}, 20)},
      {kDirector, viewing({1})},
      {kDirector, removing({1})},
  };
}

std::vector<Trial> trials_of_orders() {
  using Order = v1::Order;
  const auto by_director = [](std::function<void(Order&)> fill) {
    return Trial{kDirector, ordering(std::move(fill))};
  };
  return {
      {kPlayer,
       ordering([](Order& one) { one.mutable_interact()->set_kind(v1::INTERACTION_KIND_GREET); })},
      {kPlayer, ordering([](Order& one) { one.mutable_perform()->set_performing(true); })},
      {kPlayer, ordering([](Order& one) { one.mutable_perform(); })},
      {kPlayer, ordering([](Order& one) { one.mutable_join_queue()->set_place("well"); })},
      {kPlayer, ordering([](Order& one) { one.mutable_take_seat()->set_place("bench"); })},
      {kPlayer, ordering([](Order& one) { one.mutable_leave_place()->set_place("bench"); })},
      {kDirector, spawning("carter")},
      by_director([](Order& one) { one.mutable_remove_npc()->set_npc_id(2); }),
      by_director([](Order& one) { one.mutable_find_npcs()->set_role("carter"); }),
      by_director([](Order& one) {
        v1::AttributeValue& coins = *one.mutable_set_attributes()->add_attributes();
        coins.set_name("coins");
        coins.set_number(3);
      }),
      by_director([](Order& one) { one.mutable_get_attributes(); }),
      by_director([](Order& one) {
        v1::AttributeValue& toll = *one.mutable_set_town_values()->add_values();
        toll.set_name("toll");
        toll.set_number(3);
      }),
      by_director([](Order& one) { one.mutable_get_town_values(); }),
      by_director([](Order& one) { one.mutable_set_weather()->set_weather("clear"); }),
      by_director([](Order& one) { one.mutable_set_gate()->set_gate("wicket"); }),
      by_director([](Order& one) { one.mutable_set_schedule()->set_name("carter"); }),
      by_director([](Order& one) {
        one.mutable_set_goal()->set_npc_id(3);
        v1::GoalTarget& target = *one.mutable_set_goal()->add_targets();
        target.set_attribute("coins");
        target.set_at_least(8);
      }),
      by_director([](Order& one) {
        one.mutable_emit_stimulus()->set_name("bang");
        one.mutable_emit_stimulus()->set_place("yard");
      }),
      by_director([](Order& one) {
        one.mutable_set_place_event()->set_place("stage");
        one.mutable_set_place_event()->set_open(true);
      }),
      by_director([](Order& one) {
        v1::BlockGround& block = *one.mutable_block_ground();
        block.set_name("cart");
        block.mutable_centre()->set_x(80);
        block.mutable_centre()->set_z(20);
        block.set_length_m(3);
        block.set_width_m(2);
      }),
      by_director([](Order& one) { one.mutable_unblock_ground()->set_name("cart"); }),
      by_director([](Order& one) { one.mutable_hold_npc(); }),
      by_director([](Order& one) { one.mutable_move_held_npc(); }),
      by_director([](Order& one) { one.mutable_animate_held_npc()->set_line("Hello."); }),
      by_director([](Order& one) { one.mutable_release_npc(); }),
      by_director([](Order& one) {
        one.mutable_set_creature_goal()->set_species("minnow");
        one.mutable_set_creature_goal()->set_be_at("pond");
      }),
      by_director([](Order& one) {
        one.mutable_change_food()->set_habitat("pond");
        one.mutable_change_food()->set_set_share(0.5);
      }),
  };
}

std::vector<Trial> all_trials(const std::string& token) {
  std::vector<Trial> trials = trials_of_requests(token);
  for (Trial& trial : trials_of_orders()) trials.push_back(std::move(trial));
  return trials;
}

// Lite messages have no descriptors, so this parses an empty field of each number in turn.
template <typename Message>
std::set<int> kinds_in_the_protocol() {
  std::set<int> kinds;
  for (int number = 1; number < 2000; ++number) {
    const int tag = number << 3 | 2;
    Message message;
    message.ParseFromString(
        std::string{static_cast<char>(tag | 0x80), static_cast<char>(tag >> 7), 0});
    if (message.kind_case() != Message::KIND_NOT_SET) kinds.insert(message.kind_case());
  }
  return kinds;
}

TEST(Roles, EveryKindHasATrial) {
  std::set<int> requests;
  // A module chooses the role for its own order.
  std::set<int> orders = {v1::Order::kModule};
  for (const Trial& trial : all_trials("")) {
    v1::Request request;
    trial.fill(request);
    requests.insert(request.kind_case());
    if (request.has_order()) orders.insert(request.order().kind_case());
  }
  EXPECT_EQ(requests, kinds_in_the_protocol<v1::Request>());
  EXPECT_EQ(orders, kinds_in_the_protocol<v1::Order>());
}

TEST(Roles, OnlyTheAllowedPairsSucceedAndTheRestReachNothing) {
  for (const std::string token : {"spectator", "player", "director"}) {
    Office office(kWorldOfEveryOrder);
    Peer& peer = office.connect(token);
    office.move(peer, 50, 50, 30);
    office.run();
    for (const Trial& trial : all_trials(token)) {
      v1::Request shown;
      trial.fill(shown);
      SCOPED_TRACE(testing::Message() << token << ", request " << shown.kind_case() << ", order "
                                      << shown.order().kind_case());
      const std::size_t given_before = office.given.size();
      const proto::Tick tick_before = office.town().current_tick();
      const v1::Answer answer = office.ask(peer, trial.fill);
      if (office.grants.at(token).role >= trial.least_role) {
        EXPECT_EQ(verdict_of(answer), "done") << answer.refusal().detail();
        continue;
      }
      EXPECT_EQ(verdict_of(answer), "NOT_ALLOWED");
      office.run(2);
      EXPECT_EQ(office.given.size(), given_before);
      EXPECT_EQ(office.town().current_tick(), tick_before + 2);
      EXPECT_EQ(peer.answers.size(), 1);
    }
    EXPECT_EQ(verdict_of(office.ask(peer, [](v1::Request&) {})), "UNKNOWN_KIND");
    EXPECT_EQ(verdict_of(office.ask(peer, ordering([](v1::Order&) {}))), "UNKNOWN_KIND");

    v1::ClientMessage sample;
    sample.mutable_sample_request();
    office.say(peer, sample);
    EXPECT_EQ(peer.closing.reason() == v1::CLOSE_REASON_NOT_ALLOWED, token != "director");
  }
}

TEST(Roles, AModulesRowDecidesWhoMayGiveItsOrder) {
  proto::register_order({.name = "wave", .role = kPlayer});
  proto::register_order({.name = "crown"});
  Office office;
  Peer& peer = office.connect("player");
  const auto give = [&](const std::string& name) {
    return office.ask(peer,
                      ordering([&](v1::Order& one) { one.mutable_module()->set_name(name); }));
  };
  EXPECT_EQ(verdict_of(give("crown")), "NOT_ALLOWED");
  const v1::Answer unknown = give("juggle");
  EXPECT_EQ(verdict_of(unknown), "UNKNOWN_KIND");
  EXPECT_THAT(unknown.refusal().detail(), testing::HasSubstr("crown, wave"));
  EXPECT_TRUE(office.given.empty());
  give("wave");
  ASSERT_EQ(office.given.size(), 1);
  EXPECT_EQ(std::get<proto::Order>(office.given[0]).message->module().name(), "wave");
}

TEST(Roles, ADirectorReadsEachFacultysPartOfAnExplanationAndTheCensus) {
  Office office(kWorldOfEveryOrder);
  Peer& peer = office.connect("director");
  const auto explain = [&](proto::NpcId id) {
    return office
        .ask(peer, [id](v1::Request& one) { one.mutable_explain()->set_npc(std::to_string(id)); })
        .explanation();
  };
  EXPECT_TRUE(explain(1).has_mind());
  EXPECT_TRUE(explain(3).has_goal());
  EXPECT_EQ(explain(proto::kFirstSpawnedId).creature().habitat(), "pond");
  EXPECT_GT(
      office.ask(peer, [](v1::Request& one) { one.mutable_census(); }).census().ByteSizeLong(), 0);
}

}  // namespace
}  // namespace townsfolk::test
