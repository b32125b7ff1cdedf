if(NOT TARGET townsfolk_c)
  return()
endif()
# The C and C# programs are compiled as a user would compile them, against the finished libraries.
set(programs ${PROJECT_BINARY_DIR}/sdk)
set(package ${PROJECT_SOURCE_DIR}/tools/sdk/csharp)
file(GLOB runtime CONFIGURE_DEPENDS ${package}/Runtime/*.cs)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

function(c_program name source)
  add_custom_command(OUTPUT ${programs}/${name} DEPENDS ${source} townsfolk_c VERBATIM
    COMMAND cc -std=gnu99 -pedantic -Wall -Wextra -Werror ${source} -o ${programs}/${name}
            -I ${programs} -L ${programs} -ltownsfolk -Wl,-rpath,${programs})
endfunction()

# mcs(OUTPUT SOURCES...). The package's own rule makes the assembly that the rest refer to.
function(mcs output)
  cmake_parse_arguments(MCS "" "" "OPTIONS;DEPENDS" ${ARGN})
  add_custom_command(OUTPUT ${programs}/${output} VERBATIM
    DEPENDS ${MCS_UNPARSED_ARGUMENTS} ${MCS_DEPENDS}
    COMMAND mcs -langversion:7.2 -warn:4 -warnaserror ${MCS_OPTIONS} -out:${programs}/${output}
            ${MCS_UNPARSED_ARGUMENTS})
endfunction()

c_program(example ${PROJECT_SOURCE_DIR}/tools/sdk/c/example.c)
c_program(probe ${here}/probe.c)
set(assembly ${programs}/Townsfolk.Client.dll)
mcs(Townsfolk.Client.dll ${runtime} OPTIONS -target:library)
mcs(Example.exe ${package}/Samples~/Console/Example.cs OPTIONS -r:${assembly} DEPENDS ${assembly})
mcs(Probe.exe ${here}/csharp/Probe.cs OPTIONS -r:${assembly} DEPENDS ${assembly})
# This one reaches below the public classes.
mcs(Golden.exe ${here}/csharp/Golden.cs ${runtime})
mcs(Puppets.dll ${package}/Samples~/Puppets/Puppets.cs ${here}/csharp/UnityStandIns.cs
    OPTIONS -target:library -r:${assembly} DEPENDS ${assembly})
set(outputs example probe Example.exe Probe.exe Golden.exe Puppets.dll)
list(TRANSFORM outputs PREPEND ${programs}/)
add_custom_target(sdk_programs ALL DEPENDS ${outputs})

add_test(NAME CSharp.golden COMMAND mono ${programs}/Golden.exe ${PROJECT_SOURCE_DIR}/tests/golden)
add_test(NAME Sdk.packages COMMAND ${here}/check_packages $<TARGET_FILE:townsfolk_c>)
add_test(NAME Playwright.engines COMMAND ${TOWNSFOLK_WEB} test --project engines)
set_tests_properties(CSharp.golden Sdk.packages Playwright.engines PROPERTIES LABELS slow TIMEOUT 900)
# It watches motion in real time, which a busy machine would disturb.
set_tests_properties(Playwright.engines PROPERTIES
  ENVIRONMENT TOWNSFOLK_PROGRAM=$<TARGET_FILE:townsfolk> RUN_SERIAL ON)
