townsfolk_sources(sources)
add_executable(townsfolk ${sources})
set_target_properties(townsfolk PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(townsfolk PRIVATE TOWNSFOLK_VERSION="${PROJECT_VERSION}")
# These files only read arguments and print results, and compile far faster so.
target_compile_options(townsfolk PRIVATE -Og)
target_link_libraries(townsfolk PRIVATE
  townsfolk_report townsfolk_scenario townsfolk_generator
  townsfolk_app townsfolk_bot townsfolk_viewer
  CLI11::CLI11 nlohmann_json::nlohmann_json pugixml)
