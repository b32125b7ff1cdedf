#include "tests/whole/trial.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <set>
#include <stdexcept>
#include <utility>

#include "server/store/recording/replay.h"
#include "server/store/saves/restore.h"
#include "tests/whole/inspection.h"
#include "tests/whole/trial_world.h"

namespace townsfolk::whole {
namespace {

constexpr int kStormTicks = 500;
// Longer than any lease of a storm.
constexpr int kCalmTicks = 90;
// Longer than a silent director's timeout and then its avatars', or than recovery from overload.
constexpr int kWaitTicksMax = 1'000;
// A kill may lose the town's last second, but never a command that was answered.
constexpr std::size_t kRoundsLostMax = 20;

}  // namespace

Trial::Trial(std::uint64_t seed)
    : dice_(seed, 0),
      machine_(folder_.path(), dice_.pick({70, 170, 1'200})),
      game_(machine_, Dice(seed, 1)) {
  // The director owns the first of these avatars too.
  for (const proto::AvatarId avatar : {GameServer::kAvatars, 7U, 8U, 0U, 0U}) {
    visitors_.emplace_back(machine_, Dice(seed, 2 + visitors_.size()), avatar);
  }
}

Trial::Tally Trial::run() {
  try {
    edit_world(true);
    start();
    for (int tick = 0; tick < kStormTicks; ++tick) {
      disturb();
      run_round(true);
    }
    settle();
    note_state();
    check_every_replica();
    const v1::Done everyone = find_everyone();
    game_.audit(everyone);
    check_slots_and_seats(everyone);
    check_nothing_is_left();
  } catch (const std::exception& broken) {
    throw std::runtime_error(fmt::format("in round {}: {}", round_, broken.what()));
  }
  tally_.orders_done = game_.orders_done();
  tally_.npcs_brought_back = tracker_.returns();
  return tally_;
}

void Trial::run_round(bool stormy) {
  ++round_;
  if (!everyone_has_left_) {
    game_.write(stormy);
    for (Visitor& visitor : visitors_) visitor.write(stormy);
  }
  if (!stormy || dice_.one_in(3)) machine_.look_for_reload();
  machine_.tick();
  inspect_people();
  if (stormy && --rounds_to_restart_ <= kRoundsLostMax) note_state();
  if (network_stall_ticks_ > 0) {
    --network_stall_ticks_;
  } else {
    machine_.serve(stormy, dice_);
  }
  game_.read(stormy);
  for (Visitor& visitor : visitors_) visitor.read(stormy);

  // What an order does to a paused town shows with its next tick.
  if (!stormy || machine_.pace().paused || !dice_.one_in(3)) return;
  for (const Visitor& visitor : visitors_) {
    if (visitor.client() != nullptr) inspect(*visitor.client(), machine_, tally_.npcs_compared);
  }
}

void Trial::note_state() {
  hashes_.push_back(machine_.town().state_hash());
  if (hashes_.size() > kRoundsLostMax + 1) hashes_.pop_front();
  tally_.fingerprint = combine(tally_.fingerprint, hashes_.back());
}

void Trial::start() {
  machine_.start();
  inspect_people();
  note_state();
  rounds_to_restart_ = 1 + dice_.below(dice_.one_in(5) ? 30 : 600);
}

void Trial::run_until(const std::string& what, const std::function<bool()>& done) {
  for (int tick = 0; !done(); ++tick) {
    if (tick == kWaitTicksMax) demand(false, "it never came about that " + what);
    run_round(false);
  }
}

void Trial::disturb() {
  if (dice_.one_in(100)) machine_.tick_cost_us = dice_.pick({0, 0, 45'000, 200'000});
  if (dice_.one_in(200)) machine_.stream_cost_us = dice_.pick({0, 0, 45'000});
  if (dice_.one_in(80)) network_stall_ticks_ = dice_.pick({1, 3, 8, 30});
  if (dice_.one_in(250)) machine_.skip(dice_.pick<std::int64_t>({400'000, 3'600'000'000}));
  if (dice_.one_in(120)) {
    edit_world(!dice_.one_in(4));
    ask_for_reload();
  }
  if (rounds_to_restart_ == 0) restart();
}

void Trial::edit_world(bool validly) {
  world_is_valid_ = validly;
  const bool undoes = dice_.one_in(3);
  version_before_ = std::exchange(version_, undoes ? version_before_ : dice_.below(kWorldVersions));
  folder_.write("world.yaml", trial_world(version_) + (validly ? "" : "plaices: ["));
}

void Trial::ask_for_reload() {
  v1::Request reload;
  reload.mutable_reload();
  game_.ask(reload);
}

void Trial::inspect_people() {
  tracker_.inspect(machine_.town(), [this](proto::NpcId id) { return game_.has_ordered_out(id); });
}

void Trial::restart() {
  ++tally_.restarts;
  const bool killed = !dice_.one_in(3);
  if (killed) {
    machine_.kill();
  } else {
    machine_.stop();
    for (Visitor& visitor : visitors_) visitor.expect_goodbye();
  }
  check_what_was_kept(killed);
  if (!world_is_valid_ || dice_.one_in(4)) edit_world(true);
  machine_.skip(1'000'000);
  start();
}

void Trial::check_what_was_kept(bool killed) {
  const store::Restored restored = store::restore(
      store::StateFolder(machine_.state_folder(), false), {.simulation = {.threads = 1}});
  demand(restored.town != nullptr, "there is no save");
  demand(!restored.diverged_at, "the journal does not lead where it first did");
  const std::uint64_t hash = restored.town->state_hash();
  demand(killed ? std::ranges::count(hashes_, hash) > 0 : hash == hashes_.back(),
         "the town that was kept is not one that the server last had");

  // If the next run is killed at once, this is the state that it leaves too.
  hashes_ = {hash};

  // A replay takes as long as the run did.
  if (!dice_.one_in(3)) return;
  store::Replay replay(machine_.recording(), {.threads = 1});
  while (replay.advance()) {
  }
  demand(!replay.diverged_at(),
         fmt::format("the replay differs from tick {}", replay.diverged_at().value_or(0)));
  demand(killed || replay.town().state_hash() == hash, "the replay ends elsewhere");
}

void Trial::settle() {
  machine_.tick_cost_us = machine_.stream_cost_us = network_stall_ticks_ = 0;
  run_until("every request was answered", [this] { return game_.is_answered(); });
  // Whoever was spawned like an entry that was deleted must now come back.
  folder_.write("world.yaml", trial_world(version_ | kFullWorldVersion));
  ask_for_reload();
  v1::Request usual;
  usual.mutable_set_pace()->set_paused(false);
  usual.mutable_set_pace()->set_speed(1);
  game_.ask(usual);
  run_until("the pace was set", [this] { return game_.is_answered(); });
  for (int tick = 0; tick < kCalmTicks; ++tick) run_round(false);
  run_until("everyone in view had full detail again",
            [this] { return machine_.town().detail() < proto::SetDetail::Level::kNear; });
}

void Trial::check_every_replica() {
  std::set<const void*> equal;
  run_until("every replica had a whole frame", [&] {
    for (const Visitor& visitor : visitors_) {
      if (visitor.client() != nullptr &&
          inspect(*visitor.client(), machine_, tally_.npcs_compared)) {
        equal.insert(&visitor);
      }
    }
    for (const auto& [avatar, view] : game_.views()) {
      if (inspect(view, machine_, tally_.npcs_compared)) equal.insert(&view);
    }
    return equal.size() >= visitors_.size() + GameServer::kAvatars;
  });
}

v1::Done Trial::find_everyone() {
  run_until("every request was answered", [this] { return game_.is_answered(); });
  v1::Order order;
  order.mutable_find_npcs();
  game_.give(order);
  run_until("everyone was found", [this] { return game_.is_answered(); });
  const v1::Done& found = game_.last_answer().done();
  demand(found.npcs_size() > 0 && !found.has_next_npc_id(), "the town was not listed whole");
  return found;
}

// With the town emptied, whatever is still taken has leaked. Newcomers must find every stall free.
void Trial::check_slots_and_seats(const v1::Done& everyone) {
  demand(machine_.metric("townsfolk_held_npcs") == 0, "a hold has leaked");
  v1::Order order;
  for (const v1::Whereabouts& npc : everyone.npcs()) {
    order.mutable_remove_npc()->set_npc_id(npc.npc_id());
    game_.give(order);
  }
  run_until("everyone was removed", [this] { return game_.is_answered(); });
  const sim::Counters empty = machine_.town().counters();
  demand(empty.slots_held == 0, "a slot has leaked");
  demand(empty.waiting_for_room == 0 && empty.indoors == 0, "somebody who is gone is counted");

  for (int merchant = 0; merchant <= kStalls; ++merchant) {
    order.mutable_spawn_npc()->set_like("merchant");
    order.mutable_spawn_npc()->set_name(fmt::format("newcomer{}", merchant));
    game_.give(order);
  }
  run_until("the newcomers were spawned", [this] { return game_.is_answered(); });
  run_until("all newcomers but one had a stall",
            [this] { return machine_.town().counters().waiting_for_room == 1; });
}

void Trial::check_nothing_is_left() {
  everyone_has_left_ = true;
  game_.hang_up();
  for (Visitor& visitor : visitors_) visitor.hang_up();
  const stream::Stream& stream = machine_.stream();
  run_until("every connection was closed", [&] { return stream.client_count() == 0; });
  run_until("every avatar left", [&] { return machine_.town().avatars().empty(); });
  demand(stream.directed_avatar_count() == 0, "the stream still has a director's avatars");
  run_until("the stream tracked only open events",
            [&] { return stream.tracked_count() == machine_.town().counters().open_events; });
}

}  // namespace townsfolk::whole
