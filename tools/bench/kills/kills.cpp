#include "tools/bench/kills/kills.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <map>
#include <set>
#include <stdexcept>
#include <thread>

#include "base/random.h"
#include "tools/bench/kills/commander.h"
#include "tools/bench/processes/running_server.h"

namespace townsfolk::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kVisitorsMax = 60;
constexpr std::size_t kInFlightMax = 8;
constexpr std::uint32_t kLifeMaxUs = 1'500'000;

// A game server, which knows from its answers alone who must be in the town.
class Game {
 public:
  Game(std::uint64_t seed, KillTally& tally) : random_(seed, 0, purpose("game")), tally_(tally) {}

  // Resends the unanswered commands and the last answered one, and then compares the town with the
  // answers.
  void come_back(Commander& link) {
    if (last_answered_) {
      const v1::Answer again = link.ask(last_answered_->first);
      tally_.wrong_answers +=
          !link.resumed() || again.SerializeAsString() != last_answered_->second;
    }
    tally_.retried += std::ssize(unanswered_);
    for (const auto& [id, request] : unanswered_) link.send(request);
    while (!unanswered_.empty()) {
      if (!take_answer(link)) throw std::runtime_error("a retry was not answered");
    }
    const std::set<std::uint32_t> found = link.ids_in_role("visitor");
    for (const std::uint32_t id : visitors_) tally_.lost += !found.contains(id);
    for (const std::uint32_t id : found) {
      if (!visitors_.contains(id)) ++(removed_.contains(id) ? tally_.lost : tally_.doubled);
    }
    visitors_ = found;
  }

  void command_until_hung_up(Commander& link) {
    do {
      while (unanswered_.size() < kInFlightMax) {
        const v1::Request request = next_request();
        link.send(unanswered_[request.request_id()] = request);
      }
    } while (take_answer(link));
  }

 private:
  v1::Request next_request() {
    v1::Request request = spawn_request(++last_id_, "visitor");
    const std::uint32_t draw = random_.below(200);
    const auto stays =
        std::ranges::find_if(visitors_, [&](auto id) { return !removed_.contains(id); });
    if (draw == 0) {
      request.mutable_reload();
    } else if (draw < 3) {
      request.mutable_set_clock()->set_time_of_day(fmt::format("{}:00", 7 + random_.below(15)));
    } else if (draw < 8) {
      request.mutable_set_pace()->set_paused(random_.below(4) == 0);
      request.mutable_set_pace()->set_speed(1 + random_.below(3));
    } else if (draw < 40) {
      v1::PlaceAvatars& avatars = *request.mutable_place_avatars();
      avatars.add_avatar_ids(1 + random_.below(3));
      avatars.add_x(static_cast<float>(random_.below(60)));
      avatars.add_z(static_cast<float>(random_.below(40)));
    } else if (stays != visitors_.end() && visitors_.size() > random_.below(kVisitorsMax)) {
      request.mutable_order()->mutable_remove_npc()->set_npc_id(*stays);
      removed_.insert(*stays);
    }
    return request;
  }

  bool take_answer(Commander& link) {
    const std::optional<v1::Answer> answer = link.next_answer();
    if (!answer) return false;
    const v1::Request request = unanswered_.at(answer->request_id());
    unanswered_.erase(answer->request_id());
    ++tally_.answered;
    if (!answer->has_done()) {
      ++tally_.wrong_answers;
      fmt::print(stderr, "a command was refused: {}\n", answer->refusal().detail());
    } else if (request.order().has_spawn_npc()) {
      // An id that is given twice was lost in between.
      tally_.lost += !visitors_.insert(answer->done().npcs(0).npc_id()).second;
    } else if (request.order().has_remove_npc()) {
      visitors_.erase(request.order().remove_npc().npc_id());
    }
    if (request.has_order()) last_answered_ = {request, answer->SerializeAsString()};
    return true;
  }

  Random random_;
  KillTally& tally_;
  std::uint32_t last_id_ = 0;
  std::map<std::uint32_t, v1::Request> unanswered_;
  std::optional<std::pair<v1::Request, std::string>> last_answered_;
  std::set<std::uint32_t> visitors_;
  // The NPCs whose removal was requested.
  std::set<std::uint32_t> removed_;
};

void kill_while_starting(std::vector<std::string> arguments, Clock::duration after) {
  arguments.insert(arguments.begin(),
                   {"serve", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"});
  Process server(arguments);
  std::this_thread::sleep_for(after);
  if (server.wait(0).status != 128 + SIGKILL) throw std::runtime_error(server.errors());
}

// A save is short, so some kills wait for one to begin.
void kill_soon(Process& server, const std::filesystem::path& draft, bool at_a_save,
               std::uint32_t after_us) {
  const Clock::time_point last = Clock::now() + std::chrono::microseconds(after_us);
  while (Clock::now() < last && !(at_a_save && exists(draft))) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  server.signal(SIGKILL);
}

}  // namespace

KillTally run_kills(const std::filesystem::path& world, const std::filesystem::path& state,
                    int kills, std::uint64_t seed,
                    const std::function<void(const KillTally&)>& after_each) {
  const std::vector<std::string> arguments{world, "--state",   state, "--save-every",
                                           "1s",  "--threads", "1"};
  const std::filesystem::path draft = state / "draft.sqlite";
  Random random(seed, 0, purpose("kills"));
  KillTally tally;
  Game game(seed, tally);
  for (Clock::duration start_takes = std::chrono::milliseconds(100);; ++tally.kills) {
    if (after_each) after_each(tally);
    if (tally.kills < kills && random.below(8) == 0) {
      kill_while_starting(arguments, start_takes * random.below(100) / 100);
      ++tally.kills_while_starting;
      continue;
    }
    const Clock::time_point started = Clock::now();
    RunningServer server(arguments);
    start_takes = Clock::now() - started;
    tally.divergences += server.process().errors().find("did not have just") != std::string::npos;
    Commander link(server.game_port());
    const int repeated = tally.answered > 0 ? 1 : 0;
    game.come_back(link);
    tally.found_kept += static_cast<int>(server.metrics().at("townsfolk_retries_total")) - repeated;
    if (tally.kills == kills) return tally;
    {
      const bool at_a_save = random.below(3) == 0;
      const std::jthread killer(kill_soon, std::ref(server.process()), draft, at_a_save,
                                at_a_save ? kLifeMaxUs : random.below(kLifeMaxUs));
      game.command_until_hung_up(link);
    }
    if (server.process().wait(60).status != 128 + SIGKILL) {
      throw std::runtime_error("the server ended by itself:\n" + server.process().errors());
    }
    tally.kills_while_saving += exists(draft);
  }
}

}  // namespace townsfolk::bench
