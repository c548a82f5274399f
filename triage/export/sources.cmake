# The parts of generated tests become string literals, so that the binary needs no files.
file(GLOB runtime CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/runtime/*.h
                                    ${CMAKE_CURRENT_LIST_DIR}/runtime/*.py)
add_custom_command(OUTPUT runtime.inc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${runtime}" -DOUTPUT=runtime.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${runtime} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)
add_custom_target(embedded_runtime DEPENDS runtime.inc)
add_dependencies(embedded_scripts embedded_runtime)
add_dependencies(tilefuzz_triage embedded_runtime)
target_include_directories(tilefuzz_triage PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB forms CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
target_sources(tilefuzz_triage PRIVATE ${forms})
