add_subdirectory(passes)

set(lowering
  lowering/accesses.cpp
  lowering/allocate_shared.cpp
  lowering/assign_layouts.cpp
  lowering/convert_layouts.cpp
  lowering/find_uniform.cpp
  lowering/insert_barriers.cpp
  lowering/isolate_tiles.cpp
  lowering/layout_propagation.cpp
  lowering/layouts.cpp
  lowering/lower_dots.cpp
  lowering/lower_reductions.cpp
  lowering/lower_scans.cpp
  lowering/lower_tiles.cpp
  lowering/pipeline_loops.cpp
  lowering/places.cpp
  lowering/remove_barriers.cpp
  lowering/sequence.cpp
  lowering/swizzle_shared.cpp
  lowering/thread_accesses.cpp
  lowering/thread_tiles.cpp
  lowering/vectorize_accesses.cpp)

tilefuzz_library(compiler
  SOURCES
    compiler.cpp
    coverage.cpp
    options.cpp
    pipeline.cpp
    llvm/arithmetic.cpp
    llvm/emit.cpp
    llvm/instructions.cpp
    llvm/nvptx.cpp
    ${lowering}
  DEPENDS tilefuzz::ir tilefuzz::source_passes)
tilefuzz_link_llvm(tilefuzz_compiler passes nvptxcodegen nvptxdesc nvptxinfo)

# The passes mark the branches that they take, for coverage.cpp. Marks that are set in the source
# outlast the optimiser, and leave the standard library out. No run-time library is linked, so no
# file is written; its path is given only so that ccache does not hash the working folder.
set(marks -fprofile-instr-generate=/dev/null -mllvm=-enable-single-byte-coverage)
target_compile_options(tilefuzz_source_passes PRIVATE ${marks})
set_source_files_properties(${lowering} PROPERTIES COMPILE_OPTIONS "${marks}")
