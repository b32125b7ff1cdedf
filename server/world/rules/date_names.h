#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <optional>
#include <vector>

#include "cognition/behaviour/host.h"
#include "server/world/rules/world.h"

namespace townsfolk::world {

// Answers what expressions ask about a date, by the names of weekdays, seasons, weathers and
// occasions.
class DateNames {
 public:
  explicit DateNames(const World& world);

  behaviour::Value part(const schedule::Date& date, behaviour::DatePart part) const;
  bool is_on(const schedule::Date& date, behaviour::Symbol name) const;
  std::optional<std::size_t> find_weather(behaviour::Symbol name) const;

 private:
  struct Meaning {
    // An occasion counts as DatePart::kDay.
    behaviour::DatePart part;
    std::size_t index;
  };

  absl::flat_hash_map<behaviour::Symbol, Meaning> meanings_;
  // By DatePart and index. A name that no expression can ask for has kNoText.
  std::array<std::vector<behaviour::Symbol>, 4> symbols_;
};

}  // namespace townsfolk::world
