tilefuzz_embed(tilefuzz_triage known_bugs ${CMAKE_CURRENT_LIST_DIR}/known_bugs.json)

target_sources(tilefuzz_triage PRIVATE
  duplicates.cpp duplicates_isolation.cpp duplicates_traits.cpp known_bugs.cpp known_bugs_file.cpp)
set_source_files_properties(known_bugs_file.cpp
  PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
