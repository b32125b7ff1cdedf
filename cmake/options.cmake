option(TOWNSFOLK_TESTS "Build the tests" ON)
option(TOWNSFOLK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TOWNSFOLK_FUZZ "Build for libFuzzer, with both sanitizers. It needs clang" OFF)
option(TOWNSFOLK_UNITY "Compile each room as one unit: far faster cold, and slower for one edit" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)
# g++ 12 reports overlapping copies in std::string that are not there.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# A fused multiply-add rounds differently, and only some vector widths have one.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")

if(TOWNSFOLK_SANITIZE OR TOWNSFOLK_FUZZ)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -Og -g1 -D_GLIBCXX_ASSERTIONS -Wno-maybe-uninitialized)
  add_link_options(${sanitizers})
endif()
if(TOWNSFOLK_FUZZ)
  # The warnings are g++'s to give. Checks of dynamic types cost much to compile, and find no bad input.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize=vptr,function -w)
endif()

# Most of a file's time goes on the headers and templates that its neighbours use too.
set(CMAKE_UNITY_BUILD ${TOWNSFOLK_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE_PROGRAM})
endif()

find_program(MOLD_PROGRAM mold)
if(MOLD_PROGRAM)
  add_link_options(-fuse-ld=mold)
endif()
