// What four clients send to a running town. The office checks that all that comes back can be read.
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "tests/fuzz/targets/parts.h"
#include "tests/server/director/office.h"

namespace townsfolk::fuzz {
namespace {

// A step is a letter for who takes it, a letter for what is done, and any bytes. Lengths would not
// survive an insertion, so a mark divides the steps.
constexpr const char* kStepMark = "|~|";
enum Sender : char { kDirector = '0', kPlayer, kSpectator, kStranger };
enum Deed : char { kSendMessage = 'd', kSendBytes, kWait, kReconnect };
constexpr int kStepsMax = 48;

class Visit {
 public:
  Visit() {
    for (std::size_t sender = 0; sender < peers_.size(); ++sender) connect(sender);
  }

  void take(std::string_view step) {
    if (step.size() < 2) return;
    const std::size_t sender = step[0] & 3;
    const std::string_view bytes = step.substr(2);
    const auto deed = static_cast<Deed>(kSendMessage + (step[1] & 3));
    if (deed == kWait) {
      now_us_ += host::kTickUs;
      office_.run(1);
    } else if (deed == kReconnect) {
      if (peers_[sender]->id) office_.hang_up(*peers_[sender]);
      peers_[sender]->id.reset();
      connect(sender);
    } else if (peers_[sender]->id) {
      const std::string prefix{static_cast<char>(bytes.size() | 0x80),
                               static_cast<char>(bytes.size() >> 7 & 0x7f)};
      const std::string sent = (deed == kSendMessage ? prefix : "") + std::string(bytes);
      office_.stream().receive(*peers_[sender]->id, sent, now_us_);
    }
  }

  // Says whether nobody was turned out or refused.
  bool finish() {
    office_.run(2);
    office_.town().state_hash();
    return std::ranges::all_of(peers_, [](const test::Peer* peer) {
      return peer->id && std::ranges::none_of(peer->answers, [](const auto& answer) {
               return answer.second.has_refusal();
             });
    });
  }

 private:
  void connect(std::size_t sender) {
    constexpr std::array kTokens = {"director", "player", "spectator"};
    if (sender < kTokens.size()) {
      peers_[sender] = &office_.connect(kTokens[sender], [sender](v1::Hello& hello) {
        hello.set_resume_key(sender + 1);
        hello.set_stay_on_reload(true);
      });
    } else {
      peers_[sender] = &strangers_.emplace_back();
      peers_[sender]->id = office_.stream().connect(*peers_[sender], false);
    }
  }

  std::deque<test::Peer> strangers_;
  test::Office office_{world_of_every_faculty()};
  std::array<test::Peer*, 4> peers_{};
  std::int64_t now_us_ = 0;
};

bool run_commands(std::string_view bytes) {
  Visit visit;
  int steps = 0;
  for (const absl::string_view step : absl::StrSplit(std::string(bytes), kStepMark)) {
    if (++steps > kStepsMax) break;
    visit.take({step.data(), step.size()});
  }
  return visit.finish();
}

// Writes a seed: fill in what one call gives before making the next.
class Script {
 public:
  Script() {
    v1::Hello& hello = *say(kStranger).mutable_hello();
    hello.set_protocol_version(proto::kProtocolVersion);
    hello.set_stay_on_reload(true);
  }

  v1::ClientMessage& say(Sender sender) { return add(sender, kSendMessage); }
  v1::Request& ask(Sender sender = kDirector) {
    v1::Request& request = *say(sender).mutable_request();
    request.set_request_id(steps_.size());
    return request;
  }
  v1::Order& order(Sender sender = kDirector) { return *ask(sender).mutable_order(); }
  void wait() { add(kDirector, kWait); }
  void reconnect(Sender sender) { add(sender, kReconnect); }

  std::string bytes() const {
    std::string all;
    for (const auto& [head, message] : steps_)
      all += head + message.SerializeAsString() + kStepMark;
    return all;
  }

 private:
  v1::ClientMessage& add(Sender sender, Deed deed) {
    return steps_.emplace_back(std::string{sender, deed}, v1::ClientMessage()).second;
  }

