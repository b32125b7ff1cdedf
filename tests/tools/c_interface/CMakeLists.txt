if(NOT TARGET townsfolk_c)
  return()
endif()
townsfolk_tests(c_interface townsfolk_c absl::strings)
