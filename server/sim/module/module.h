#pragma once

#include <memory>
#include <vector>

namespace townsfolk::sim {

struct Town;
class Activities;
class Agenda;
class Attributes;
class BehaviourTrees;
class Conditions;
class Greetings;
class OpeningTimes;
class OrderHandlers;
class Population;
class Reservations;
class Seats;
class Shows;
class SpatialIndex;
class WordHandlers;

// What the core offers to a module. The module's classes keep only the services that they use.
struct Services {
  Town& town;
  Reservations& reservations;
  OpeningTimes& opening_times;
  Seats& seats;
  Agenda& agenda;
  SpatialIndex& spatial;
  Attributes& attributes;
  Conditions& conditions;
  BehaviourTrees& trees;
  Activities& activities;
  Shows& shows;
  Greetings& greetings;
  Population& population;
  WordHandlers& words;
  OrderHandlers& orders;
  int threads;
  // Whether the town is too large for full detail everywhere.
  bool is_large_town;
};

// A feature that is built on the core. It is made while the town is still empty, and registers its
// work with Town::hooks, Town::sections, Activities::add_kind, `words` and `orders`.
class Module {
 public:
  virtual ~Module() = default;
};

// Gives null for a town that has no use for the module.
using ModuleFactory = std::unique_ptr<Module> (*)(const Services& services);

}  // namespace townsfolk::sim
