#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/world/trees/behaviac_document.h"
#include "server/world/trees/behaviac_operands.h"

namespace townsfolk::world {

struct PlacedMention {
  Mention mention;
  behaviour::Where at;
};

// The <property> children of one node or attachment.
class Properties {
 public:
  Properties(const XmlDocument& document, pugi::xml_node element,
             std::vector<PlacedMention>& mentions)
      : document_(&document), element_(element), mentions_(&mentions) {}

  Properties of(pugi::xml_node other) const { return {*document_, other, *mentions_}; }
  pugi::xml_node element() const { return element_; }
  std::string_view class_name() const { return element_.attribute("class").value(); }
  behaviour::Where where() const { return document_->where(element_); }
  void error(std::string message) const { document_->error(element_, std::move(message)); }

  // Returns an empty string if the key is absent.
  std::string_view text(const char* key) const;
  bool flag(const char* key) const { return choice(key, {"false", "true"}) == 1; }
  // Returns the value's index in `values`, or 0 if the key is absent.
  std::size_t choice(const char* key, std::initializer_list<std::string_view> values) const;
  behaviour::Operand optional_operand(const char* key) const;
  behaviour::Operand operand(const char* key) const;

  // Reads `Opl`, `Operator`, `Opr1` and `Opr2`, as attachments and Compute use them.
  behaviour::Statement statement() const;
  behaviour::Statement comparison(const char* right_key) const;

 private:
  pugi::xml_node holder(const char* key) const;

  const XmlDocument* document_;
  pugi::xml_node element_;
  std::vector<PlacedMention>* mentions_;
};

// Adds a node's preconditions, effectors, events and transitions.
void read_attachments(const Properties& properties, behaviour::Node& node);

// Makes a name for a state, which has only a number in the export.
std::string state_name(std::string_view id);

}  // namespace townsfolk::world
