# townsfolk_races, which `tools/dev races` runs: the program, with ThreadSanitizer in the rooms whose
# code is on more than one thread. The rest is shared with the ordinary build.
if(TOWNSFOLK_SANITIZE OR TOWNSFOLK_FUZZ)
  return()
endif()

set(objects "")
foreach(room IN ITEMS sim store stream host net cluster app)
  get_target_property(sources townsfolk_${room} SOURCES)
  get_target_property(libraries townsfolk_${room} LINK_LIBRARIES)
  # Generated code and vector code come from the ordinary build of the room.
  list(FILTER sources EXCLUDE REGEX "(\\.pb\\.cc|source_digest\\.cpp|_simd\\.cpp)$")
  add_library(races_${room} OBJECT EXCLUDE_FROM_ALL ${sources})
  add_dependencies(races_${room} townsfolk_${room})
  target_link_libraries(races_${room} PRIVATE ${libraries})
  target_include_directories(races_${room} PRIVATE
    $<TARGET_PROPERTY:townsfolk_${room},INCLUDE_DIRECTORIES>)
  target_compile_definitions(races_${room} PRIVATE
    $<TARGET_PROPERTY:townsfolk_${room},COMPILE_DEFINITIONS>)
  target_compile_options(races_${room} PRIVATE -fsanitize=thread -Og -g1 -w)
  set_target_properties(races_${room} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  list(APPEND objects $<TARGET_OBJECTS:races_${room}>)
endforeach()

# The simulation's sources are joined in the same groups as in its ordinary build.
set_target_properties(races_sim PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources races_sim SOURCES)
foreach(source IN LISTS sources)
  get_source_file_property(group ${source} TARGET_DIRECTORY townsfolk_sim UNITY_GROUP)
  if(group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endif()
endforeach()

# The linker takes nothing from a room's library that these objects have given it already.
# They come first so that it keeps their copy of an inline function, such as shared_ptr's release.
add_executable(townsfolk_races EXCLUDE_FROM_ALL ${objects} $<TARGET_OBJECTS:townsfolk>)
get_target_property(libraries townsfolk LINK_LIBRARIES)
target_link_libraries(townsfolk_races PRIVATE ${libraries})
target_link_options(townsfolk_races PRIVATE -fsanitize=thread)
set_target_properties(townsfolk_races PROPERTIES
  LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
