#pragma once

#include <map>
#include <set>

#include "server/nav/level/formats/gltf/accessors.h"

namespace townsfolk::nav::gltf {

// Turns each glTF mesh into triangles in its own axes, once. Points and lines are left out.
class Meshes {
 public:
  // `material_areas` has one entry for each material.
  Meshes(const tinygltf::Model& model, Buffers& buffers, Accessors& accessors,
         std::vector<AreaId> material_areas, Allowance& unpacked)
      : model_(model),
        buffers_(buffers),
        accessors_(accessors),
        material_areas_(std::move(material_areas)),
        unpacked_(unpacked) {}

  // It has an area for each triangle, and only the vertices that are used.
  const Scene& triangles(int index);
  // Whether all its materials are. Call triangles() first.
  bool is_double_sided(int index) const { return !single_sided_.contains(index); }

 private:
  void add_primitive(const tinygltf::Primitive& primitive, Scene& mesh);

  const tinygltf::Model& model_;
  Buffers& buffers_;
  Accessors& accessors_;
  std::vector<AreaId> material_areas_;
  Allowance& unpacked_;
  std::map<int, Scene> meshes_;
  std::set<int> single_sided_;
};

}  // namespace townsfolk::nav::gltf
