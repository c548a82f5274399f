# The workers become string literals, so that the binary needs no files.
file(GLOB scripts CONFIGURE_DEPENDS */*.py)
add_custom_command(OUTPUT scripts.inc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${scripts}" -DOUTPUT=scripts.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${scripts} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)
# The linter reads the sources before anything is built.
add_custom_target(embedded_scripts DEPENDS scripts.inc)

tilefuzz_library(targets
  SOURCES
    builtin/builtin.cpp
    controls.cpp
    external/answers.cpp
    external/environment.cpp
    external/external.cpp
    external/requests.cpp
    external/scripts.cpp
    external/server.cpp
    options.cpp
    printing/code.cpp
    printing/names.cpp
    ptxas.cpp
    registry.cpp
    version.cpp
    worker.cpp
  DEPENDS tilefuzz::compiler tilefuzz::ir tilefuzz::process)
add_dependencies(tilefuzz_targets embedded_scripts)
tilefuzz_link_llvm(tilefuzz_targets support)
target_include_directories(tilefuzz_targets PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(tilefuzz_targets PRIVATE TILEFUZZ_VERSION="${PROJECT_VERSION}")

# Each compiler's folder adds its files with `target_sources`.
file(GLOB lists CONFIGURE_DEPENDS */sources.cmake)
foreach(list IN LISTS lists)
  include(${list})
endforeach()
