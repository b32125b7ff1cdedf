# `cmake --install`, and two Debian packages from CPack: townsfolk and townsfolk-dev.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(data ${CMAKE_INSTALL_DATADIR}/townsfolk)

# The viewer and the built-in trees are inside the program.
install(TARGETS townsfolk COMPONENT program)
install(DIRECTORY examples DESTINATION ${data} COMPONENT program PATTERN node_modules EXCLUDE)
install(DIRECTORY schemas DESTINATION ${data} COMPONENT program)
install(DIRECTORY deploy/grafana deploy/helm deploy/prometheus deploy/systemd
  DESTINATION ${data}/deploy COMPONENT program)
install(FILES deploy/serve.yaml DESTINATION ${data}/deploy COMPONENT program)
install(DIRECTORY docs/ TYPE DOC COMPONENT program)
install(FILES CHANGELOG.md TYPE DOC COMPONENT program)

# These lie outside any prefix, so only the package has them.
install(FILES deploy/serve.yaml DESTINATION /etc/townsfolk COMPONENT service EXCLUDE_FROM_ALL)
install(FILES deploy/systemd/townsfolk.service DESTINATION /lib/systemd/system
  COMPONENT service EXCLUDE_FROM_ALL)

# install_library(TARGET NAME INCLUDES): the target townsfolk::NAME, for find_package(townsfolk).
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/townsfolk)
function(install_library target name includes)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT townsfolk-${name} COMPONENT dev INCLUDES DESTINATION ${includes})
  install(EXPORT townsfolk-${name} NAMESPACE townsfolk:: DESTINATION ${config} COMPONENT dev)
endfunction()

install_library(townsfolk_aoi aoi ${CMAKE_INSTALL_INCLUDEDIR}/townsfolk)
target_compile_features(townsfolk_aoi INTERFACE $<INSTALL_INTERFACE:cxx_std_20>)
# The first two are the interface. The rest are what its inline calls need.
install(FILES aoi/interest.h aoi/types.h aoi/buffer.h aoi/key_table.h aoi/keys.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/townsfolk/aoi COMPONENT dev)
install(FILES base/aligned_allocator.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/townsfolk/base COMPONENT dev)
if(TARGET townsfolk_c)
  install_library(townsfolk_c client ${CMAKE_INSTALL_INCLUDEDIR})
  install(FILES tools/sdk/c/include/townsfolk.h TYPE INCLUDE COMPONENT dev)
endif()
install(DIRECTORY proto/townsfolk DESTINATION ${data}/proto COMPONENT dev)
write_basic_package_version_file(townsfolk-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/townsfolk-config.cmake ${PROJECT_BINARY_DIR}/townsfolk-config-version.cmake
  DESTINATION ${config} COMPONENT dev)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The Townsfolk maintainers" CACHE STRING "The packages' Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "server for a game world's ambient population")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL program service dev)
set(CPACK_COMPONENT_PROGRAM_GROUP server)
set(CPACK_COMPONENT_SERVICE_GROUP server)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME townsfolk)
set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION games)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "The program with its viewer, examples, manual and service.")
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS "init-system-helpers, passwd")
set(CPACK_DEBIAN_SERVER_PACKAGE_RECOMMENDS ca-certificates)
foreach(file IN ITEMS conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/${file})
endforeach()

set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEV_DESCRIPTION "The C client, the interest library and the protocol's messages.")
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "libabsl-dev, libhwy-dev, libtbb-dev")
include(CPack)
