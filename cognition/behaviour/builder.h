#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "cognition/behaviour/code.h"
#include "cognition/behaviour/compiler.h"

namespace townsfolk::behaviour {

// A place in a file, and the variables that can be named there.
struct Scope {
  std::string_view file;
  Where at;
  const std::map<std::string, VariableLayout, std::less<>>* variables = nullptr;
};

// What the trees of one program share while they are compiled: texts, attributes and findings.
// It also resolves and checks expressions.
class Builder {
 public:
  explicit Builder(Sources sources);

  const Sources& sources() const { return sources_; }
  Code& code() { return *code_; }
  std::span<const Finding> findings() const { return findings_; }
  Program finish();

  Symbol intern(std::string_view text);
  void add_animation(std::string_view name) { played_.insert(intern(name)); }
  void report(const Scope& scope, Finding finding);
  void mistake(const Scope& scope, std::string message);
  template <typename Map>
  void unknown(const Scope& scope, std::string what, std::string name, const Map& known,
               Finding::Kind kind = Finding::Kind::kUnknownName) {
    Finding finding{.kind = kind, .message = std::move(what), .name = std::move(name)};
    for (const auto& entry : known) finding.known.push_back(entry.first);
    report(scope, std::move(finding));
  }
  bool is_sleep(const Definition& tree) const {
    return sources_.sleep && &tree == &sources_.trees[*sources_.sleep];
  }
  void use_as_spare(TreeId tree) { spare_trees_.insert(tree); }

  // Appends the variable's first value to `bytes`.
  VariableLayout declare(const Variable& variable, std::string_view file,
                         std::vector<std::byte>& bytes);
  void initialise(const Scope& scope, std::string_view name, const VariableLayout& slot,
                  const Operand& literal, std::vector<std::byte>& bytes);

  // builder_expressions.cpp
  Expression value(const Operand& operand, const Scope& scope);
  // Also allows a word that takes time, and a call that gives no value.
  Expression action(const Operand& operand, const Scope& scope);
  // An absent operand gives an absent expression.
  Expression value_of_type(const Operand& operand, Type type, std::string_view what,
                           const Scope& scope);
  Command command(const Statement& statement, Scope scope);
  void check_type(const Expression& given, Type wanted, std::string_view what, const Scope& scope);

 private:
  void declare_attribute(const Variable& attribute, std::string_view file);
  void declare_town_values();
  void list_animations();

  Expression items(const Operand& operand, const Scope& scope);
  Expression variable(const Operand& operand, const Scope& scope);
  Expression owner(const std::string& name, const Scope& scope);
  Expression method(const Operand& call, const Scope& scope);
  Expression word(const WordInfo& info, const Operand& call, const Scope& scope);
  Expression word_argument(const WordInfo& info, const Parameter& parameter, const Operand& given,
                           const Scope& scope);
  Expression facing(const Operand& given, const Scope& scope);
  Expression town_value(const Operand& operand, const Scope& scope);
  void note_write(const Expression& target) { writes_shared_ |= !target.owner.empty(); }

  // builder_operations.cpp
  Expression operation(const Operand& operand, const Scope& scope);
  Expression calendar_name(const std::string& name, const Scope& scope);
  Expression date(const WordInfo& info);
  void check_operands(const Expression& left, Operator op, const Expression& right,
                      const Scope& scope);
  void check_date_text(const Expression& date, const Expression& text, const Scope& scope);

  Sources sources_;
  std::shared_ptr<Code> code_ = std::make_shared<Code>();
  std::vector<Finding> findings_;
  // Findings that were reported. A subtree is compiled for each use, but reported only once.
  std::set<std::tuple<std::string, int, int, int, std::string, std::string>> reported_;
  std::set<TreeId> spare_trees_;
  std::set<Symbol> played_;
  // Text that a variable may come to hold, and so might reach `play`.
  std::set<Symbol> held_;
  bool plays_variable_ = false;
  // The tree that is being compiled writes another owner's value.
  bool writes_shared_ = false;
  // The statement that is being compiled assigns to a whole number, so whole numbers divide towards
  // zero.
  bool divides_whole_ = false;
};

Tree compile_tree(Builder& builder, TreeId id);
Condition compile_condition(Builder& builder, const Operand& operand, ConditionUse use,
                            const Scope& scope);

}  // namespace townsfolk::behaviour
