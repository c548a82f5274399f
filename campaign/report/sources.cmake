add_custom_command(OUTPUT report_files.inc
  COMMAND ${CMAKE_COMMAND} -DFILES=${CMAKE_CURRENT_LIST_DIR}/style.css -DOUTPUT=report_files.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/style.css ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)
add_custom_target(embedded_style DEPENDS report_files.inc)
add_dependencies(embedded_scripts embedded_style)
add_dependencies(tilefuzz_campaign embedded_style)
target_include_directories(tilefuzz_campaign PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB parts CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
target_sources(tilefuzz_campaign PRIVATE ${parts})
