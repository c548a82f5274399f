add_executable(tilefuzz
  arguments.cpp
  colour.cpp
  command_line.cpp
  commands/bench.cpp
  commands/bisect.cpp
  commands/compare.cpp
  commands/compile.cpp
  commands/doctor.cpp
  commands/eval.cpp
  commands/exec.cpp
  commands/export.cpp
  commands/faults.cpp
  commands/fuzz.cpp
  commands/gen.cpp
  commands/merge.cpp
  commands/pack.cpp
  commands/prove.cpp
  commands/reduce.cpp
  commands/report.cpp
  commands/run.cpp
  commands/targets.cpp
  commands/worker.cpp
  compare_flags.cpp
  compare_report.cpp
  completion.cpp
  evidence.cpp
  interrupt.cpp
  known_bugs.cpp
  launch_text.cpp
  main.cpp
  night.cpp
  output.cpp
  packs.cpp
  setup_flags.cpp
  slurm.cpp
  summary.cpp)
target_compile_definitions(tilefuzz PRIVATE TILEFUZZ_VERSION="${PROJECT_VERSION}")
file(RELATIVE_PATH data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/tilefuzz)
set_property(SOURCE command_line.cpp PROPERTY COMPILE_DEFINITIONS TILEFUZZ_DATA_FROM_BINARY="${data}")

file(GLOB scripts CONFIGURE_DEPENDS completion/*)
tilefuzz_embed(tilefuzz completion_scripts ${scripts})
set_property(SOURCE completion.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

# Named first, the archives stand in for the shared libraries that LLVM asks for.
target_link_libraries(tilefuzz PRIVATE -l:libz.a -l:libzstd.a)
target_link_libraries(tilefuzz PRIVATE tilefuzz::campaign Boost::program_options)
tilefuzz_link_llvm(tilefuzz support)

# Only the link asks for libFuzzer: the coverage is the one that `fuzz` uses.
add_executable(tilefuzz-libfuzzer libfuzzer.cpp)
target_link_options(tilefuzz-libfuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(tilefuzz-libfuzzer PRIVATE tilefuzz::campaign)
tilefuzz_link_llvm(tilefuzz-libfuzzer support)

add_subdirectory(readers)
