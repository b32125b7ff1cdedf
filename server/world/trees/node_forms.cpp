#include "server/world/trees/node_forms.h"

#include <fmt/core.h>

#include <deque>
#include <string>

#include "server/world/trees/tree_keys.h"

namespace townsfolk::world {
namespace {

// An expression, where a constant of another kind is expected.
constexpr Shape kComputedShape = shape::matching("[$(]");
constexpr Shape kDurationOrComputed = shape::either(shape::kDuration, kComputedShape);
constexpr Shape kArgumentsInOrder = shape::list_of(shape::kAny);
constexpr Shape kUnnamedArguments = shape::either(shape::kText, kArgumentsInOrder);
constexpr Shape kTextOrPoint = shape::either(shape::kText, shape::kPoint);
constexpr Shape kStateShape = shape::either(shape::kEmpty, kStateKeys);
constexpr Shape kChildrenShape = shape::list_of(shape::kNode);

// The keys that stand beside a node's own. In a schema, a name has one shape and one description
// for all nodes.
namespace beside {

constexpr Key kThen = {"then", shape::kNode,
                       "The node that runs if, or once, the condition holds."};
constexpr Key kElse = {"else", shape::kNode, "The node that runs if the condition does not hold."};
constexpr Key kResult = {"result", shape::one_of(kNodeResults),
                         "Replaces the result of the word or the call."};
constexpr Key kOutermost = {
    "outermost", shape::kFlag,
    "Whether 'end' finishes the whole tree, and not only this subtree (default false)."};
constexpr Key kWith = {"with", shape::named(shape::kAny),
                       "Values for the subtree's parameters, by name."};
constexpr Key kStopIf = {
    "stop_if", kConditionShape,
    "A condition that is tested before each child starts, and makes the node fail."};
constexpr Key kShuffle = {"shuffle", shape::kFlag,
                          "Whether the children run in a random order (default false)."};
constexpr Key kDraw = {"draw", shape::kText,
                       "An expression from 0 up to 1 that replaces the node's random numbers."};
constexpr Key kRestart = {"restart", shape::kFlag,
                          "Whether 'parallel' reruns its finished children, or 'priority' restarts "
                          "its branch on every tick (default false)."};
constexpr Key kFailOn = {"fail_on", shape::one_of(kOneOrAll),
                         "How many children must fail for 'parallel' to fail (default one)."};
constexpr Key kSucceedOn = {
    "succeed_on", shape::one_of(kOneOrAll),
    "How many children must succeed for 'parallel' to succeed (default all)."};
constexpr Key kAbort = {"abort", shape::kFlag,
                        "Whether 'parallel' aborts its unfinished children as it ends, or leaves "
                        "them suspended (default true)."};
constexpr Key kStart = {"start", shape::kText,
                        "The state in which the machine starts (default the first)."};
constexpr Key kEveryTick = {"every_tick", shape::kFlag,
                            "Whether the rule applies on each tick that the child runs, and not "
                            "only as it finishes (default true for 'keep' alone)."};
constexpr Key kMessage = {"message", shape::kText, "The text that 'logged' writes in the trace.",
                          kRequired};
constexpr Key kLoopCount = {"count", shape::kText,
                            "How many times; 0 fails, and -1 is no limit (the default of 'loop')."};
constexpr Key kCount = {kLoopCount.name, kLoopCount.shape, kLoopCount.doc, kRequired};
constexpr Key kUntil = {"until", shape::one_of(kLoopEnds),
                        "The child's result that ends the loop (default none)."};
constexpr Key kRefillIf = {"refill_if", kConditionShape,
                           "A condition that gives 'limit' its full count again."};
constexpr Key kFor = {"for", kDurationOrComputed,
                      "The real time for which 'keep' runs its child; give this or 'ticks'.",
                      kRequired, "ticks"};
constexpr Key kTicks = {"ticks", shape::kText,
                        "The ticks for which 'keep' runs its child; give this or 'for'."};

}  // namespace beside

NodeForm node_form(const Key& key, behaviour::NodeKind kind,
                   std::initializer_list<Key> options = {},
                   std::optional<behaviour::Status> result = std::nullopt) {
  NodeForm form{key, kind, options, result};
  form.keys.push_back(key);
  form.keys.insert(form.keys.end(), std::begin(kHookKeys), std::end(kHookKeys));
  return form;
}

std::vector<NodeForm> built_in_forms() {
  using Kind = behaviour::NodeKind;
  using behaviour::Status;
  using namespace beside;
  using shape::kNode;
  return {
      node_form({"succeed", shape::kAny, "Succeeds at once."}, Kind::kSucceed),
      node_form({"fail", shape::kAny, "Fails at once."}, Kind::kFail),
      node_form({"if", kConditionShape,
                 "Tests an expression or a node, and chooses 'then' or 'else' if they are given."},
                Kind::kIfElse, {kThen, kElse}),
      node_form({"set", shape::kText, "Assigns, as in $a = $b + 1, and succeeds."},
                Kind::kStatement),
      node_form({"call", shape::kText, "Calls a word or a game's method, as in Method(1, $a)."},
                Kind::kAction, {kResult}),
      node_form(
          {"wait_until", kConditionShape, "Runs until the condition holds, and then runs 'then'."},
          Kind::kWaitUntil, {kThen}),
      node_form({"end", shape::kText, "Finishes this subtree with success or failure."}, Kind::kEnd,
                {kOutermost}),
      node_form({"run", shape::kText,
                 "Runs a template, or the tree file of that name, and gives its result."},
                Kind::kSubtree, {kWith}),
      node_form({"sequence", kChildrenShape, "Runs its children in turn while they succeed."},
                Kind::kSequence, {kStopIf, kShuffle, kDraw}),
      node_form({"selector", kChildrenShape, "Runs its children in turn while they fail."},
                Kind::kSelector, {kStopIf, kShuffle, kDraw}),
      node_form({"choose", shape::list_of(shape::kWeightedNode),
                 "Runs one child at random, and gives its result."},
                Kind::kChoose, {kDraw}),
      node_form({"priority", shape::list_of(kBranchKeys),
                 "Runs the first branch whose guard passes, and tests the guards on every tick."},
                Kind::kPriority, {kRestart}),
      node_form({"parallel", kChildrenShape, "Runs all its children at once."}, Kind::kParallel,
                {kFailOn, kSucceedOn, kRestart, kAbort}),
      node_form({"states", shape::named(kStateShape), "A state machine, with its states by name."},
                Kind::kStates, {kStart}),
      node_form({"not", kNode, "Swaps its child's success and failure."}, Kind::kNot),
      node_form({"always_succeed", kNode, "Runs its child, and succeeds whatever the result."},
                Kind::kAlways, {kEveryTick}, Status::kSuccess),
      node_form({"always_fail", kNode, "Runs its child, and fails whatever the result."},
                Kind::kAlways, {kEveryTick}, Status::kFailure),
      node_form({"always_run", kNode, "Runs its child, and keeps running whatever the result."},
                Kind::kAlways, {kEveryTick}, Status::kRunning),
      node_form({"logged", kNode, "Writes 'message' in the trace as its child finishes."},
                Kind::kLog, {kMessage, kEveryTick}),
      node_form(
          {"loop", kNode, "Starts its child again on the next tick, for ever or 'count' times."},
          Kind::kLoop, {kLoopCount, kUntil, kEveryTick}),
      node_form({"repeat", kNode,
                 "Runs its child 'count' times within one tick, and stops at a failure."},
                Kind::kRepeat, {kCount, kEveryTick}),
      node_form({"limit", kNode, "Lets its child start 'count' times, and then fails."},
                Kind::kLimit, {kCount, kRefillIf}),
      node_form({"fail_until", kNode,
                 "Runs its child and fails, but succeeds once in every 'count' times."},
                Kind::kFailUntil, {kCount, kEveryTick}),
      node_form({"succeed_until", kNode,
                 "Runs its child and succeeds, but fails once in every 'count' times."},
                Kind::kSucceedUntil, {kCount, kEveryTick}),
      node_form({"keep", kNode, "Runs its child again and again for a time, and then succeeds."},
                Kind::kKeep, {kFor, kTicks, kEveryTick}),
  };
}

const Shape& shape_of_parameter(const behaviour::Parameter& parameter) {
  using Kind = behaviour::Parameter::Kind;
  if (parameter.kind == Kind::kList || parameter.kind == Kind::kAny) return shape::kAny;
  return parameter.kind == Kind::kDuration ? kDurationOrComputed : shape::kText;
}

struct ParameterTables {
  ParameterTables() {
    for (const behaviour::WordInfo& word : behaviour::vocabulary()) {
      std::vector<Key>& keys = by_word.emplace_back();
      for (const behaviour::Parameter& parameter : word.parameters) {
        const bool states_default =
            parameter.fallback && parameter.kind != behaviour::Parameter::Kind::kText;
        docs.push_back(states_default
                           ? fmt::format("{} (default {:g}).", parameter.doc, *parameter.fallback)
                           : fmt::format("{}.", parameter.doc));
        keys.push_back(
            {parameter.name, shape_of_parameter(parameter), docs.back(), !parameter.fallback});
      }
      if (word.word == behaviour::Word::kGo) keys.front().shape = kTextOrPoint;
      if (word.word == behaviour::Word::kGo || word.word == behaviour::Word::kFace) {
        keys.front().unless = "who";
        keys.push_back({"who", shape::kText, "A person, in place of the first argument."});
      }
    }
  }

  // The keys point to these texts.
  std::deque<std::string> docs;
  std::vector<std::vector<Key>> by_word;
};

}  // namespace

Keys parameter_keys(const behaviour::WordInfo& word) {
  static const ParameterTables tables;
  return tables.by_word.at(static_cast<std::size_t>(word.word));
}

std::span<const NodeForm> node_forms() {
  static const std::vector<NodeForm> forms = [] {
    std::vector<NodeForm> all = built_in_forms();
    for (const behaviour::WordInfo& word : behaviour::vocabulary()) {
      if (word.word == behaviour::Word::kRun) continue;
      const Key key{word.name, shape::either(kUnnamedArguments, parameter_keys(word)), word.doc};
      all.push_back(node_form(key, behaviour::NodeKind::kAction, {beside::kResult}));
    }
    return all;
  }();
  return forms;
}

}  // namespace townsfolk::world
