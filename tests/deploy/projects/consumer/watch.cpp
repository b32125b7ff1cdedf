#include <iostream>

#include "aoi/interest.h"

int main() {
  using townsfolk::aoi::Refusal;
  auto interest = townsfolk::aoi::Interest::create({.bounds = {-500, -500, 500, 500}});
  if (!interest.ok() || interest->set_observer(0, 0, 0, 50) != Refusal::kNone ||
      interest->set_entity(7, 12.5F, -3) != Refusal::kNone ||
      interest->set_entity(8, 200, 0) != Refusal::kNone) {
    return 1;
  }
  for (const auto& event : interest->step()) {
    std::cout << event.observer << " sees " << event.entity << '\n';
  }
}
