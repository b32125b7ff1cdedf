#include "server/store/player.h"

#include <fmt/core.h>

#include <utility>

#include "server/world/sources.h"

namespace townsfolk::store {

Player::Player(const Rules& rules, ByteView state, sim::Options options, nav::BakeProgress progress)
    : options_(std::move(options)),
      progress_(std::move(progress)),
      showing_everyone_(!state.empty()) {
  take_up(rules);
  town_ = state.empty() ? std::make_unique<sim::Simulation>(world_, options_)
                        : std::make_unique<sim::Simulation>(world_, options_, state);
}

void Player::take_up(const Rules& rules) {
  world::LoadResult loaded = world::load_world(*rules.sources, progress_);
  if (!loaded.world) {
    const world::Diagnostic& first = loaded.diagnostics.errors().front();
    throw DamagedState(fmt::format("the world that it holds does not load: {}:{}:{}: {}",
                                   first.file, first.at.line, first.at.column, first.message));
  }
  options_.full_detail_npcs_max = rules.full_detail_npcs_max;
  rules_ = {loaded.world->sources, rules.full_detail_npcs_max};
  world_ = std::move(loaded.world);
}

void Player::play(Entry entry) {
  if (auto* tick = std::get_if<Tick>(&entry)) {
    changes_digest_ = digest_of(town_->tick(std::move(tick->commands)));
    if (std::exchange(showing_everyone_, false)) changes_digest_.reset();
  } else if (const auto* obey = std::get_if<Obey>(&entry)) {
    changes_digest_ = digest_of(town_->obey(obey->commands));
    if (showing_everyone_) changes_digest_.reset();
  } else if (auto* reload = std::get_if<Reload>(&entry)) {
    take_up(reload->rules);
    town_ = std::make_unique<sim::Simulation>(world_, options_, *town_);
  } else if (const auto* check = std::get_if<Check>(&entry)) {
    if (!diverged_at_ && !holds(*check)) diverged_at_ = check->tick;
  }
}

bool Player::holds(const Check& check) const {
  if (check.tick != town_->current_tick()) return false;
  if (check.changes_digest && changes_digest_) {
    const std::uint64_t compared = *check.changes_digest > UINT32_MAX ? UINT64_MAX : UINT32_MAX;
    if (*check.changes_digest != (*changes_digest_ & compared)) return false;
  }
  return !check.state_hash || *check.state_hash == town_->state_hash();
}

}  // namespace townsfolk::store
