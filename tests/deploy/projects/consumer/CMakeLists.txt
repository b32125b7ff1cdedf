# Another's project, which check_consumer builds against an installed Townsfolk.
cmake_minimum_required(VERSION 3.25)
project(consumer C CXX)
find_package(townsfolk 0.1 REQUIRED COMPONENTS aoi client)

add_executable(watch watch.cpp)
target_link_libraries(watch PRIVATE townsfolk::aoi)

add_executable(greet example.c)
target_link_libraries(greet PRIVATE townsfolk::client)
