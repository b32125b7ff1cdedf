find_package(pugixml CONFIG REQUIRED)
target_link_libraries(townsfolk_world PRIVATE pugixml::pugixml)

# The built-in templates become string literals, so that the binary needs no files beside it.
set(builtin_trees "")
foreach(name IN ITEMS sleep idle stroll keep_stall patrol dance watch greet)
  set(path ${CMAKE_CURRENT_LIST_DIR}/builtin/${name}.yaml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} yaml)
  string(APPEND builtin_trees "{\"${name}\", R\"yaml(${yaml})yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT builtin_trees.inc CONTENT "@builtin_trees@" @ONLY)
target_include_directories(townsfolk_world PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