  std::deque<std::pair<std::string, v1::ClientMessage>> steps_;
};

void put_at(v1::Point* point, float x, float z) {
  point->set_x(x);
  point->set_y(0.25F);
  point->set_z(z);
}

void script_players(Script& script) {
  for (const Sender sender : {kDirector, kPlayer, kSpectator, kStranger}) {
    v1::Move& move = *script.say(sender).mutable_move();
    move.set_x(20);
    move.set_y(0.5F);
    move.set_z(20.5F);
    move.set_velocity_x(1);
    move.set_heading_rad(2);
    move.set_view_range_m(25);
  }
  script.wait();
  script.order(kPlayer).mutable_perform()->set_performing(true);
  v1::Interact& gift = *script.order(kPlayer).mutable_interact();
  gift.set_npc_id(1);
  gift.set_kind(v1::INTERACTION_KIND_GIVE);
  gift.set_text("a pear");
  script.say(kSpectator).mutable_places_request()->set_count(5);
  script.say(kSpectator).mutable_ping()->set_client_time_us(1'000'000);
  script.ask(kPlayer).mutable_renew()->set_token("player");
  script.wait();
  script.reconnect(kPlayer);
}

void script_questions(Script& script) {
  script.ask().mutable_outline()->set_first_point(1);
  script.ask().mutable_density();
  script.ask().mutable_status();
  script.ask().mutable_census();
  script.ask().mutable_explain()->set_npc("Mei");
  script.ask().mutable_explain()->set_npc("4");
  v1::FindNpcs& find = *script.order().mutable_find_npcs();
  find.add_npc_ids(2);
  find.set_place("plaza");
  put_at(find.mutable_centre(), 20, 20);
  find.set_radius_m(12);
  find.set_limit(3);
}

void script_clock(Script& script) {
  script.ask().mutable_set_pace()->set_speed(2);
  script.ask().mutable_step()->set_ticks(2);
  script.wait();
  v1::SetClockRequest& clock = *script.ask().mutable_set_clock();
  clock.set_time_of_day("sunset-30min");
  clock.set_day(3);
  script.ask().mutable_reload();
  script.wait();
  script.ask().mutable_set_pace()->set_paused(false);
}

void script_avatars(Script& script) {
  v1::Request& placing = script.ask();
  test::placing({11, 12}, 21, 19)(placing);
  for (const float value : {1.5F, 20.0F}) {
    placing.mutable_place_avatars()->add_y(value);
    placing.mutable_place_avatars()->add_velocity_x(value);
    placing.mutable_place_avatars()->add_headings_rad(value);
    placing.mutable_place_avatars()->add_view_ranges_m(value);
  }
  test::viewing({11, 12})(script.ask());
  script.wait();
  script.wait();
  test::viewing({12}, v1::VIEW_ACTION_PAUSE)(script.ask());
  test::removing({11})(script.ask());
}

void script_holds(Script& script) {
  v1::HoldNpc& hold = *script.order().mutable_hold_npc();
  hold.set_npc_id(1);
  hold.set_lease_s(2);
  v1::MoveHeldNpc& move = *script.order().mutable_move_held_npc();
  move.set_npc_id(1);
  move.set_pace(2);
  put_at(move.mutable_to(), 30, 8);
  put_at(move.mutable_face(), 1, 2);
  script.wait();
  v1::AnimateHeldNpc& animate = *script.order().mutable_animate_held_npc();
  animate.set_npc_id(1);
  animate.set_animation("dance");
  animate.set_line("Hello");
  animate.set_cue("sparks");
  script.order().mutable_release_npc()->set_npc_id(1);
  script.order().mutable_remove_npc()->set_npc_id(1);
}

void script_people(Script& script) {
  v1::SpawnNpc& spawn = *script.order().mutable_spawn_npc();
  spawn.set_like("idler");
  spawn.set_name("Ana");
  put_at(spawn.mutable_position(), 18, 22);
  v1::SetAttributes& attributes = *script.order().mutable_set_attributes();
  attributes.set_npc_id(4);
  attributes.add_attributes()->set_name("coin");
  attributes.mutable_attributes(0)->set_number(30);
  v1::SetSchedule& schedule = *script.order().mutable_set_schedule();
  schedule.set_npc_id(2);
  v1::SetSchedule::Row& row = *schedule.add_rows();
  row.set_at("6pm");
  row.set_go("stage");
  row.set_activity("dance");
  v1::SetGoal& goal = *script.order().mutable_set_goal();
  goal.set_npc_id(4);
  goal.set_days(2);
  goal.add_targets()->set_attribute("coin");
  goal.mutable_targets(0)->set_at_least(50);
}

void script_places(Script& script) {
  v1::SetPlaceEvent& event = *script.order().mutable_set_place_event();
  event.set_place("stage");
  event.set_open(true);
  v1::BlockGround& block = *script.order().mutable_block_ground();
  block.set_name("cart");
  put_at(block.mutable_centre(), 22, 20);
  block.set_length_m(6);
  block.set_width_m(1.5F);
  block.set_heading_rad(0.7F);
  v1::EmitStimulus& bang = *script.order().mutable_emit_stimulus();
  bang.set_name("bang");
  put_at(bang.mutable_position(), 19, 21);
  bang.set_by_npc_id(2);
  script.wait();
  script.wait();
  script.order().mutable_unblock_ground()->set_name("cart");
}

void script_creatures(Script& script) {
  v1::SetCreatureGoal& goal = *script.order().mutable_set_creature_goal();
  goal.set_species("carp");
  goal.set_be_at("pond");
  goal.set_by("12:00");
  goal.set_until("sunset");
  v1::ChangeFood& food = *script.order().mutable_change_food();
  food.set_habitat("pond");
  food.set_add_kg(2.5);
}

std::vector<std::string> command_seeds() {
  std::vector<std::string> seeds;
  for (const auto write : {script_players, script_questions, script_clock, script_avatars,
                           script_holds, script_people, script_places, script_creatures}) {
    Script script;
    write(script);
    seeds.push_back(script.bytes());
  }
  return seeds;
}

}  // namespace

Target commands_target() { return {"commands", false, run_commands, command_seeds}; }

}  // namespace townsfolk::fuzz
