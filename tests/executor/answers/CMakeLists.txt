tilefuzz_library(answers
  SOURCES conformance.cpp corpus.cpp forms.cpp operands.cpp trial.cpp
  DEPENDS tilefuzz::gpu tilefuzz::sim)
tilefuzz_link_llvm(tilefuzz_answers Support)

add_executable(gpu_answers gpu_answers.cpp)
target_link_libraries(gpu_answers PRIVATE tilefuzz::answers)

# The corpus as PTX, beside the programs that read it. Without nvcc its tests are skipped.
if(CUDAToolkit_NVCC_EXECUTABLE)
  set(corpus ${CMAKE_CURRENT_SOURCE_DIR}/corpus)
  file(GLOB corpus_sources CONFIGURE_DEPENDS ${corpus}/*)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_root)
  set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE} -ptx -arch=sm_80)
  set(clang ${CMAKE_CXX_COMPILER} -S -x cuda --cuda-device-only --cuda-gpu-arch=sm_80
            --cuda-path=${cuda_root} -Wno-unknown-cuda-version)

  function(corpus_build name)
    set(ptx ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/corpus/${name}.ptx)
    add_custom_command(OUTPUT ${ptx} COMMAND ${ARGN} ${corpus}/all.cu -o ${ptx}
                       DEPENDS ${corpus_sources} VERBATIM)
    target_sources(tilefuzz_answers PRIVATE ${ptx})
  endfunction()
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/corpus)
  corpus_build(nvcc-O0 ${nvcc} -G)
  corpus_build(nvcc-O3 ${nvcc} -O3)
  corpus_build(clang-O0 ${clang} -O0)
  corpus_build(clang-O3 ${clang} -O3)
endif()

tilefuzz_test(answers SOURCES answers_test.cpp DEPENDS tilefuzz::answers)
