#include "server/world/trees/social_words.h"

namespace townsfolk::world {

std::vector<behaviour::WordInfo> social_words() {
  using namespace behaviour;
  using enum Parameter::Kind;
  using enum WordInfo::Role;
  constexpr Word kWord = Word::kFirstModuleWord;
  constexpr double kFarM = 1e5;
  const Parameter who{"who", kText,
                      "A role in the NPC's group, leader, partner, player, or an NPC's name"};
  const Parameter pace{"pace", kNumber, "Times the NPC's own speed", 1, 0.1, 4};
  return {
      {kWord,
       kVisitWord,
       kLasting,
       "Goes to a place, queues if need be, and is served or runs a template once. Fails if the "
       "NPC "
       "gives up.",
       {{"to", kText, "The name or tag of a place"},
        {"do", kText, "The template to run there once", 0}}},
      {kWord,
       kFollowWord,
       kLasting,
       "Keeps near a person. Fails if the person is gone, or if there is no way.",
       {who,
        {"within", kNumber, "Metres", 2, 0.5, kReachMaxM},
        {"for", kDuration, "The real time after which it succeeds; 0 is for ever", 0, 0}}},
      {kWord, kGoToPersonWord, kLasting, "Walks up to a person, as `go` does.", {who, pace}},
      {kWord,
       kGoToPointWord,
       kLasting,
       "Walks to a point, as `go` does.",
       {{"x", kNumber, "Metres", {}, -kFarM, kFarM},
        {"z", kNumber, "Metres", {}, -kFarM, kFarM},
        pace,
        {"y", kNumber, "Metres; the default is any floor", kAnyHeight, kAnyHeight, kFarM}}},
      {kWord,
       kLookAtWord,
       kInstant,
       "Tells clients whom the NPC looks at, until its activity ends; empty for nobody.",
       {who}},
      {kWord,
       kSceneWord,
       kLasting,
       "Walks up to another person, and plays a scene. Fails unless it is played to its end.",
       {{"name", kText, "One of the world's scenes"},
        {"with", kAny, "Who plays the second part, or a list for all the other parts"}}},
      {kWord, kFinishStepWord, kLasting,
       "Waits until the other parts of the scene have finished the step. Each step ends with "
       "this."},
      {kWord,
       kOpenEventWord,
       kInstant,
       "Draws a ring of onlookers round where the NPC stands, until it leaves.",
       {{"invite", kText, "The template that onlookers run; watch if it is left out", 0},
        {"ring", kNumber, "How many can stand on a ring", 12, 1, 100},
        {"radius", kNumber, "The first ring's radius in metres", 3, 0.5, 20},
        {"rows", kNumber, "How many rings there are", 1, 1, 10},
        {"reach", kNumber, "NPCs within this many metres are invited", 20, 0, kReachMaxM},
        {"willingness", kNumber, "The chance that an NPC accepts", 0.5, 0, 1}}},
      {kWord, kCloseEventWord, kInstant, "Ends the event that open_event began."},
  };
}

}  // namespace townsfolk::world
