#include "server/store/journal/journal_replayer.h"

#include <utility>

#include "server/store/journal/stored_world.h"
#include "server/world/file/sources.h"

namespace townsfolk::store {

sim::EarlierTown open_earlier_town(const Recover& entry, const sim::Options& options) {
  const Bytes state = unpack_all(entry.packed_state);
  const sim::Options own{options.threads, entry.rules.full_detail_npcs_max};
  return {std::make_shared<sim::Simulation>(load_stored_world(entry.rules), own, ByteView(state)),
          entry.recovery};
}

JournalReplayer::JournalReplayer(const Rules& rules, ByteView state, sim::Options options,
                                 nav::BakeProgress progress)
    : options_(std::move(options)),
      progress_(std::move(progress)),
      showing_everyone_(!state.empty()) {
  load_rules(rules);
  town_ = state.empty() ? std::make_unique<sim::Simulation>(world_, options_)
                        : std::make_unique<sim::Simulation>(world_, options_, state);
}

void JournalReplayer::load_rules(const Rules& rules) {
  world_ = load_stored_world(rules, progress_);
  options_.full_detail_npcs_max = rules.full_detail_npcs_max;
  rules_ = {world_->sources, rules.full_detail_npcs_max};
}

void JournalReplayer::play(Entry entry) {
  if (auto* tick = std::get_if<Tick>(&entry)) {
    changes_digest_ = digest_of(town_->tick(std::move(tick->commands)));
    if (std::exchange(showing_everyone_, false)) changes_digest_.reset();
  } else if (const auto* applied = std::get_if<ApplyCommands>(&entry)) {
    changes_digest_ = digest_of(town_->apply(applied->commands));
    if (showing_everyone_) changes_digest_.reset();
  } else if (auto* reload = std::get_if<Reload>(&entry)) {
    load_rules(reload->rules);
    town_ =
        std::make_unique<sim::Simulation>(world_, options_, *town_, std::exchange(earlier_, {}));
  } else if (const auto* recover = std::get_if<Recover>(&entry)) {
    earlier_.push_back(open_earlier_town(*recover, options_));
  } else if (std::holds_alternative<ShowEveryone>(entry)) {
    town_->show_everyone();
  } else if (const auto* check = std::get_if<Check>(&entry)) {
    if (!diverged_at_ && !matches(*check)) diverged_at_ = check->tick;
  }
}

bool JournalReplayer::matches(const Check& check) const {
  if (check.tick != town_->current_tick()) return false;
  if (check.changes_digest && changes_digest_) {
    const std::uint64_t compared = *check.changes_digest > UINT32_MAX ? UINT64_MAX : UINT32_MAX;
    if (*check.changes_digest != (*changes_digest_ & compared)) return false;
  }
  return !check.state_hash || *check.state_hash == town_->state_hash();
}

}  // namespace townsfolk::store
