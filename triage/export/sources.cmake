# The parts of generated tests.
file(GLOB runtime CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/runtime/*.h
                                    ${CMAKE_CURRENT_LIST_DIR}/runtime/*.py)
tilefuzz_embed(tilefuzz_triage runtime ${runtime})
target_include_directories(tilefuzz_triage PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB forms CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
target_sources(tilefuzz_triage PRIVATE ${forms})
