# The default rules become a string literal, as the built-in templates do.
set(mind_defaults ${CMAKE_CURRENT_LIST_DIR}/defaults.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${mind_defaults})
file(READ ${mind_defaults} yaml)
file(CONFIGURE OUTPUT mind_defaults.inc CONTENT "R\"yaml(@yaml@)yaml\"\n" @ONLY)
