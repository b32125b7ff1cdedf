#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Each target gives any bytes to one of our parsers, and then uses whatever it accepts. They read
// their seeds from the checkout, which must be the current folder.
namespace townsfolk::fuzz {

struct Target {
  std::string_view name;
  // Whether the input is words and numbers, which are worth changing whole.
  bool is_text = false;
  // Says whether the input was accepted. It throws only if a promise is broken.
  bool (*run)(std::string_view bytes) = nullptr;
  // Inputs that are all accepted.
  std::vector<std::string> (*seeds)() = nullptr;
};

std::span<const Target> targets();

// The contents of the files that lie directly in the folder, if there is one, in order of name.
std::vector<std::string> read_folder(const std::filesystem::path& folder);

}  // namespace townsfolk::fuzz
