#pragma once

#include "server/world/keys/common_keys.h"
#include "server/world/rules/mind_rules.h"

// The keys under `minds`. The defaults that they state are those of minds/defaults.yaml.
namespace townsfolk::world {

inline constexpr Key kTraitKeys[] = {
    {"openness", shape::kNumber, "The trait of curiosity and liking for new things."},
    {"conscientiousness", shape::kNumber, "The trait of care and duty."},
    {"extraversion", shape::kNumber, "The trait of liking company."},
    {"agreeableness", shape::kNumber, "The trait of kindness to others."},
    {"neuroticism", shape::kNumber, "The trait of being easily upset."}};
static_assert(has_names(kTraitKeys, emotion::kTraitNames));
inline constexpr Shape kTraitsShape = shape::map_of(kTraitKeys);

inline constexpr Key kSightKeys[] = {
    {"range", shape::kNumber, "How far it sees, in metres up to 100 (default 20)."},
    {"left", shape::kNumber, "The left edge of its view, from -180 to 0 degrees (default -60)."},
    {"right", shape::kNumber, "The right edge of its view, from 0 to 180 degrees (default 60)."},
    {"lower", shape::kNumber, "The lower edge of its view, from -90 to 0 degrees (default -45)."},
    {"upper", shape::kNumber, "The upper edge of its view, from 0 to 90 degrees (default 35)."}};

inline constexpr Key kHearingKeys[] = {
    {"sideways", shape::kNumber, "How far it hears to each side, in metres (default 12)."},
    {"ahead", shape::kNumber, "How far it hears ahead and behind, in metres (default 8)."},
    {"up", shape::kNumber, "How far it hears up and down, in metres (default 4)."}};

inline constexpr Key kSensesKeys[] = {
    {"sight", shape::map_of(kSightKeys),
     "The pyramid in which an NPC sees, unless a wall is in the way."},
    {"hearing", shape::map_of(kHearingKeys),
     "The ellipsoid in which an NPC hears a stimulus of loudness 1."},
    {"attention", shape::kNumber,
     "An NPC attends to people only within this many metres, up to 20 (default 8)."}};

inline constexpr Key kMotiveKeys[] = {
    {"start", shape::kNumber,
     "The motive's first level, from 0 to 1 (each motive has its own default)."},
    {"least", shape::kNumber,
     "The motive's lowest level, from 0 to 1 (each motive has its own default)."},
    {"rise", shape::kNumber,
     "The motive's change in a game hour (each motive has its own default)."},
    {"relief", shape::kNumber,
     "The motive's fall in a game hour while it is being satisfied (each motive has its own "
     "default)."},
    {"threshold", shape::kNumber,
     "Below this level, a stimulus that bears on the motive causes no emotion (each motive has its "
     "own default)."},
    {"urge", shape::kNumber, "The level from which the motive starts its errand (default 0.8)."},
    {"errand", shape::either(shape::kText, shape::kEmpty),
     "The errand that satisfies the motive (default none)."},
    {"satisfied_by", shape::kTexts, "The templates during which the motive falls."}};

inline constexpr Key kMotivesKeys[] = {
    {"hunger", shape::map_of(kMotiveKeys), "The need to eat."},
    {"rest", shape::map_of(kMotiveKeys), "The need to sleep."},
    {"company", shape::map_of(kMotiveKeys),
     "The need to talk, which raises the chance of a conversation."},
    {"safety", shape::map_of(kMotiveKeys),
     "The need to be safe, on which a stimulus bears by default."},
    {"fun", shape::map_of(kMotiveKeys),
     "The need for amusement, which raises the chance of watching a show."}};
static_assert(has_names(kMotivesKeys, emotion::kMotiveNames));

inline constexpr std::string_view kProspectNames[] = {"actual", "possible", "confirmed",
                                                      "disconfirmed"};
// In each pair, the first word stands for true.
inline constexpr std::string_view kGoodOrBad[] = {"good", "bad"};
inline constexpr std::string_view kLikedOrDisliked[] = {"liked", "disliked"};
inline constexpr std::string_view kPraiseOrBlame[] = {"praiseworthy", "blameworthy"};
inline constexpr std::string_view kSelfOrOther[] = {"self", "other"};
inline constexpr std::string_view kAppealingOrRepellent[] = {"appealing", "repellent"};

inline constexpr Key kAppraisalKeys[] = {
    {"event", shape::one_of(kGoodOrBad), "Whether what happens is good or bad for the NPC itself."},
    {"prospect", shape::one_of(kProspectNames), "The prospect that the stimulus must have."},
    {"fortune", shape::one_of(kGoodOrBad), "Whether what happens is good or bad for someone else."},
    {"other", shape::one_of(kLikedOrDisliked), "Whether the NPC likes the one to whom it happens."},
    {"act", shape::one_of(kPraiseOrBlame), "Whether the act deserves praise or blame."},
    {"by", shape::one_of(kSelfOrOther), "Who did the act."},
    {"thing", shape::one_of(kAppealingOrRepellent),
     "Whether the thing or person attracts or repels."}};

inline constexpr Shape kEmotionNameShape = shape::one_of(emotion::kEmotionNames);
inline constexpr Key kEmotionKeys[] = {
    {"when", shape::map_of(kAppraisalKeys),
     "What a stimulus must be like to cause the emotion; {} turns the emotion off."},
    {"near", shape::kNumber,
     "Within this many metres the emotion has its full intensity (default 2)."},
    {"far", shape::kNumber,
     "Beyond this many metres the intensity is only the motive's level (default 10)."},
    {"traits", kTraitsShape,
     "Weights, from -4 to 4, by which personality scales 'near' and 'far'."},
    {"half_life", shape::kDuration,
     "The real time in which the intensity halves (default 20s for most emotions)."},
    {"expressions", shape::kTexts, "What clients are shown, from the faintest to the strongest."},
    {"resolves", shape::either(kEmotionNameShape, shape::kEmpty),
     "Only an NPC that has this other emotion feels this one, and the other then ends."},
    {"react", shape::either(shape::kText, shape::kEmpty),
     "The errand that the emotion starts (by default only fear and hate have one)."},
    {"react_above", shape::kNumber,
     "The intensity at which that errand starts, from 0 to 1 (default 0.3)."},
    {"react_on_any_row", shape::kFlag,
     "Whether that errand also takes an NPC from a row that is not interruptible (default "
     "false)."}};

inline constexpr Shape kEmotionShape = shape::map_of(kEmotionKeys);
inline constexpr Key kEmotionsKeys[] = {
    {"fear", kEmotionShape, "Felt when something bad may happen."},
    {"anger", kEmotionShape, "Felt when another's blameworthy act harms the NPC."},
    {"gratitude", kEmotionShape, "Felt when another's praiseworthy act helps the NPC."},
    {"remorse", kEmotionShape, "Felt when the NPC's own blameworthy act harms it."},
    {"gratification", kEmotionShape, "Felt when the NPC's own praiseworthy act helps it."},
    {"fears_confirmed", kEmotionShape, "Felt when something that was feared happens."},
    {"relief", kEmotionShape, "Felt when something that was feared does not happen."},
    {"satisfaction", kEmotionShape, "Felt when something that was hoped for happens."},
    {"disappointment", kEmotionShape, "Felt when something that was hoped for does not happen."},
    {"hope", kEmotionShape, "Felt when something good may happen."},
    {"pity", kEmotionShape, "Felt when something bad happens to someone who is liked."},
    {"gloating", kEmotionShape, "Felt when something bad happens to someone who is disliked."},
    {"happy_for", kEmotionShape, "Felt when something good happens to someone who is liked."},
    {"resentment", kEmotionShape, "Felt when something good happens to someone who is disliked."},
    {"distress", kEmotionShape, "Felt when something bad happens to the NPC."},
    {"joy", kEmotionShape, "Felt when something good happens to the NPC."},
    {"shame", kEmotionShape, "Felt at the NPC's own blameworthy act."},
    {"pride", kEmotionShape, "Felt at the NPC's own praiseworthy act."},
    {"reproach", kEmotionShape, "Felt at another's blameworthy act."},
    {"admiration", kEmotionShape, "Felt at another's praiseworthy act."},
    {"hate", kEmotionShape, "Felt for a repellent thing or person."},
    {"love", kEmotionShape, "Felt for an appealing thing or person."}};
static_assert(has_names(kEmotionsKeys, emotion::kEmotionNames));

inline constexpr Key kContagionKeys[] = {
    {"share", shape::kNumber,
     "The most of an NPC's fear that those who see it catch, from 0 to 0.95 (default 0.7)."},
    {"above", shape::kNumber, "The least fear that others can see, from 0.05 to 1 (default 0.3)."}};

inline constexpr Key kShowsKeys[] = {
    {"traits", kTraitsShape,
     "Weights, from -4 to 4, by which personality scales the odds of watching a show."}};

inline constexpr Key kHappensKeys[] = {
    {"at", shape::kTimeOfDay, "The time of day at which the stimulus happens.", kRequired},
    kWeekdaysKey,
    {"place", shape::kText, "The place where it happens, or a tag for each such place.",
     kRequired}};

inline constexpr Key kStimulusKeys[] = {
    {"visible", shape::kFlag, "Whether it can be seen (default true)."},
    {"loudness", shape::kNumber,
     "Multiplies the range of hearing, from 0 for silence to 10 (default 1)."},
    {"lasts", shape::kDuration, "The real time for which it goes on (default an instant)."},
    {"motive", shape::one_of(emotion::kMotiveNames),
     "The motive that it bears on (default safety)."},
    {"raises", shape::kNumber, "What it adds to that motive, from -1 to 1 (default 0)."},
    {"desirability", shape::kNumber,
     "How good it is for the one to whom it is done, or else for whoever perceives it, from -1 to "
     "1 (default 0)."},
    {"prospect", shape::one_of(kProspectNames),
     "Whether it happens, may happen, or settles a hope or a fear (default actual)."},
    {"praiseworthiness", shape::kNumber,
     "How much praise the act deserves, from -1 to 1 (default 0)."},
    {"appeal", shape::kNumber, "How attractive the thing is, from -1 to 1 (default 0)."},
    {"news", shape::kFlag, "Whether it is remembered as a scene and passed on (default true)."},
    {"happens", shape::one_or_more(kHappensKeys),
     "The times and places at which it happens by itself (default none)."}};

inline constexpr Key kErrandKeys[] = {
    {"go", shape::kText,
     "A place, a tag, home or an own place (by default the NPC stays where it is)."},
    {"do", shape::kText, "The template to run, which a new errand must have."},
    kWithKey,
    {"for", shape::kDuration, "The real time for which the template runs (default 10s)."},
    {"pace", shape::kNumber,
     "Multiplies the NPC's speed on the way there, from 0.1 to 4 (default 1)."},
    {"wait", shape::kDuration,
     "The real time for which the NPC waits for room before it gives up (default 2min)."}};

inline constexpr Key kLessonKeys[] = {
    {"when", shape::kText, "The stimulus that starts the errand once the lesson is learned.",
     kRequired},
    {"errand", shape::kText, "The errand that it starts.", kRequired},
    {"taught_by", shape::kText,
     "The stimulus that teaches the lesson when it follows the first (default none)."}};

inline constexpr Key kCloudKeys[] = {
    {"expected", shape::kNumber, "The mean of the values, in the cloud's unit."},
    {"spread", shape::kNumber, "The mean of the standard deviation."},
    {"blur", shape::kNumber, "How much that standard deviation itself varies."},
    {"least", shape::kNumber, "The lowest value that is drawn."},
    {"most", shape::kNumber, "The highest value that is drawn."}};

inline constexpr Key kCloudsKeys[] = {
    {"walk", shape::map_of(kCloudKeys),
     "How the direction of walking varies, in degrees (default 0, with a spread of 10)."},
    {"walk_every", shape::kDuration,
     "The real time after which that direction is drawn again (default 8s)."},
    {"distance", shape::map_of(kCloudKeys),
     "The distance kept in conversation, in metres (default 3, with a spread of 0.3)."},
    {"facing", shape::map_of(kCloudKeys),
     "How the facing in conversation varies, in degrees (default 0, with a spread of 3)."}};

inline constexpr Key kConversationKeys[] = {
    {"do", shape::kText, "The template that both NPCs run (default talk)."},
    kWithKey,
    {"chance", shape::kNumber,
     "The chance of a conversation at each glance that finds someone, from 0 to 1 (default 0.1)."},
    {"traits", kTraitsShape, "Weights, from -4 to 4, by which personality scales that chance."},
    {"lasts", shape::kDuration, "The real time that a conversation takes (default 12s)."},
    {"cooldown", shape::kDuration, "The real time before an NPC talks again (default 90s)."},
    {"closer", shape::kNumber,
     "The metres by which full familiarity lowers the distance (default 1.2)."},
    {"fidelity", shape::kNumber,
     "The share of a memory's strength that one telling keeps, up to 0.99 (default 0.95)."},
    {"news_for", shape::kDuration,
     "The game time for which something that happened is still told (default 1d)."}};

inline constexpr Key kForgettingRateKeys[] = {
    {"entity", shape::kNumber, "The rate for memories of people, by the game hour (default 250)."},
    {"scene", shape::kNumber,
     "The rate for memories of what happened, by the game hour (default 250)."},
    {"path", shape::kNumber,
     "The rate for memories of blocked ways, by the game hour (default 15000)."},
    {"mission", shape::kNumber,
     "The rate for memories of unfinished errands, by the game hour (default 2500)."},
    {"rule", shape::kNumber, "The rate for lessons, by the game hour (default 250)."}};
static_assert(has_names(kForgettingRateKeys, memory::kKindNames));

inline constexpr Key kMemoryKeys[] = {
    {"attention", shape::kDuration,
     "The real time of attention that moves a thing to short-term memory (default 1s)."},
    {"activations", shape::kWhole,
     "How many activations move a thing to long-term memory (default 3)."},
    {"rehearsal", shape::kDuration,
     "The real time of attention that adds one activation (default 5s)."},
    {"instant_slot", shape::kDuration,
     "The real time after which instant memory loses a thing that is not perceived (default 2s)."},
    {"short_slot", shape::kDuration,
     "The real time after which short-term memory loses an idle thing (default 30s)."},
    {"rates", shape::map_of(kForgettingRateKeys),
     "The rate of forgetting for each kind of memory."},
    {"exponent", shape::kNumber, "The exponent of the forgetting curve (default 0.135)."},
    {"step_up", shape::kNumber,
     "The share of a memory's missing strength that a recall restores (default 0.6)."},
    {"threshold", shape::kNumber, "The strength below which a memory is lost (default 0.25)."},
    {"slowing", shape::kNumber, "Each recall divides the rate of forgetting by this (default 10)."},
    {"slowest", shape::kNumber,
     "The most by which all recalls together divide that rate (default 30)."},
    {"cells", shape::kWhole, "The size of long-term memory, from 8 to 16000 cells (default 32)."},
    {"cell_bytes", shape::kWhole, "The bytes of content that one cell holds (default 20)."},
    {"package_cells", shape::kWhole, "How many memories of one kind form a package (default 8)."},
    {"base_packages", shape::kWhole, "How many packages form a base (default 5)."},
    {"shun_above", shape::kNumber,
     "The least fear that makes an NPC avoid the spot (default 0.5)."},
    {"shun_radius", shape::kNumber,
     "Places within this many metres of that spot are avoided (default 5)."},
    {"avoid_below", shape::kNumber,
     "The regard below which a player is avoided, from -1 to 0 (default -0.3)."}};

inline constexpr Shape kFacultyShape = shape::one_of(kMindFacultyNames);
inline constexpr Key kCharacterKeys[] = {
    {"faculties", shape::one_or_more(kFacultyShape),
     "The parts of a mind that this role has (default all)."},
    {"personality", kTraitsShape, "The role's mean traits, from 0 to 1 (default 0.5 each)."},
    {"spread", shape::kNumber,
     "The standard deviation of each NPC's traits about the role's (default 0.1)."},
    {"senses", shape::map_of(kSensesKeys), "This role's changes to the world's senses."},
    {"motives", shape::map_of(kMotivesKeys), "This role's changes to the world's motives."},
    {"forgetfulness", shape::kNumber, "Multiplies the rates of forgetting (default 1)."},
    {"cells", shape::kWhole,
     "The size of long-term memory, from 8 to 16000 cells (default the world's)."},
    {"learns", shape::kTexts, "The lessons that it can learn (default none)."},
    {"knows", shape::kTexts, "The lessons that it starts with (default none)."}};

inline constexpr Shape kCharacterShape = shape::either(shape::kEmpty, kCharacterKeys);
inline constexpr Shape kStimulusShape = shape::either(shape::kEmpty, kStimulusKeys);
inline constexpr Key kMindsKeys[] = {
    {"roles", shape::named(kCharacterShape),
     "The roles that have a mind, each with its own changes; one of the world's files must have "
     "this."},
    {"senses", shape::map_of(kSensesKeys), "How far NPCs see and hear."},
    {"glance", shape::kDuration,
     "The real time between an NPC's looks at other NPCs (default 2s)."},
    {"motives", shape::map_of(kMotivesKeys), "How each need rises, and what satisfies it."},
    {"emotions", shape::map_of(kEmotionsKeys), "Changes to the rule of each emotion."},
    {"contagion", shape::map_of(kContagionKeys), "How fear passes from one NPC to another."},
    {"shows", shape::map_of(kShowsKeys), "What makes an NPC willing to watch a show."},
    {"stimuli", shape::named(kStimulusShape),
     "The kinds of thing that happen and are perceived, by name."},
    {"errands", shape::named(kErrandKeys), "The things for which an NPC leaves its row, by name."},
    {"lessons", shape::named(kLessonKeys), "The reactions that an NPC can learn, by name."},
    {"clouds", shape::either(shape::kFlag, kCloudsKeys),
     "The natural variation in walking and talking; false turns it off."},
    {"conversation", shape::map_of(kConversationKeys),
     "When NPCs stop to talk, and what they pass on."},
    {"memory", shape::map_of(kMemoryKeys), "How NPCs remember and forget."}};

}  // namespace townsfolk::world
