# Playwright runs the tests of the TypeScript library and of the viewer, against the real program.
foreach(suite IN ITEMS sdk viewer)
  add_test(NAME Playwright.${suite} COMMAND ${TOWNSFOLK_WEB} test --project ${suite})
  set_tests_properties(Playwright.${suite} PROPERTIES
    ENVIRONMENT TOWNSFOLK_PROGRAM=$<TARGET_FILE:townsfolk> LABELS slow TIMEOUT 900)
endforeach()
# A browser that draws in software takes every core.
set_tests_properties(Playwright.viewer PROPERTIES RUN_SERIAL ON)
