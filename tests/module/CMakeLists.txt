# The released program has no example module, so the tests link its objects again with the module.
add_executable(townsfolk_with_example $<TARGET_OBJECTS:townsfolk>)
target_link_libraries(townsfolk_with_example PRIVATE $<TARGET_PROPERTY:townsfolk,LINK_LIBRARIES>)
townsfolk_module(townsfolk_with_example examples/module)

townsfolk_tests(module townsfolk_scene townsfolk_cluster townsfolk_clusters)
townsfolk_module(module_tests examples/module)
add_dependencies(module_tests townsfolk_with_example)
target_compile_definitions(module_tests PRIVATE
  TOWNSFOLK_WITH_EXAMPLE="$<TARGET_FILE:townsfolk_with_example>")
