#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace townsfolk::nav {

template <typename Plain>
std::string_view bytes_of(const Plain* values, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(Plain)};
}

// Removes a 64-bit number from the front of the bytes. Returns false if there are too few.
bool take_number(std::string_view& bytes, std::uint64_t& number);

// One result of slow work, stored as a file in the cache folder. A failure here is never an error:
// the work is just done again.
class CacheEntry {
 public:
  struct Kind {
    // The first bytes of each file. It is also part of the file's key.
    std::string_view signature;
    std::string_view extension;
  };

  // `inputs` is everything that the result depends on. An empty folder turns the cache off.
  CacheEntry(const std::filesystem::path& folder, Kind kind,
             std::initializer_list<std::string_view> inputs);

  std::optional<std::string> load() const;
  // Stores the content, and deletes the oldest entries of its kind once there are many.
  void store(std::string_view content) const;

 private:
  Kind kind_;
  std::filesystem::path file_;
};

}  // namespace townsfolk::nav
