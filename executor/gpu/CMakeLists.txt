tilefuzz_library(gpu
  SOURCES assembler.cpp batch_assembler.cpp delays.cpp device_process.cpp gpu.cpp job.cpp
          resources.cpp sanitizer.cpp toolkit.cpp
  DEPENDS tilefuzz::launch tilefuzz::process tilefuzz::ptx)

if(CUDAToolkit_FOUND)
  target_sources(tilefuzz_gpu PRIVATE call.cpp device.cpp driver.cpp memory.cpp timing.cpp)
  target_include_directories(tilefuzz_gpu SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(tilefuzz_gpu PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(tilefuzz_gpu PRIVATE device_absent.cpp)
endif()
