#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cognition/behaviour/definition.h"
#include "cognition/behaviour/storage.h"
#include "cognition/behaviour/vocabulary.h"

// Compiled trees. A strand is a list of steps, of which one runs at a time. Its whole state is the
// number of that step, and a few bytes for the step's use. Sequences, selectors and similar nodes
// become the jumps between steps. A node that must act on every tick, or run several children at
// once, is a step with strands of its own.
namespace townsfolk::behaviour {

using StepId = std::uint16_t;
using StrandId = std::uint16_t;

// The most children of a shuffled or weighted choice.
inline constexpr std::size_t kChildrenMax = 255;

// A jump to an exit ends the strand.
inline constexpr StepId kFailureExit = 0;
inline constexpr StepId kSuccessExit = 1;
// A tree that an `end` node has finished stays at this step after failure, or the next after
// success.
inline constexpr StepId kFirstEndedStep = 2;

// Trees that cannot be laid out in advance (one named by a variable, started by an event, or
// calling itself) borrow one of these spare frames, which follow the main one.
inline constexpr std::size_t kSpareFrames = 8;

struct SpareFrames {
  std::array<std::uint16_t, kSpareFrames> tree_plus_one;  // 0 where the frame is free.
  std::array<std::uint8_t, kSpareFrames> handlers;        // Started by events; the last one runs.
  std::uint8_t handler_count;
  bool main_replaced;
};

enum Space : std::uint8_t { kFrameSpace, kAttributeSpace, kConstantSpace };

struct Expression {
  enum class Kind : std::uint8_t {
    kAbsent,
    kConstant,
    kVariable,
    kItems,
    kWord,
    kMethod,
    kOperation,
    kDate,          // `constant` is a DatePart.
    kCalendarName,  // `constant` is the name. It is true while that lasts.
  };

  Kind kind = Kind::kAbsent;
  Type type;
  Value constant;  // For kItems, only the kind. For kMethod, its name.
  Symbol field = kNoText;
  Space space = kFrameSpace;
  VariableLayout slot;
  Word word = Word::kRest;
  std::vector<Expression> items;  // Items, arguments, or a variable's index.
  std::vector<Expression> owner;  // At most one.
  Operator op = Operator::kNone;

  bool absent() const { return kind == Kind::kAbsent; }
};

struct Command {
  Expression target;
  Expression left;
  Operator op = Operator::kNone;
  Expression right;
  bool is_test = false;
  // The command adds something to its target's own value.
  bool is_increment = false;
};

// An expression outside any tree, such as the `when` of a row.
struct Condition {
  // A largest piece of the expression that is the same for every NPC, and is not constant.
  struct TownPart {
    Expression expression;
    bool reads_clock = false;
  };

  std::string text;
  Expression expression;
  std::uint64_t text_hash = 0;
  // The file and the line of its first use.
  std::string written_at;
  // Whether it may differ from one NPC to another.
  bool reads_npc = false;
  // The last two are filled only for ConditionUse::kWatched. They are all that can change it.
  std::vector<TownPart> town_parts;
  std::vector<VariableLayout> attributes;
};

using Layouts = std::map<std::string, VariableLayout, std::less<>>;

struct Hooks {
  struct Before {
    Command command;
    bool joins_with_or;
  };
  struct Event {
    Symbol name;
    TreeId tree;
    bool transfers;
    bool stops_propagation;
  };

  std::vector<Before> on_enter;
  std::vector<Before> on_update;
  std::array<std::vector<Command>, 2> on_exit;  // After failure, and after success.
  std::vector<Event> events;
};

struct Edge {
  Transition::When when;
  Command test;
  std::uint16_t target;
  std::vector<Command> effects;
};

enum class Op : std::uint8_t {
  // Quick steps: common work on scalars of one type, with no hooks. They need no Detail.
  kCompareWhole,
  kCompareReal,
  kCopy,
  kAddWhole,
  kCalculateReal,
  kPlayConstant,
  kYield,  // Sleeps until the next tick, which makes a backward jump safe.

  kCommand,
  kCall,
  kGo,
  kWait,
  kRest,
  kClaimSlot,
  kReceive,
  kWaitUntil,
  kEnd,
  kInlineTree,
  kSpareTree,
  kNested,
  kTest,  // Succeeds where its strand does so at once.
  kShuffled,
  kChoose,
  kPriority,
  kParallel,
  kStates,
  kState,
  kAlways,
  kLog,
  kLoop,
  kRepeat,
  kLimit,
  kCountUntil,
  kKeep,
};

struct Address {
  std::uint16_t offset = 0;
  Space space = kFrameSpace;
};

// The part of a step that the tick always reads.
struct alignas(32) Step {
  Op op = Op::kCommand;
  Operator arithmetic = Operator::kNone;
  std::uint8_t accepts = 0;      // Bits 0, 1 and 2: less, equal and greater.
  std::uint8_t unused_bits = 0;  // How many of the target's 64 bits its type does not use.
  std::array<StepId, 2> next{};  // After failure, and after success.
  Address target;
  Address left;
  Address right;
  Symbol text = kNoText;
};

// The part of a step that quick steps do not need.
struct Detail {
  std::uint32_t node = 0;
  std::uint32_t scratch = 0;  // Offset of the bytes that the step uses while it runs.
  std::uint32_t memory = 0;   // Offset of the bytes that the step keeps between runs.
  bool has_hooks = false;
  NodeOptions options;
  StepId keeps_going_on = kSuccessExit;  // For kShuffled.
  std::vector<StrandId> children;
  std::vector<StrandId> custom;  // At most one.
  Expression operand;
  std::vector<Expression> arguments;  // The arguments, or the weights of a choice.
  std::vector<Command> commands;
  std::vector<Edge> edges;
  std::map<Symbol, TreeId> links;
  std::uint16_t first_state = 0;
  Hooks hooks;
};

struct Strand {
  StepId entry = kSuccessExit;
  std::uint16_t position = 0;  // Where the frame holds its running step, or 0.
};

struct Tree {
  std::vector<Step> steps;
  std::vector<Detail> details;  // One for each step.
  std::vector<Strand> strands;
  std::vector<std::vector<StrandId>> inner_strands;  // For each strand, those of its steps.
  StrandId root = 0;
  std::vector<std::byte> constants;
  std::vector<std::byte> initial_frame;
  std::map<Symbol, VariableLayout> parameters;
  std::vector<VariableLayout>
      variables;  // All in the frame: parameters and those of inlined trees too.
  bool uses_spare_frames = false;
  // It may write a town value, or an attribute of another owner.
  bool writes_shared = false;
};

struct Code {
  std::vector<Tree> trees;
  std::size_t spare_frame_bytes = 0;
  Layouts attributes;
  std::vector<std::byte> initial_attributes;
  // All that `$town.` can name: a copy of the attributes, and after them the declared town values.
  Layouts town_values;
  std::vector<std::byte> initial_town_values;
  std::vector<Condition> conditions;
  // The template `sleep`.
  std::optional<TreeId> sleep;
  std::vector<std::string> texts;
  std::map<std::string, Symbol, std::less<>> symbols;
  std::array<Symbol, kArgumentsMax> positional_names{};
  std::vector<std::string> animations;
  std::vector<std::uint16_t> animation_of;
  std::vector<NodeInfo> nodes;
  ValueArena constants;
  // The modules' words that any tree uses.
  std::set<Word> module_words;

  // False for the town's copy of an attribute.
  bool is_declared_town_value(const VariableLayout& slot) const {
    return slot.offset >= initial_attributes.size();
  }
};

}  // namespace townsfolk::behaviour
