foreach(name corpus gauge measures regression side yardstick)
  target_sources(tilefuzz_triage PRIVATE ${CMAKE_CURRENT_LIST_DIR}/${name}.cpp)
endforeach()
