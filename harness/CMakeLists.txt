add_executable(tilefuzz
  arguments.cpp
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
# Named first, the archives stand in for the shared libraries that LLVM asks for.
target_link_libraries(tilefuzz PRIVATE -l:libz.a -l:libzstd.a)
target_link_libraries(tilefuzz PRIVATE tilefuzz::campaign Boost::program_options)
tilefuzz_link_llvm(tilefuzz support)

# Only the link asks for libFuzzer: the coverage is the one that `fuzz` uses.
add_executable(tilefuzz-libfuzzer libfuzzer.cpp)
target_link_options(tilefuzz-libfuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(tilefuzz-libfuzzer PRIVATE tilefuzz::campaign)
tilefuzz_link_llvm(tilefuzz-libfuzzer support)
