#pragma once

#include <vector>

#include "server/world/trees/behaviac_properties.h"

namespace townsfolk::world {

inline constexpr int kXmlDepthMax = 100;

// Reads a <node> and its descendants. A node that cannot be read is reported and replaced.
behaviour::Node read_behaviac_node(const XmlDocument& document, pugi::xml_node element,
                                   std::vector<PlacedMention>& mentions);

}  // namespace townsfolk::world
