townsfolk_room(sim
  PUBLIC townsfolk_world townsfolk_aoi townsfolk_wire absl::flat_hash_map
  PRIVATE nlohmann_json::nlohmann_json TBB::tbb absl::btree absl::flat_hash_set ZLIB::ZLIB)
file(GLOB_RECURSE protos CONFIGURE_DEPENDS *.proto)
townsfolk_protos(townsfolk_sim ${protos})

# As one unit, the room would keep a second core idle for minutes.
set_target_properties(townsfolk_sim PROPERTIES UNITY_BUILD_MODE GROUP)
function(townsfolk_sim_unit group)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources ${ARGN})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endfunction()
townsfolk_sim_unit(town snapshot entity replication places town spatial values schedule)
townsfolk_sim_unit(activity behaviour activity)
townsfolk_sim_unit(top module district inspect modules .)
townsfolk_sim_unit(format_1 format_1)
foreach(module IN ITEMS creatures director gates goals minds overrides social)
  townsfolk_sim_unit(${module} modules/${module})
endforeach()

# Only a program that was built from the same sources reads a save's exact state.
set(patterns "")
foreach(room IN ITEMS base aoi cognition server/nav server/sim)
  list(APPEND patterns ${PROJECT_SOURCE_DIR}/${room}/*.h ${PROJECT_SOURCE_DIR}/${room}/*.cpp)
endforeach()
file(GLOB_RECURSE digested CONFIGURE_DEPENDS ${patterns})
list(JOIN digested "\n" lines)
set(digest ${PROJECT_BINARY_DIR}/generated/source_digest)
file(CONFIGURE OUTPUT ${digest}.txt CONTENT "${lines}")
add_custom_command(
  OUTPUT ${digest}.cpp
  COMMAND ${CMAKE_COMMAND} -DLIST=${digest}.txt -DOUTPUT=${digest}.cpp -P ${PROJECT_SOURCE_DIR}/cmake/source_digest.cmake
  DEPENDS ${digested} ${digest}.txt)
target_sources(townsfolk_sim PRIVATE ${digest}.cpp)
add_custom_target(source_digest DEPENDS ${digest}.cpp)
add_dependencies(townsfolk_sim source_digest)
add_dependencies(generated_sources source_digest)
