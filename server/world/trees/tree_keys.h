#pragma once

#include "server/world/yaml/keys.h"

// The keys of a tree file, and of the maps inside its nodes. node_forms.h has the nodes' own keys.
namespace townsfolk::world {

inline constexpr std::string_view kPreconditionPhases[] = {"enter", "update", "both"};
inline constexpr Key kPreconditionKeys[] = {
    {"if", shape::kText, "A test that makes the node fail when it is false; give this or 'do'.",
     kRequired, "do"},
    {"do", shape::kText, "An assignment or a call; give this or 'if'."},
    {"phase", shape::one_of(kPreconditionPhases),
     "Whether this runs as the node starts, on every tick, or both (default enter)."},
    {"or", shape::kFlag,
     "Whether this is joined to the preconditions before it by or, instead of and (default "
     "false)."}};

inline constexpr std::string_view kEffectorPhases[] = {"success", "failure", "both"};
inline constexpr Key kEffectorKeys[] = {
    {"do", shape::kText, "An assignment or a call.", kRequired},
    {"phase", shape::one_of(kEffectorPhases),
     "The result after which this runs; an abort counts as failure (default both)."}};

inline constexpr std::string_view kListenerEnds[] = {"return", "stay"};
inline constexpr Key kListenerKeys[] = {
    {"event", shape::kText, "The name of the event.", kRequired},
    {"run", shape::kText, "The tree that the event starts.", kRequired},
    {"then", shape::one_of(kListenerEnds),
     "Whether the interrupted tree resumes afterwards, or is replaced (default return)."},
    {"propagate", shape::kFlag, "Whether outer nodes hear the event too (default true)."}};

inline constexpr Shape kPreconditionShape = shape::either(shape::kText, kPreconditionKeys);
inline constexpr Shape kEffectorShape = shape::either(shape::kText, kEffectorKeys);
// These may stand beside any node, and in a state.
inline constexpr Key kHookKeys[] = {
    {"before", shape::one_or_more(kPreconditionShape),
     "Preconditions: tests that must hold for the node to run, or effects."},
    {"after", shape::one_or_more(kEffectorShape), "Effects that run as the node finishes."},
    {"events", shape::one_or_more(kListenerKeys),
     "Events that start another tree while the node runs."}};

inline constexpr std::string_view kTransitionMoments[] = {"done", "success", "failure", "always"};
inline constexpr Key kTransitionKeys[] = {
    {"to", shape::kText, "The next state.", kRequired},
    {"if", shape::kText,
     "A test, made on every tick, that takes this transition; give this or 'when'."},
    {"when", shape::one_of(kTransitionMoments),
     "The end of the state's work that takes this transition (default done)."},
    {"do", shape::kTexts, "Effects that run as the transition is taken."}};

inline constexpr Shape kTransitionShape = shape::either(shape::kText, kTransitionKeys);
inline constexpr Key kStateOwnKeys[] = {
    {"do", shape::kNode, "The state's work."},
    {"next", shape::one_or_more(kTransitionShape),
     "Transitions or states' names, of which the first true one wins."},
    {"final", shape::kFlag,
     "Whether the machine succeeds when this state's work ends (default false)."}};
inline constexpr auto kStateKeys = join_keys(kStateOwnKeys, kHookKeys);

// An expression, or any node.
inline constexpr Shape kConditionShape = shape::either(shape::kText, shape::kNode);
inline constexpr Key kBranchKeys[] = {
    {"when", kConditionShape, "The branch's guard: an expression or a node (default true)."},
    {"then", shape::kNode, "The node that runs while this is the first guard that passes.",
     kRequired}};

inline constexpr std::string_view kDeclarationMarks[] = {"type"};
inline constexpr Key kDeclarationKeys[] = {
    {"type", shape::kText,
     "The type, such as number, int, bool, text or 'int list' (default the first value's)."},
    {"value", shape::kAny, "The first value (default zero, false or empty)."},
    {"shown", shape::kFlag,
     "Under a world's 'attributes' or 'town': whether clients are sent the value (default "
     "false)."}};
inline constexpr Shape kDeclarationShape =
    shape::map_if_it_has(kDeclarationMarks, kDeclarationKeys, shape::kAny);

inline constexpr Key kTreeBodyKeys[] = {
    {"name", shape::kText,
     "The tree's path from the folder that subtrees are named from, if that is not its own "
     "folder."},
    {"parameters", shape::named(kDeclarationShape),
     "Variables that a row's 'with', a 'run' or an event can set, each with its default."},
    {"variables", shape::named(kDeclarationShape),
     "The tree's own variables, each with its first value; they last until the activity ends."},
    {"attributes", shape::named(kDeclarationShape),
     "The NPC's attributes that the tree needs; the world's declaration wins."},
    {"tree", shape::kNode, "The root node; a list is a sequence.", kRequired}};
inline constexpr auto kTreeFileKeys = join_keys(
    {{"format", shape::kWhole, "The version of the file's format, which is 1.", kRequired}},
    kTreeBodyKeys);
inline constexpr auto kInlineTreeKeys = join_keys(
    {{"format", shape::kWhole, "The version of the tree's format (default 1)."}}, kTreeBodyKeys);

// A template in the world file is a file's name, a map with one of these keys, or a node.
inline constexpr std::string_view kInlineTreeMarks[] = {"tree", "parameters", "variables"};
inline constexpr Shape kFileOrNodeShape = shape::either(shape::kText, shape::kNode);
inline constexpr Shape kTemplateShape =
    shape::map_if_it_has(kInlineTreeMarks, kInlineTreeKeys, kFileOrNodeShape);

}  // namespace townsfolk::world
