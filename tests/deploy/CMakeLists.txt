add_test(NAME Deploy.pack COMMAND ${CMAKE_CPACK_COMMAND} --config ${PROJECT_BINARY_DIR}/CPackConfig.cmake
                                  -B ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(Deploy.pack PROPERTIES FIXTURES_SETUP packages LABELS slow)

set(package ${CMAKE_CURRENT_BINARY_DIR}/townsfolk_${PROJECT_VERSION})
foreach(check IN ITEMS package install monitoring chart cluster)
  add_test(NAME Deploy.${check} COMMAND tests/deploy/check_${check} ${package}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(Deploy.${check} PROPERTIES FIXTURES_REQUIRED packages LABELS slow TIMEOUT 600)
endforeach()
set_tests_properties(Deploy.chart Deploy.install PROPERTIES SKIP_RETURN_CODE 77)

if(TARGET townsfolk_c)
  add_test(NAME Deploy.consumer COMMAND tests/deploy/check_consumer ${PROJECT_BINARY_DIR}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(Deploy.consumer PROPERTIES LABELS slow TIMEOUT 600)
endif()
