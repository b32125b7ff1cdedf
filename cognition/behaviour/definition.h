#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cognition/behaviour/program.h"
#include "cognition/behaviour/value.h"

// A tree as it was written in YAML or behaviac XML, before names are resolved.
namespace townsfolk::behaviour {

struct Where {
  int line = 1;
  int column = 1;
  // Not 0 in a file that a world includes: see world::Position.
  int source = 0;
};

struct Type {
  enum class Base : std::uint8_t {
    kAny,
    kBool,
    kInt8,
    kUint8,
    kInt16,
    kUint16,
    kInt32,
    kUint32,
    kInt64,
    kFloat,
    kDouble,
    kText,  // Also a character, or a member of an enumeration.
    kObject,
    kStruct,
  };

  Base base = Base::kAny;
  bool list = false;

  bool is_integer() const { return !list && base >= Base::kInt8 && base <= Base::kInt64; }
  bool is_real() const { return !list && (base == Base::kFloat || base == Base::kDouble); }
  bool is_number() const { return is_integer() || is_real(); }
  bool is_scalar() const { return !list && base != Base::kAny && base != Base::kStruct; }
  bool operator==(const Type&) const = default;
};

// The owner of attributes that all NPCs share.
inline constexpr std::string_view kTownOwner = "town";

struct Operand {
  enum class Kind : std::uint8_t {
    kAbsent,
    kUnreadable,  // The reader could not read it, and has reported that.
    kBool,
    kInteger,
    kReal,
    kText,
    kNull,
    kList,
    kStruct,
    kVariable,  // With an item, the element at that index.
    kCall,
    kOperation,  // `op` on one item or two.
  };

  Kind kind = Kind::kAbsent;
  std::int64_t integer = 0;
  double real = 0;
  std::string text;   // The text, or the name of the variable or method.
  std::string owner;  // Empty for the NPC itself; else a variable that holds it, or its name.
  std::string field;  // Its name in a struct, or among a subtree's arguments.
  std::vector<Operand> items;
  Operator op = Operator::kNone;
  // A call that was written with no parentheses. It may be a name of the calendar instead.
  bool is_bare = false;

  static Operand of_bool(bool truth) { return {.kind = Kind::kBool, .integer = truth ? 1 : 0}; }
  static Operand of_integer(std::int64_t number) {
    return {.kind = Kind::kInteger, .integer = number};
  }
  static Operand of_real(double number) { return {.kind = Kind::kReal, .real = number}; }
  static Operand of_text(std::string text) {
    return {.kind = Kind::kText, .text = std::move(text)};
  }
  static Operand of_call(std::string method, std::vector<Operand> arguments = {}) {
    return {.kind = Kind::kCall, .text = std::move(method), .items = std::move(arguments)};
  }
  bool absent() const { return kind == Kind::kAbsent; }
  bool is_number() const { return kind == Kind::kInteger || kind == Kind::kReal; }
  double number() const { return kind == Kind::kReal ? real : static_cast<double>(integer); }
};

// `target = left op right`. A test has no target, and a bare call has only `left`.
struct Statement {
  Operand target;
  Operand left;
  Operator op = Operator::kNone;
  Operand right;
  bool is_test = false;
  Where at;
};

struct Precondition {
  Statement statement;
  bool on_enter = true;
  bool on_update = false;
  bool joins_with_or = false;
};

struct Effector {
  Statement statement;
  bool on_success = true;
  bool on_failure = true;
};

struct Listener {
  std::string event;
  std::string tree;
  bool transfers = false;  // Otherwise the interrupted tree resumes afterwards.
  bool stops_propagation = false;
  Where at;
};

struct Transition {
  enum class When : std::uint8_t { kAlways, kTest, kSuccess, kFailure, kDone };

  When when = When::kAlways;
  Statement test;
  std::string target;
  std::vector<Statement> effects;
  Where at;
};

// The comments say what `operand` and the children are, where that is not plain.
enum class NodeKind : std::uint8_t {
  kSucceed,
  kFail,
  kStatement,
  kAction,     // A call.
  kWaitUntil,  // `custom` is the condition; the child is optional.
  kEnd,        // The status.
  kSubtree,    // The tree's name.
  kSequence,   // Where shuffled, an optional source of numbers in [0, 1).
  kSelector,   // As for kSequence.
  kIfElse,     // Condition, then, else.
  kChoose,     // An optional source of numbers in [0, 1).
  kPriority,   // Guard, body, guard, body...
  kParallel,
  kStates,
  kState,  // The child is optional.
  kNot,
  kAlways,
  kLog,   // The message.
  kLoop,  // The count, here and in the next four. Absent or negative is unlimited.
  kRepeat,
  kLimit,
  kFailUntil,
  kSucceedUntil,
  kKeep,  // Milliseconds or ticks.
};

struct NodeOptions {
  std::optional<Status> result;  // Forced by an action or kAlways; what ends a kLoop.
  bool every_tick = false;       // A decorator's rule applies while its child runs, too.
  bool shuffled = false;
  bool in_ticks = false;
  bool outermost = false;
  bool is_final = false;
  bool restarts = false;  // A parallel's finished children; a priority's body, on every tick.
  bool fails_on_all = false;
  bool succeeds_on_one = false;
  bool aborts_siblings = true;
};

struct Node {
  NodeKind kind = NodeKind::kSucceed;
  int id = 0;
  Where at;
  NodeOptions options;
  std::string name;  // A state's own; for kStates, that of the first state.
  Operand operand;
  Operand weight;  // Under kChoose. Absent is 1.
  Statement statement;
  std::vector<Operand> arguments;  // A subtree's.
  std::vector<Node> children;
  std::vector<Node> custom;  // At most one.
  std::vector<Precondition> preconditions;
  std::vector<Effector> effectors;
  std::vector<Listener> listeners;
  std::vector<Transition> transitions;

  bool has_no_count() const {
    return operand.absent() || (operand.is_number() && operand.number() < 0);
  }
  bool has_hooks() const {
    return !preconditions.empty() || !effectors.empty() || !listeners.empty();
  }
};

struct Variable {
  std::string name;
  Type type;
  Operand initial;  // Absent for zero, or empty.
  Where at;
  bool is_duration = false;  // A file that sets it must give a unit.
  bool is_shown = false;     // Clients see this attribute or town value.
};

struct Definition {
  std::string name;
  std::string file;
  // An event's arguments go to those named arg0, arg1 and so on.
  std::vector<Variable> parameters;
  std::vector<Variable> variables;
  std::vector<Variable> attributes;  // The attributes that the tree needs.
  Node root;
  bool unread = false;  // Its file is missing or broken, so its parameters are not known.
  // The subtrees that this tree may run, by the names that it uses for them.
  std::map<std::string, TreeId, std::less<>> links;
};

inline constexpr int kArgumentsMax = 16;
std::string positional_name(std::size_t index);

std::string type_name(Type type);
std::optional<Type> find_type(std::string_view name);
std::vector<std::string_view> type_names();
// The widest type that holds a literal.
Type type_of(const Operand& literal);

// Gives the text in the syntax of YAML trees.
std::string to_text(const Operand& operand);
std::string to_text(const Statement& statement);
std::string_view to_text(Operator op);
// An operator with a higher number binds more tightly.
int precedence(Operator op);
std::string_view to_text(Status status);
// The node's key in the YAML form.
std::string_view keyword(const Node& node);
// Describes the node in one line, without its children.
std::string label(const Node& node);

}  // namespace townsfolk::behaviour
