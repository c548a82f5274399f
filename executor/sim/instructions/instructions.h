// Every opcode that the simulator knows. Each file of this folder decodes and runs one family.
#pragma once

#include <span>
#include <string_view>

namespace tilefuzz::executor::sim {

class Decoder;

using DecodeFunction = void (*)(Decoder&);

struct Opcode {
  std::string_view name;
  DecodeFunction decode;
};

// Null if there is none.
[[nodiscard]] DecodeFunction findInstruction(std::string_view opcode);

[[nodiscard]] std::span<const Opcode> asyncCopyOpcodes();
[[nodiscard]] std::span<const Opcode> atomicOpcodes();
[[nodiscard]] std::span<const Opcode> barrierOpcodes();
[[nodiscard]] std::span<const Opcode> bitOpcodes();
[[nodiscard]] std::span<const Opcode> compareOpcodes();
[[nodiscard]] std::span<const Opcode> controlOpcodes();
[[nodiscard]] std::span<const Opcode> convertOpcodes();
[[nodiscard]] std::span<const Opcode> floatOpcodes();
[[nodiscard]] std::span<const Opcode> integerOpcodes();
[[nodiscard]] std::span<const Opcode> matrixMoveOpcodes();
[[nodiscard]] std::span<const Opcode> memoryBarrierOpcodes();
[[nodiscard]] std::span<const Opcode> mmaOpcodes();
[[nodiscard]] std::span<const Opcode> moveOpcodes();
[[nodiscard]] std::span<const Opcode> transferOpcodes();
[[nodiscard]] std::span<const Opcode> videoOpcodes();
[[nodiscard]] std::span<const Opcode> warpOpcodes();
[[nodiscard]] std::span<const Opcode> wmmaOpcodes();

}  // namespace tilefuzz::executor::sim
