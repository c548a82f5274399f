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
file(GLOB workers CONFIGURE_DEPENDS */*.py)
tilefuzz_embed(tilefuzz_targets scripts ${workers})
tilefuzz_link_llvm(tilefuzz_targets support)
target_include_directories(tilefuzz_targets PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(tilefuzz_targets PRIVATE TILEFUZZ_VERSION="${PROJECT_VERSION}")

# Each compiler's folder adds its files with `target_sources`.
file(GLOB lists CONFIGURE_DEPENDS */sources.cmake)
foreach(list IN LISTS lists)
  include(${list})
endforeach()
