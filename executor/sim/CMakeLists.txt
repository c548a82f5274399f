tilefuzz_library(sim
  SOURCES
    control_flow.cpp simulator.cpp
    decode/decode.cpp decode/decoder.cpp decode/linker.cpp decode/scopes.cpp
    instructions/async_copy.cpp instructions/atomic.cpp instructions/barrier.cpp
    instructions/bits.cpp instructions/compare.cpp instructions/compute.cpp
    instructions/control.cpp instructions/convert.cpp instructions/float.cpp
    instructions/float_format.cpp instructions/instructions.cpp instructions/integer.cpp
    instructions/matrix_move.cpp instructions/memory_barrier.cpp instructions/mma.cpp
    instructions/move.cpp instructions/plumbing.cpp instructions/tensor_core.cpp
    instructions/transfer.cpp instructions/video.cpp instructions/warp_exchange.cpp
    machine/block.cpp machine/grid.cpp machine/registers.cpp machine/reporter.cpp
    machine/special_registers.cpp machine/warp.cpp
    memory/clock.cpp memory/hindsight.cpp memory/port.cpp memory/race_detector.cpp
    memory/region.cpp memory/shadow.cpp
  DEPENDS tilefuzz::ptx)
