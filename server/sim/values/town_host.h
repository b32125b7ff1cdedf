#pragma once

#include "cognition/behaviour/host.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim {

// Answers what trees and conditions ask about the town as a whole: the time, the date and its
// values.
class TownHost : public behaviour::Host {
 public:
  behaviour::DayTimes day_times() override {
    const schedule::Sun sun = town_.world.clock.sun;
    return {moment().time_ms() / 1000.0, static_cast<double>(sun.rise_s),
            static_cast<double>(sun.set_s)};
  }
  behaviour::Value date(behaviour::DatePart part) override {
    return town_.date.part(date_then(), part);
  }
  bool is_on(behaviour::Symbol name) override { return town_.date.is_on(date_then(), name); }

  // Only names are owners here. Nothing in a town gives a tree a handle to another NPC.
  const std::byte* attributes_of(const behaviour::Value& owner) override {
    return owner.kind == behaviour::Value::Kind::kText ? town_.values.of(owner.text()) : nullptr;
  }

 protected:
  explicit TownHost(Town& town) : town_(town) {}

  // The moment that is asked about.
  virtual schedule::Moment moment() const { return town_.now(); }
  virtual schedule::Date date_then() const { return town_.date.now(); }

  Town& town_;
};

}  // namespace townsfolk::sim
