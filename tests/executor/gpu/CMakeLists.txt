tilefuzz_test(gpu SOURCES assembler_test.cpp gpu_test.cpp DEPENDS tilefuzz::gpu)

if(CUDAToolkit_FOUND)
  # It lies beside the test, which looks for it there.
  add_library(fake_driver MODULE fake_driver.cpp)
  target_include_directories(fake_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_target_properties(fake_driver PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(gpu_test fake_driver)
endif()
