#include "server/world/trees/behaviac_meta.h"

#include <pugixml.hpp>
#include <sstream>

#include "cognition/behaviour/vocabulary.h"

namespace townsfolk::world {
namespace {

using behaviour::Parameter;
using behaviour::Word;

constexpr const char* kBaseAgent = "behaviac::Agent";
constexpr const char* kNpcAgent = "Townsfolk";

// A type as the editor names it, in C++ and in .NET.
struct EditorType {
  const char* name;
  const char* full_name;
};

constexpr EditorType kEditorVoid{"void", "System.Void"};
constexpr EditorType kEditorFloat{"float", "System.Single"};

EditorType editor_type(const Parameter& parameter) {
  switch (parameter.kind) {
    case Parameter::Kind::kText:
    case Parameter::Kind::kFacing:
      return {"string", "System.String"};
    case Parameter::Kind::kList:
      return {"IList&", "System.Collections.IList"};
    case Parameter::Kind::kAny:
      return {"const System::Object&", "System.Object"};
    default:
      return kEditorFloat;
  }
}

EditorType editor_result(const behaviour::WordInfo& word) {
  if (word.role == behaviour::WordInfo::Role::kLasting || word.word == Word::kFace) {
    return {"behaviac::EBTStatus", "behaviac.EBTStatus"};
  }
  switch (word.gives) {
    case behaviour::Type::Base::kBool:
      return {"bool", "System.Boolean"};
    case behaviour::Type::Base::kInt32:
      return {"int", "System.Int32"};
    case behaviour::Type::Base::kDouble:
      return kEditorFloat;
    default:
      return kEditorVoid;
  }
}

using XmlAttributes = std::initializer_list<std::pair<const char*, std::string_view>>;

pugi::xml_node append_element(pugi::xml_node parent, const char* tag, XmlAttributes attributes) {
  pugi::xml_node element = parent.append_child(tag);
  for (const auto& [key, value] : attributes) {
    element.append_attribute(key) = std::string(value).c_str();
  }
  return element;
}

void append_method(pugi::xml_node agent, const behaviour::WordInfo& word, std::string_view name) {
  const EditorType result = editor_result(word);
  const std::string_view owner = agent.attribute("classfullname").value();
  const pugi::xml_node method = append_element(agent, "Method",
                                               {{"Name", name},
                                                {"DisplayName", name},
                                                {"Desc", word.doc},
                                                {"Class", owner},
                                                {"ReturnType", result.name},
                                                {"ReturnTypeFullName", result.full_name},
                                                {"Static", owner == kBaseAgent ? "true" : "false"},
                                                {"Public", "true"},
                                                {"istask", "false"}});
  for (const Parameter& parameter : word.parameters) {
    const EditorType type = editor_type(parameter);
    append_element(method, "Param",
                   {{"Name", parameter.name},
                    {"Type", type.name},
                    {"TypeFullName", type.full_name},
                    {"DisplayName", parameter.name},
                    {"Desc", parameter.doc}});
  }
}

}  // namespace

std::string write_behaviac_meta() {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "utf-8";
  pugi::xml_node meta = document.append_child("meta");
  meta.append_child("types");
  const pugi::xml_node agents = meta.append_child("agents");
  meta.append_child("instances");
  const pugi::xml_node base = append_element(agents, "agent",
                                             {{"classfullname", kBaseAgent},
                                              {"DisplayName", kBaseAgent},
                                              {"Desc", kBaseAgent},
                                              {"IsRefType", "true"},
                                              {"IsImplemented", "true"}});
  const pugi::xml_node npc = append_element(agents, "agent",
                                            {{"classfullname", kNpcAgent},
                                             {"base", kBaseAgent},
                                             {"DisplayName", kNpcAgent},
                                             {"Desc", "An NPC of a Townsfolk world"},
                                             {"IsRefType", "true"},
                                             {"IsCustomized", "true"}});
  for (const behaviour::WordInfo& word : behaviour::vocabulary()) {
    const bool is_editors_own = !word.behaviac_name.empty();
    append_method(is_editors_own ? base : npc, word,
                  is_editors_own ? word.behaviac_name : word.name);
  }
  std::ostringstream out;
  document.save(out, "  ");
  return out.str();
}

}  // namespace townsfolk::world
