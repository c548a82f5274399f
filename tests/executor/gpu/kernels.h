// Small kernels with known faults, for the tests of the GPU executor.
#pragma once

#include <fmt/core.h>

#include <string>

#include "diagnostic/source.h"
#include "launch/launch.h"

namespace tilefuzz::executor::gpu {

// A module whose kernel has the buffer `%out`, the number `%n`, and its thread in `%t`.
inline Source kernel(const std::string& name, const std::string& body,
                     const std::string& globals = "") {
  return {name + ".ptx", fmt::format(R"(.version 7.0
.target sm_80
.address_size 64
{}
.entry {}(.param .u64 out, .param .u64 n) {{
  .reg .b64 %out, %n, %address; .reg .b32 %t, %a, %b, %v; .reg .pred %p;
  ld.param.u64 %out, [out]; ld.param.u64 %n, [n]; mov.u32 %t, %tid.x;
  {}
}})",
                                     globals, name, body)};
}

inline launch::Launch launchOf(int64_t threads, int64_t bytes, int64_t n = 0) {
  return {
      .block = {threads},
      .arguments = {launch::Buffer::poisoned("out", ElementType::U8, {bytes}, launch::Access::Out),
                    launch::Scalar{"n", ElementType::I64, static_cast<uint64_t>(n)}}};
}

// Writes 1 to byte `n`.
inline Source poke() { return kernel("poke", "add.s64 %out, %out, %n; st.global.u8 [%out], 1;"); }

// Each of 128 threads writes its number to shared memory, and outputs what its mirror image wrote.
inline Source reverse(const std::string& barrier) {
  return kernel("reverse", R"(.shared .b8 tile[128];
    mov.u32 %a, tile; add.u32 %b, %a, %t; st.shared.u8 [%b], %t;)" +
                               barrier + R"(
    sub.u32 %b, %a, %t; ld.shared.u8 %v, [%b+127];
    cvt.u64.u32 %address, %t; add.u64 %address, %address, %out; st.global.u8 [%address], %v;)");
}

}  // namespace tilefuzz::executor::gpu
