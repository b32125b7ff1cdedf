#pragma once

#include <string>

namespace townsfolk::world {

// The vocabulary as a meta file for the behaviac editor: the methods of one agent class.
std::string write_behaviac_meta();

}  // namespace townsfolk::world
