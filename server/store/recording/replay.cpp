#include "server/store/recording/replay.h"

#include <fmt/core.h>

#include <utility>

namespace townsfolk::store {

Replay::Replay(std::filesystem::path recording, sim::Options options, nav::BakeProgress progress)
    : file_(std::move(recording)) {
  try {
    std::optional<Entry> first = log_.emplace(file_, kRecordingSignature).next();
    Start* start = first ? std::get_if<Start>(&*first) : nullptr;
    if (start == nullptr) throw DamagedState("it ends before its town begins");
    replayer_.emplace(start->rules, start->state, std::move(options), std::move(progress));
    next_ = log_->next();
  } catch (const DamagedState& damage) {
    refuse(damage);
  }
}

void Replay::refuse(const DamagedState& damage) const {
  const std::string where = replayer_ ? fmt::format(" after tick {}", town().current_tick()) : "";
  throw StoreError(fmt::format("{} is damaged{}, or is not from `townsfolk serve --record`: {}",
                               file_.string(), where, damage.what()));
}

void Replay::play_next() {
  ended_cleanly_ = std::holds_alternative<End>(*next_);
  replayer_->play(*std::move(next_));
  next_ = log_->next();
}

bool Replay::advance() {
  try {
    while (next_ && !std::holds_alternative<Tick>(*next_)) play_next();
    if (!next_) return false;
    play_next();
    while (next_ && std::holds_alternative<Check>(*next_)) play_next();
    return true;
  } catch (const DamagedState& damage) {
    refuse(damage);
  }
}

}  // namespace townsfolk::store
