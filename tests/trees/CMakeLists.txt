townsfolk_tests(trees townsfolk_world nlohmann_json::nlohmann_json)

add_test(NAME behaviac_conformance COMMAND trees_tests --gtest_filter=OutsideConformance.*
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(behaviac_conformance PROPERTIES
  LABELS outside SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
