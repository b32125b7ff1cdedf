#include "tests/trees/test_agent.h"

#include <cmath>
#include <stdexcept>

#include "server/world/trees/behaviac_operands.h"
#include "server/world/trees/tree_loader.h"

namespace townsfolk::test {
namespace {

using behaviour::Operand;
using behaviour::Status;
using behaviour::Type;
using behaviour::Value;

constexpr const char* kReferencedTree = "node_test/reference_sub_0";
constexpr std::array<const char*, 2> kColours = {"EnumTest_One", "EnumTest_OneAfterOne"};

// The recording's notes give the types that its JSON cannot.
Type::Base recorded_type(const std::string& name, const nlohmann::json& initial) {
  if (name == "event_test_var_agent") return Type::Base::kObject;
  if (name == "testColor" || initial.is_string()) return Type::Base::kText;
  if (name == "testVar_2" || name == "testVar_3" || name == "event_test_var_float") {
    return Type::Base::kFloat;
  }
  return initial.is_boolean() ? Type::Base::kBool : Type::Base::kInt32;
}

// Arguments are recorded as text, in the export's notation: `15`, `true`, `{x=2;y=2;}`, `2:a|b`.
Operand recorded_literal(const nlohmann::json& value) {
  const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  const auto parsed = world::parse_behaviac_variable("", "", text.c_str());
  return parsed.ok() && !parsed->initial.absent() ? parsed->initial : Operand::of_text(text);
}

void intern_texts(const Operand& literal, behaviour::Compiler& compiler) {
  compiler.intern(literal.text);
  compiler.intern(literal.field);
  for (const Operand& item : literal.items) intern_texts(item, compiler);
}

}  // namespace

TestAgent::TestAgent(const Setup& setup) {
  const nlohmann::json& variables = setup.variables;
  world::Diagnostics found;
  world::TreeLoader loader(found);
  const auto file_of = [&](const std::string& name) {
    return setup.root / (name + setup.extension);
  };
  std::vector<std::string> names = setup.trees;
  if (exists(file_of(kReferencedTree))) names.emplace_back(kReferencedTree);
  for (const std::string& name : names) {
    if (!trees_.contains(name)) trees_[name] = loader.add_template_file(name, file_of(name));
  }
  for (const auto& [name, initial] : variables.items()) {
    loader.sources().attributes.push_back({name, {recorded_type(name, initial)}});
  }
  loader.sources().methods["switchRef"] = {behaviour::Binding::Kind::kWord,
                                           behaviour::Operand::of_call("run")};
  behaviour::Compiler compiler(loader.link());
  for (const char* known :
       {"HC", "NODE", "null", "x", "y", kReferencedTree, kColours[0], kColours[1]}) {
    compiler.intern(known);
  }
  for (const nlohmann::json& value : setup.values) {
    if (value.is_string()) compiler.intern(value.get<std::string>());
    intern_texts(recorded_literal(value), compiler);
  }
  report_findings(compiler.findings(), world::Setting::kAlone, found);
  if (!found.ok()) throw std::runtime_error(found.text());
  program_ = compiler.finish();
  runner_.emplace(program_, *this, 1);
  own_.assign(program_.initial_attributes().begin(), program_.initial_attributes().end());
  for (const auto& [name, initial] : variables.items()) set(name, initial);
  child_ = own_;
  define_setters();
  define_getters();
  define_counters();
  define_objects();
  switch_tree(setup.trees.front());
}

void TestAgent::switch_tree(const std::string& tree) {
  if (!state_.empty()) runner_->abort(instance());
  tree_ = trees_.at(tree);
  state_.resize(program_.state_bytes(tree_));
  program_.start({tree_}, state_.data());
}

void TestAgent::advance(std::int64_t frames, std::int64_t ms) {
  runner_->set_time(frame_ += frames, ms_ += ms);
}

void TestAgent::tick() {
  const behaviour::TickResult outcome = runner_->tick(instance());
  status_ = std::array{"SUCCESS", "FAILURE", "RUNNING"}[static_cast<std::size_t>(outcome.status)];
  if (outcome.fault != behaviour::Fault::kNone) status_ = std::string(describe(outcome.fault));
}

void TestAgent::fire(const std::string& event, const nlohmann::json& arguments) {
  std::vector<Value> values;
  for (const nlohmann::json& argument : arguments) {
    values.push_back(from_literal(recorded_literal(argument)));
  }
  const std::optional<behaviour::Symbol> name = program_.find_text(event);
  if (name && runner_->hear(instance(), *name, values)) runner_->tick(instance());
}

Value TestAgent::from_literal(const Operand& literal) {
  using enum Operand::Kind;
  if (literal.kind == kBool) return Value::of_bool(literal.integer != 0);
  if (literal.kind == kInteger) return Value::of_integer(literal.integer);
  if (literal.kind == kReal) return Value::of_real(literal.real);
  if (literal.kind == kNull) return Value::of_object(0);
  if (literal.text == "<self>") return Value::of_object(kSelf);
  if (literal.text == "<another agent>") return Value::of_object(kChild);
  if (literal.kind == kText) return text(literal.text);
  std::vector<Value> items;
  for (const Operand& item : literal.items) {
    items.push_back(from_literal(item));
    if (literal.kind == kStruct) items.back().field = text(item.field).text();
  }
  return arena_.keep(
      Value::of_items(literal.kind == kStruct ? Value::Kind::kStruct : Value::Kind::kList, items));
}

void TestAgent::set(const std::string& name, const nlohmann::json& value) {
  if (name == "testColor") {
    write(name, text(kColours.at(value.get<std::size_t>())));
  } else if (name == "event_test_var_agent") {
    write(name, Value::of_object(value.get<bool>() ? kSelf : 0));
  } else {
    write(name, value.is_string() ? text(value.get<std::string>())
                                  : from_literal(recorded_literal(value)));
  }
}

nlohmann::json TestAgent::get(const std::string& name) {
  const Value value = read(name);
  if (name == "testColor") return value.text() == text(kColours[1]).text() ? 1 : 0;
  if (value.kind == Value::Kind::kText) return program_.texts()[value.text()];
  if (value.kind == Value::Kind::kBool || value.kind == Value::Kind::kObject) {
    return value.integer != 0;
  }
  return value.number();
}

Value TestAgent::read(const std::string& name) {
  return program_.read_attribute(own_.data(), name, arena_);
}

Value TestAgent::write(const std::string& name, const Value& value) {
  program_.write_attribute(own_.data(), name, value);
  return {};
}

Value TestAgent::text(std::string_view text) const {
  return Value::of_text(program_.find_text(text).value());
}

Value TestAgent::point(double x, double y) {
  std::array fields = {Value::of_real(x), Value::of_real(y)};
  fields[0].field = text("x").text();
  fields[1].field = text("y").text();
  return arena_.keep(Value::of_items(Value::Kind::kStruct, fields));
}

Value TestAgent::call(behaviour::Symbol method, const Value& /*owner*/, Arguments arguments) {
  // The methods of events are only signatures.
  if (program_.texts()[method].starts_with("event_test_")) return {};
  const auto found = methods_.find(program_.texts()[method]);
  if (found == methods_.end()) throw std::runtime_error("no method " + program_.texts()[method]);
  return found->second(arguments);
}

const std::byte* TestAgent::attributes_of(const Value& owner) {
  if (owner.integer == kSelf) return own_.data();
  return owner.integer == kChild ? child_.data() : nullptr;
}

bool TestAgent::write_attributes_of(const Value& owner, std::size_t offset,
                                    std::span<const std::byte> bytes, behaviour::Write /*how*/) {
  if (attributes_of(owner) == nullptr) return false;
  std::ranges::copy(bytes, (owner.integer == kSelf ? own_ : child_).data() + offset);
  return true;
}

void TestAgent::define_setters() {
  const std::map<std::string, std::string> setters = {{"setTestVar_0", "testVar_0"},
                                                      {"setTestVar_1", "testVar_1"},
                                                      {"setTestVar_2", "testVar_2"},
                                                      {"setTestVar_3", "testVar_3"},
                                                      {"setEventVarInt", "event_test_var_int"},
                                                      {"setEventVarBool", "event_test_var_bool"},
                                                      {"setEventVarFloat", "event_test_var_float"},
                                                      {"setEventVarAgent", "event_test_var_agent"}};
  for (const auto& setter : setters) {
    methods_[setter.first] = [this, name = setter.second](Arguments given) {
      return write(name, given[0]);
    };
  }
  methods_["setTestVar_0_2"] = [this](Arguments given) {
    write("testVar_0", given[0]);
    return write("testVar_2", given[1]);
  };
  methods_["SelectTarget"] = [this](Arguments) {
    return write("m_bTargetValid", Value::of_bool(true));
  };
}

void TestAgent::define_getters() {
  const auto gives = [this](Value value, std::initializer_list<const char*> names) {
    for (const char* name : names) methods_[name] = [value](Arguments) { return value; };
  };
  gives({}, {"Stop", "testString", "testVectorStruct", "transitPlanTactics", "action"});
  gives(Value::of_status(Status::kRunning), {"Move", "MoveToTarget"});
  gives(Value::of_integer(1), {"getConstOne"});
  gives(Value::of_integer(5), {"fn_return"});
  gives(Value::of_real(1000),
        {"GetConstFloatValue", "GetConstDoubleValue", "GetConstFloatValueSub"});
  gives(text(kReferencedTree), {"GetRefTree"});
  gives(point(2, 2), {"getExtendedStruct", "getConstExtendedStruct"});
  gives(Value::of_object(kGameObject), {"createGameObject"});
  gives(Value::of_object(kExtendedNode), {"createExtendedNode"});
  gives(Value::of_object(kOtherObject), {"TestFunC"});
  methods_["CanSeeEnemy"] = [this](Arguments) { return read("m_bCanSee"); };
  methods_["IsTargetValid"] = [this](Arguments) { return read("m_bTargetValid"); };
  methods_["get_count_success"] = [this](Arguments) { return read("count_success"); };
  methods_["setTestVar_R"] = [this](Arguments) {
    return Value::of_real(read("testVar_0").number() + read("testVar_2").number());
  };
  methods_["getConstThousand"] = [](Arguments given) {
    return calculate(given[0], behaviour::Operator::kAdd, given[1]);
  };
}

void TestAgent::define_counters() {
  for (const std::string way : {"enter", "exit"}) {
    for (const std::string number : {"0", "1", "2"}) {
      const std::string counter =
          std::string("action_").append(number).append("_").append(way).append("_count");
      methods_[std::string(way).append("_action_").append(number)] = [this,
                                                                      counter](Arguments given) {
        write(counter, Value::of_real(read(counter).number() + 1));
        if (given.size() == 2) {
          write("testVar_1", given[0]);
          write("testVar_str_0", given[1]);
        }
        return Value::of_bool(true);
      };
    }
  }
}

void TestAgent::define_objects() {
  const auto name_of = [this](const Value& object) {
    if (object.integer == 0) return text("null");
    return text(object.integer == kGameObject ? "HC" : "NODE");
  };
  const auto status_of = [](bool success) {
    return Value::of_status(success ? Status::kSuccess : Status::kFailure);
  };
  methods_["testGameObject"] = [=, this](Arguments given) {
    return write("testVar_str_0", name_of(given[0]));
  };
  methods_["testExtendedRefType"] = [=, this](Arguments given) {
    return write("testVar_str_1", name_of(given[0]));
  };
  methods_["TestFuncD"] = [=](Arguments given) { return status_of(given[0].integer != 0); };
  methods_["return_status"] = [=](Arguments given) {
    return status_of(std::ranges::all_of(
        given[0].items(), [](const Value& field) { return std::abs(field.number() - 2) < 0.001; }));
  };
  methods_["testExtendedStruct"] = [this](Arguments given) {
    given[0] = point(1, 1);
    return Value{};
  };
  methods_["initChildAgentTest"] = [this](Arguments) {
    program_.write_attribute(child_.data(), "testVar_0", Value::of_integer(1));
    return write("par_child_agent_1", Value::of_object(kChild));
  };
}

}  // namespace townsfolk::test
