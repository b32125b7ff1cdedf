#pragma once

#include "cognition/life/controller.h"
#include "server/world/keys/common_keys.h"
#include "server/world/rules/life_rules.h"

// The keys under `habitats` and `species`.
namespace townsfolk::world {

inline constexpr Key kFoodChangeKeys[] = {
    {"at", shape::kTimeOfDay, "The time of day of the change.", kRequired},
    {"day", shape::kWhole, "The day of the change, counted from 1 (default every day)."},
    {"add", shape::kNumber, "The kilograms to add, or to remove if negative; give this or 'set'.",
     kRequired, "set"},
    {"set", shape::kNumber,
     "The new amount as a share of the capacity, from 0 to 1; give this or 'add'."}};

inline constexpr Key kFoodKeys[] = {
    {"capacity", shape::kNumber, "The most food that grows, in kilograms.", kRequired},
    {"regrowth", shape::kDuration,
     "The time constant of the food's growth, in game time (default 1d)."},
    {"start", shape::kNumber, "How full the habitat begins, from 0 to 1 (default 1)."},
    {"warning", shape::kNumber,
     "The share of the capacity below which adults start to leave (default 0.25)."},
    {"changes", shape::list_of(kFoodChangeKeys),
     "Changes of the food at set times (default none)."}};

inline constexpr Key kSiteKeys[] = {
    {"kind", shape::one_of(kSiteKindNames),
     "The kind of site; plants are also cover from predators.", kRequired},
    {"at", shape::kPoint,
     "The site's middle, as [x, z] or [x, y, z] in metres (default the habitat's middle)."},
    {"radius", shape::kNumber, "The site's radius in metres (default 2)."},
    {"room", shape::kWhole, "How many clutches of eggs it holds at once (default no limit)."}};

inline constexpr Key kLinkKeys[] = {
    {"to", shape::kText, "A habitat of the same medium, or outside.", kRequired},
    {"via", shape::list_of(shape::kPoint),
     "Up to 32 points that the link goes through, in metres (default none)."}};

inline constexpr Shape kLinkShape = shape::either(shape::kText, kLinkKeys);
inline constexpr Key kHabitatKeys[] = {
    {"name", shape::kText, "The name by which species and links refer to it.", kRequired},
    {"medium", shape::one_of(kMediumNames), "What its creatures move in (default water)."},
    {"at", shape::kPoint, "Its middle, as [x, z] or [x, y, z] in metres.", kRequired},
    {"size", shape::kTwoNumbers, "The size of a box, as [x, z] in metres; give this or 'radius'.",
     kRequired, "radius"},
    {"radius", shape::kNumber,
     "The radius of an upright cylinder, in metres; give this or 'size'."},
    {"heights", shape::kTwoNumbers,
     "The y of its floor and of its top, in metres (default 3 m of water under the ground, or 12 m "
     "of air over it)."},
    {"food", shape::either(shape::kNumber, kFoodKeys),
     "Its food: a capacity in kilograms, or a map (default 0.1 kg for each square metre)."},
    {"sites", shape::list_of(kSiteKeys), "Its spawning sites (default one over all of it)."},
    {"links", shape::one_or_more(kLinkShape),
     "The habitats that creatures can migrate to and from, or outside (default none)."}};

inline constexpr Key kCreatureSensesKeys[] = {
    {"sight", shape::kNumber,
     "How far it sees, in metres (default 20 lengths or 2 s of travel, from 4 to 30)."},
    {"field", shape::kNumber, "The width of its view, in degrees (default 300)."},
    {"hearing", shape::kNumber, "How far it hears, in metres (default half of its sight)."}};

inline constexpr Key kGrowthKeys[] = {
    {"rate", shape::kNumber, "How fast it develops, over a life of length 1 (default 8.47)."},
    {"delay", shape::kNumber, "The share of its life before it starts to develop (default 0.015)."},
    {"maturity", shape::kNumber, "The least development of an adult, up to 1 (default 0.7)."}};

inline constexpr Key kFeedingKeys[] = {
    {"meal", shape::kNumber,
     "A meal's size as a share of its weight (default 0.3, or for a hunter 0.6 of one prey)."},
    {"exponent", shape::kNumber,
     "The power of its weight by which a meal's size grows (default 1)."},
    {"digestion", shape::kDuration,
     "The game time to digest one meal (default a tenth of a life)."},
    {"starves_after", shape::kNumber, "How many missed meals kill it (default 4)."},
    {"catches", shape::kNumber,
     "The chance that a strike at prey succeeds, from 0 to 1 (default 0.6)."}};

inline constexpr Key kFearKeys[] = {
    {"distance", shape::kNumber,
     "A predator within this many metres causes full fear (default a fifth of the reach of its "
     "senses)."},
    {"half_life", shape::kDuration, "The real time in which fear halves (default 2s)."},
    {"threat", shape::kNumber,
     "The mean fear at which it leaves a habitat, up to 1 (default 0.6)."},
    {"of_players", shape::kFlag, "Whether players count as predators (default true)."}};

inline constexpr Key kMatingKeys[] = {
    {"libido_rise", shape::kDuration,
     "The time constant of libido's rise, in game time (default a tenth of a life)."},
    {"libido", shape::kNumber, "The least libido for mating, below 1 (default 0.5)."},
    {"appetite", shape::kNumber, "It mates only while its appetite is below this (default 0.5)."},
    {"fear", shape::kNumber, "It mates only while its fear is below this (default 0.2)."}};

inline constexpr std::string_view kMotherChoices[] = {"leaves", "guards"};
inline constexpr Key kSpawningKeys[] = {
    {"site", shape::one_of(kSiteKindNames),
     "The kind of site that it spawns at (default open_water, or bottom on ground)."},
    {"form", shape::one_of(kBroodFormNames), "How its young are born (default eggs)."},
    {"mother", shape::one_of(kMotherChoices),
     "Whether the mother stays by her brood (default leaves)."},
    {"brood", shape::kNumber,
     "How many young a well-fed mother of the usual length has (default 6)."},
    {"term", shape::kDuration,
     "The game time until the young hatch or are born (default a twentieth of a life)."}};

inline constexpr Key kBehaviourTemplateKeys[] = {
    {"do", shape::kText, "The template to run (default the behaviour's built-in one)."}, kWithKey};

inline constexpr Shape kBehaviourShape = shape::either(shape::kText, kBehaviourTemplateKeys);
inline constexpr Key kBehaviourKeys[] = {
    {"wander", kBehaviourShape,
     "The template of a free creature that does not school (default wander)."},
    {"school", kBehaviourShape, "The template of a free creature that schools (default school)."},
    {"court", kBehaviourShape, "The template of a creature that may mate (default court)."},
    {"guard", kBehaviourShape,
     "The template of a mother with a brood to guard (default guard_brood)."},
    {"feed", kBehaviourShape, "The template of a hungry creature (default feed)."},
    {"migrate", kBehaviourShape,
     "The template of a creature that leaves its habitat (default migrate)."},
    {"spawn", kBehaviourShape, "The template of a mother whose brood is due (default spawn)."},
    {"flee", kBehaviourShape, "The template of a frightened creature (default escape)."}};
static_assert(has_names(kBehaviourKeys, life::kBehaviourNames));

inline constexpr Key kDailyGoalKeys[] = {
    {"be_at", shape::kText, "The habitat to be in; give this or 'spawn_at'.", kRequired,
     "spawn_at"},
    {"spawn_at", shape::kText, "The habitat to spawn in; give this or 'be_at'."},
    {"by", shape::kTimeOfDay, "The time of day by which to be there.", kRequired},
    {"until", shape::kTimeOfDay,
     "The time of day until which to stay (default a game hour later)."}};

inline constexpr Key kSpeciesKeys[] = {
    {"name", shape::kText, "The species' name, which clients get as the role.", kRequired},
    {"lives_in", shape::kTexts, "Its habitats, or a medium for all habitats of that medium.",
     kRequired},
    {"starts_in", shape::kTexts,
     "The habitats of the first creatures (default all that it lives in)."},
    {"count", shape::kWhole, "How many there are at the start (default 20)."},
    {"cap", shape::kWhole, "The most that may live at once (default four times the count)."},
    {"lifespan", shape::kDuration, "The game time that one lives.", kRequired},
    {"length", shape::kNumber, "An adult's length in metres (default 0.2)."},
    {"weight", shape::kNumber,
     "An adult's weight in kilograms (default 10 times the cube of its length)."},
    {"variation", shape::kNumber,
     "The standard deviation of inherited lifespan and length, as a share up to 0.3 (default "
     "0.08)."},
    {"speed", shape::kNumber,
     "Metres in a real second (default four lengths, from 0.3 to 2, and four times that in air)."},
    {"schools", shape::kFlag, "Whether it moves with its kind, or else wanders (default true)."},
    {"spacing", shape::kNumber,
     "The metres that it keeps from others (default three lengths, or 0.4 s of travel)."},
    {"senses", shape::map_of(kCreatureSensesKeys), "How far it sees and hears."},
    {"eats", shape::kTexts,
     "The species that it hunts, and food for what grows in a habitat (default food)."},
    {"growth", shape::map_of(kGrowthKeys), "How it grows up."},
    {"feeding", shape::map_of(kFeedingKeys), "How much and how often it eats."},
    {"fear", shape::map_of(kFearKeys), "How it fears predators."},
    {"mating", shape::map_of(kMatingKeys), "When two adults mate."},
    {"spawning", shape::map_of(kSpawningKeys), "Where and how its young are born."},
    {"templates", shape::map_of(kBehaviourKeys),
     "Its own template for each behaviour (default the built-in ones)."},
    {"goals", shape::list_of(kDailyGoalKeys), "Up to 16 daily goals (default none)."}};

}  // namespace townsfolk::world
