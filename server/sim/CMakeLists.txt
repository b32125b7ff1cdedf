townsfolk_room(sim
  PUBLIC townsfolk_world townsfolk_aoi townsfolk_wire absl::flat_hash_map
  PRIVATE nlohmann_json::nlohmann_json TBB::tbb absl::btree absl::flat_hash_set ZLIB::ZLIB)

# As one unit it would keep a second core idle for minutes.
set_target_properties(townsfolk_sim PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(folder IN ITEMS . director district goals life psyche)
  file(GLOB sources ${folder}/*.cpp)
  string(REPLACE "." "core" group ${folder})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endforeach()
