find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

foreach(folder diagnostic process launch ir ptx oracle generator compiler lowering targets executor reducer
               triage campaign harness lit)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
