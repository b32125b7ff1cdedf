# find_package(townsfolk [COMPONENTS aoi client]) gives townsfolk::aoi and townsfolk::client.
# With no component named, it gives both. `client` alone needs no other library.
include(CMakeFindDependencyMacro)

set(_townsfolk_parts ${townsfolk_FIND_COMPONENTS})
if(NOT _townsfolk_parts)
  set(_townsfolk_parts aoi client)
endif()
if("aoi" IN_LIST _townsfolk_parts)
  find_dependency(absl CONFIG)
  find_dependency(hwy CONFIG)
  find_dependency(TBB CONFIG)
endif()

foreach(_townsfolk_part IN LISTS _townsfolk_parts)
  include(${CMAKE_CURRENT_LIST_DIR}/townsfolk-${_townsfolk_part}.cmake OPTIONAL)
  if(TARGET townsfolk::${_townsfolk_part})
    set(townsfolk_${_townsfolk_part}_FOUND TRUE)
  elseif(townsfolk_FIND_REQUIRED_${_townsfolk_part})
    set(townsfolk_FOUND FALSE)
    set(townsfolk_NOT_FOUND_MESSAGE "This Townsfolk has no component '${_townsfolk_part}'")
  endif()
endforeach()
