# How the project's libraries and tests are declared.

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let several checkouts share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# Contraction is off because the interpreter and the simulator must round each operation.
add_compile_options(-Wall -Wextra -Wshadow -Wimplicit-fallthrough -Werror
                    -Wno-missing-field-initializers -ffp-contract=off
                    -ffunction-sections -fdata-sections)
add_link_options(LINKER:--as-needed LINKER:--gc-sections)

add_library(fmt_static STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt_static.cpp)

# tilefuzz_library(NAME SOURCES file... DEPENDS library...) declares tilefuzz::NAME.
function(tilefuzz_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPENDS")
  add_library(tilefuzz_${name} STATIC ${arg_SOURCES})
  add_library(tilefuzz::${name} ALIAS tilefuzz_${name})
  target_include_directories(tilefuzz_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(tilefuzz_${name} PUBLIC fmt_static ${arg_DEPENDS})
endfunction()

# The linter builds this before it reads the sources.
add_custom_target(embedded_files)

# tilefuzz_embed(TARGET NAME file...) writes the files' names and texts to NAME.inc, for TARGET's
# sources to include, so that the binary needs no files.
function(tilefuzz_embed target name)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(OUTPUT ${name}.inc
    COMMAND ${CMAKE_COMMAND} "-DFILES=${ARGN}" -DOUTPUT=${name}.inc -P ${script}
    DEPENDS ${ARGN} ${script}
    VERBATIM)
  add_custom_target(embedded_${name} DEPENDS ${name}.inc)
  add_dependencies(embedded_files embedded_${name})
  add_dependencies(${target} embedded_${name})
endfunction()

# tilefuzz_test(NAME SOURCES file... DEPENDS library...) declares the GoogleTest binary NAME_test.
# Its tests run in the source folder, so they name their data by relative paths.
function(tilefuzz_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPENDS")
  add_executable(${name}_test ${arg_SOURCES})
  # Optimising test bodies takes far longer than running them.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE GTest::gmock_main ${arg_DEPENDS})
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()
