#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cognition/behaviour/definition.h"
#include "cognition/behaviour/host.h"
#include "cognition/behaviour/program.h"

namespace townsfolk::behaviour {

// The most nodes of a tree, with every subtree counted in full.
inline constexpr std::size_t kTreeNodesMax = 4000;
inline constexpr std::size_t kTreeDepthMax = 200;
inline constexpr std::size_t kProgramNodesMax = 200'000;
// The most bytes of one tree's variables, and of an NPC's attributes.
inline constexpr std::size_t kStateBytesMax = 65'000;
inline constexpr std::size_t kTextsMax = 65'000;

// What one of the game's methods means here.
struct Binding {
  enum class Kind : std::uint8_t {
    kCue,         // Goes to Host::call, and gives no value.
    kWord,        // `meaning` names a word, which takes the method's own arguments.
    kExpression,  // In `meaning`, $1, $2 and so on are the method's arguments.
  };

  Kind kind = Kind::kCue;
  Operand meaning;
};

using Bindings = std::map<std::string, Binding, std::less<>>;

struct Sources {
  std::vector<Definition> trees;  // A TreeId is an index here.
  Bindings methods;
  // The world's own declarations come before any tree's.
  std::string file;
  std::vector<Variable> attributes;
  std::vector<Variable> town_values;
  // The world's weekdays, seasons, weathers and occasions. An occasion counts as DatePart::kDay.
  std::map<std::string, DatePart, std::less<>> calendar_names;
  std::optional<TreeId> sleep;
};

enum class ConditionUse : std::uint8_t {
  // It is tested at a moment that the host chooses, and may use every question.
  kAtOneMoment,
  // It is tested again when something that it reads changes, so it may read only attributes, town
  // values and the calendar.
  kWatched,
};

struct Finding {
  enum class Kind : std::uint8_t {
    kMistake,
    // `name` is not among `known`.
    kUnknownName,
    kUnknownVariable,
    // `name` stands alone in an expression, and is neither a word nor among the `known` names of
    // the calendar.
    kUnknownCalendarName,
    // Nothing binds `name`, so its calls go to Host::call.
    kUnboundMethod,
    // Not a mistake, unless the world has no place or tag of that `name`.
    kPlace,
    // Not a mistake if `name` names a person. Otherwise it is as kUnknownName.
    kWayToFace,
    // A `name` that is given to the module's word in `message`. Only that module can check it.
    // `known` has the texts of the further arguments, with an empty one for each that is computed.
    kModuleName,
  };

  Kind kind = Kind::kMistake;
  std::string file;
  Where at;
  std::string message;  // For an unknown name, what it should name: "state".
  std::string name;
  std::vector<std::string> known;
};

class Builder;

// Turns definitions into a Program, which must not be run after a mistake or an unknown name.
class Compiler {
 public:
  explicit Compiler(Sources sources);
  ~Compiler();

  const Sources& sources() const;
  // Each argument is a literal, and its `field` names a parameter.
  Invocation invoke(TreeId tree, std::span<const Operand> arguments, std::string_view file,
                    Where at);
  ConditionId add_condition(const Operand& operand, ConditionUse use, std::string_view file,
                            Where at);
  // Gives the bytes that the attribute has when it holds that literal. The attribute must exist.
  std::vector<std::byte> attribute_bytes(const std::string& name, const Operand& literal,
                                         std::string_view file, Where at);
  // What has been compiled so far.
  const Code& code() const;
  // Adds a text that the host may give to trees.
  Symbol intern(std::string_view text);
  // Adds an animation that the host may play.
  void add_animation(std::string_view name);
  std::span<const Finding> findings() const;
  // Gives the program. Call nothing else afterwards.
  Program finish();

 private:
  std::unique_ptr<Builder> builder_;
};

// The call with its method replaced by what that is bound to. Absent if the binding uses an
// argument that the call lacks.
Operand apply_bindings(const Operand& call, const Bindings& methods);

}  // namespace townsfolk::behaviour
