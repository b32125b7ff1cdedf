# Playwright only runs these tests. They use no browser.
add_test(NAME Playwright.schemas COMMAND ${TOWNSFOLK_WEB} test --project schemas)
set_tests_properties(Playwright.schemas PROPERTIES
  ENVIRONMENT TOWNSFOLK_PROGRAM=$<TARGET_FILE:townsfolk> LABELS slow TIMEOUT 900)
