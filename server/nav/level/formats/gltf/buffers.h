#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "server/nav/level/formats/gltf/checks.h"
#include "server/nav/level/formats/gltf/document.h"

namespace townsfolk::nav::gltf {

// Gives the bytes of buffer views. A side file is read, and a view is decompressed, only when it is
// first needed, so files that hold only images or animations may be missing.
class Buffers {
 public:
  Buffers(const Document& document, std::filesystem::path folder, Allowance& unpacked)
      : document_(document), folder_(std::move(folder)), unpacked_(unpacked) {}

  // The result is valid as long as this object.
  std::string_view view(int index);

 private:
  std::string_view part_of_buffer(int index, std::size_t offset, std::size_t length);
  std::string load(int index, const std::string& uri);
  std::string decompress(const tinygltf::Value& meshopt);

  const Document& document_;
  std::filesystem::path folder_;
  Allowance& unpacked_;
  std::map<int, std::string> loaded_buffers_;
  std::map<int, std::string> decompressed_views_;
};

}  // namespace townsfolk::nav::gltf
