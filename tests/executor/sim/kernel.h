// Runs a few lines of PTX on the simulator, inside a kernel that declares what they need.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "executor/sim/simulator.h"

namespace tilefuzz::executor {

// The body starts on line 10. It has
//   in, out, io     buffers of 256 words; `in` counts from 0, `out` is unwritten, `io` is zero
//   s               256 words of shared memory
//   t, b, g         the indices of the thread, of the block, and of the thread in the grid
//   myIn, myOut, myIo   the addresses of word g;   myS   that of word t of s
//   first, warp0    whether t is 0, and whether it is below 32
//   r0.., d0.., h0.., f0.., p0..   registers of 32, 64 and 16 bits, floats and predicates
struct Kernel {
  std::string body;
  int threads = 64;
  int blocks = 1;
  std::string module;  // Stands before the kernel, on line 2.

  [[nodiscard]] Source source() const {
    return {"test.ptx", R"(.version 8.0 .target sm_90 .address_size 64
)" + module + R"(
.entry k(.param .u64 pIn, .param .u64 pOut, .param .u64 pIo) {
.reg .b32 t, b, g, myS, r<16>; .reg .b64 in, out, io, myIn, myOut, myIo, d<8>; .reg .b16 h<4>;
.reg .f32 f<8>; .reg .pred first, warp0, p<4>; .shared .align 16 .b8 s[1024];
ld.param.u64 in, [pIn]; ld.param.u64 out, [pOut]; ld.param.u64 io, [pIo];
mov.u32 t, %tid.x; mov.u32 b, %ctaid.x; mov.u32 g, %ntid.x; mad.lo.u32 g, g, b, t;
mad.wide.u32 myIn, g, 4, in; mad.wide.u32 myOut, g, 4, out; mad.wide.u32 myIo, g, 4, io;
mov.u32 myS, s; mad.lo.u32 myS, t, 4, myS; setp.eq.u32 first, t, 0; setp.lt.u32 warp0, t, 32;
)" + body + "\n}\n"};
  }

  [[nodiscard]] launch::Launch launch() const {
    using launch::Access;
    const auto buffer = [](const char* name, Access access, int step) {
      auto result = launch::Buffer::poisoned(name, ElementType::U32, {256}, access);
      for (int i = 0; access != Access::Out && i < 256; ++i) result.setBitsAt(i, i * step);
      return result;
    };
    return {.grid = {blocks},
            .block = {threads},
            .dynamicSharedBytes = 64,
            .arguments = {buffer("in", Access::In, 1), buffer("out", Access::Out, 0),
                          buffer("io", Access::InOut, 0)}};
  }

  // One simulator serves all tests, as it serves a whole campaign.
  [[nodiscard]] Judged<Runs> run() const {
    static const auto simulator = makeSimulator({.stepLimit = 4'000'000});
    return simulator->run(source(), launch());
  }

  // "VERDICT KIND", or "clean".
  [[nodiscard]] std::string outcome() const {
    const Judged<Runs> runs = run();
    return runs ? "clean" : std::string(nameOf(runs.error().verdict)) + " " + runs.error().kind;
  }

  // The first words of `out`, of a kernel that must be clean.
  [[nodiscard]] std::vector<uint32_t> output(int count) const {
    const Judged<Runs> runs = run();
    std::vector<uint32_t> words;
    if (!runs) ADD_FAILURE() << runs.error().summary << "\n" << body;
    for (int i = 0; runs && i < count; ++i)
      words.push_back(std::get<launch::Buffer>(runs->at(0)[1]).bitsAt(i));
    return words;
  }
};

}  // namespace tilefuzz::executor
