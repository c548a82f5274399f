tilefuzz_embed(tilefuzz_campaign report_files ${CMAKE_CURRENT_LIST_DIR}/style.css)
target_include_directories(tilefuzz_campaign PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB parts CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
target_sources(tilefuzz_campaign PRIVATE ${parts})
