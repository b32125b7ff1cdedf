townsfolk_room(sim
  PUBLIC townsfolk_world townsfolk_aoi townsfolk_wire absl::flat_hash_map
  PRIVATE nlohmann_json::nlohmann_json TBB::tbb absl::btree absl::flat_hash_set ZLIB::ZLIB)

# As one unit, the room would keep a second core idle for minutes.
set_target_properties(townsfolk_sim PROPERTIES UNITY_BUILD_MODE GROUP)
function(townsfolk_sim_unit group)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources ${ARGN})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endfunction()
townsfolk_sim_unit(town snapshot entity replication places town spatial schedule)
townsfolk_sim_unit(activity behaviour activity)
townsfolk_sim_unit(top module district inspect modules .)
foreach(module IN ITEMS creatures director goals minds)
  townsfolk_sim_unit(${module} modules/${module})
endforeach()
