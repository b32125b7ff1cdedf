cmake_minimum_required(VERSION 3.25)
project(townsfolk VERSION 0.2.0 LANGUAGES CXX)

include(cmake/options.cmake)
include(cmake/dependencies.cmake)
include(cmake/rooms.cmake)

# Lowest first: a room may link only rooms listed before it.
foreach(room IN ITEMS
    base aoi cognition proto server/nav server/world server/sim server/store server/stream
    server/host server/net server/cluster server/app tools/report tools/scenario tools/generator
    tools/sdk/cpp tools/sdk/c tools/bot tools/viewer tools/cli tools/bench)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${room}/CMakeLists.txt)
    add_subdirectory(${room})
  endif()
endforeach()
include(cmake/install.cmake)

if(TOWNSFOLK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
