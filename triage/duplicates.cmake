# The known bugs become a string literal, so that the binary needs no files.
set(shipped ${CMAKE_CURRENT_LIST_DIR}/known_bugs.json)
add_custom_command(OUTPUT known_bugs.inc
  COMMAND ${CMAKE_COMMAND} -DFILES=${shipped} -DOUTPUT=known_bugs.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${shipped} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)
add_custom_target(embedded_known_bugs DEPENDS known_bugs.inc)
add_dependencies(tilefuzz_triage embedded_known_bugs)
# The linter builds that target before it reads the sources.
add_dependencies(embedded_scripts embedded_known_bugs)

target_sources(tilefuzz_triage PRIVATE
  duplicates.cpp duplicates_isolation.cpp duplicates_traits.cpp known_bugs.cpp known_bugs_file.cpp)
set_source_files_properties(known_bugs_file.cpp
  PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
