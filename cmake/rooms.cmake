# What the linter needs built first, and what the sanitizers run.
add_custom_target(generated_sources)
add_custom_target(unit_tests)

set(TOWNSFOLK_WEB ${PROJECT_SOURCE_DIR}/tools/scripts/web)

# Every .cpp below the current folder. Files that Highway compiles once for each vector width
# include themselves, so they stay out of unity builds; their names end in _simd.cpp.
function(townsfolk_sources result)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  set(vectorised ${sources})
  list(FILTER vectorised INCLUDE REGEX "_simd\\.cpp$")
  set_source_files_properties(${vectorised} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# townsfolk_room(NAME [PUBLIC libs...] [PRIVATE libs...]): the library townsfolk_NAME.
function(townsfolk_room name)
  cmake_parse_arguments(ROOM "" "" "PUBLIC;PRIVATE" ${ARGN})
  townsfolk_sources(sources)
  add_library(townsfolk_${name} STATIC ${sources})
  target_include_directories(townsfolk_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(townsfolk_${name} PUBLIC ${ROOM_PUBLIC} PRIVATE ${ROOM_PRIVATE})
endfunction()

# townsfolk_protos(TARGET files...): compiles .proto files that only the server reads into TARGET.
# They are imported and included by their paths from the project's root.
function(townsfolk_protos target)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  set(headers "")
  foreach(proto IN LISTS ARGN)
    get_filename_component(proto ${proto} ABSOLUTE)
    file(RELATIVE_PATH stem ${PROJECT_SOURCE_DIR} ${proto})
    string(REGEX REPLACE "\\.proto$" "" stem ${generated}/${stem})
    add_custom_command(
      OUTPUT ${stem}.pb.cc ${stem}.pb.h
      COMMAND protobuf::protoc --cpp_out=lite:${generated} -I ${PROJECT_SOURCE_DIR} ${proto}
      DEPENDS ${proto})
    target_sources(${target} PRIVATE ${stem}.pb.cc)
    set_source_files_properties(${stem}.pb.cc PROPERTIES
      SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -w)
    list(APPEND headers ${stem}.pb.h)
  endforeach()
  add_custom_target(${target}_messages DEPENDS ${headers})
  add_dependencies(${target} ${target}_messages)
  add_dependencies(generated_sources ${target}_messages)
  target_link_libraries(${target} PUBLIC townsfolk_wire)
endfunction()

# townsfolk_module(PROGRAM FOLDER): links the module in FOLDER, a path from the project's root, into
# PROGRAM. Nothing refers to a module, so it is an object library, which the linker cannot leave out.
function(townsfolk_module program folder)
  string(MAKE_C_IDENTIFIER townsfolk_${folder} library)
  if(NOT TARGET ${library})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
    file(GLOB_RECURSE protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.proto)
    add_library(${library} OBJECT ${sources})
    target_link_libraries(${library} PUBLIC townsfolk_sim)
    townsfolk_protos(${library} ${protos})
  endif()
  target_link_libraries(${program} PRIVATE ${library})
endfunction()

# townsfolk_tests(NAME libs...): the program NAME_tests. A suite's name picks its ctest label:
# Outside* reads the shared data, Slow* is too long for the sanitizers, and the rest are `unit`.
function(townsfolk_tests name)
  townsfolk_sources(sources)
  set(program ${name}_tests)
  add_executable(${program} ${sources})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${program} PRIVATE townsfolk_test_support GTest::gtest_main ${ARGN})
  add_dependencies(unit_tests ${program})
  # Optimising a test's own code costs more time than it saves.
  target_compile_options(${program} PRIVATE -Og)
  foreach(kind IN ITEMS "unit=-Outside*:Slow*" "slow=Slow*" "outside=Outside*")
    string(REPLACE "=" ";" kind ${kind})
    list(GET kind 0 label)
    list(GET kind 1 filter)
    gtest_discover_tests(${program}
      TEST_FILTER ${filter} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES LABELS ${label} TIMEOUT 600)
  endforeach()
endfunction()

# townsfolk_benchmark(NAME libs...): the program bench/NAME, which `tools/dev bench NAME` runs.
function(townsfolk_benchmark name)
  townsfolk_sources(sources)
  add_executable(bench_${name} ${sources})
  set_target_properties(bench_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  target_link_libraries(bench_${name} PRIVATE townsfolk_bench_harness ${ARGN})
endfunction()

# townsfolk_benchmark_script(NAME): the same, for one that is written in TypeScript from main.ts.
function(townsfolk_benchmark_script name)
  set(program ${PROJECT_BINARY_DIR}/bench/${name})
  add_custom_target(bench_${name}
    COMMAND ${PROJECT_SOURCE_DIR}/tools/scripts/install test
    COMMAND ${TOWNSFOLK_WEB} program ${CMAKE_CURRENT_SOURCE_DIR}/main.ts ${program}.mjs
    COMMAND ${CMAKE_COMMAND} -E create_symlink ${name}.mjs ${program}
    USES_TERMINAL)
  add_dependencies(bench_${name} townsfolk)
endfunction()

# Adds every folder below this one that has a CMakeLists.txt, to a depth of two.
function(townsfolk_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()
