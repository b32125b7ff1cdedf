add_test(NAME conventions COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_sources
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_test(NAME Conventions.proto_guard COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_proto_guard
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(Conventions.proto_guard PROPERTIES LABELS slow)
