# Puts all code that reads a user's file under ASan, UBSan and libFuzzer's coverage. The rest is
# compiled as ever, so ccache has it already.
option(TILEFUZZ_FUZZ_READERS "Instrument the readers, for tilefuzz-readers" OFF)
if(NOT TILEFUZZ_FUZZ_READERS)
  return()
endif()

set(checks -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
           -D_GLIBCXX_ASSERTIONS -O1 -gline-tables-only)
foreach(library diagnostic launch ir ptx oracle sim pipes prover campaign readers)
  target_compile_options(tilefuzz_${library} PRIVATE ${checks})
endforeach()
set_source_files_properties(
  targets/external/answers.cpp targets/version.cpp triage/known_bugs.cpp triage/known_bugs_file.cpp
  DIRECTORY targets triage PROPERTIES COMPILE_OPTIONS "${checks}")
target_link_options(tilefuzz-readers PRIVATE -fsanitize=address,undefined)
