#include "executor/sim/instructions/instructions.h"

#include <unordered_map>

#include "executor/sim/decode/decoder.h"

namespace tilefuzz::executor::sim {
namespace {

using Table = std::unordered_map<std::string_view, DecodeFunction>;

Table tableOf(std::initializer_list<std::span<const Opcode>> families) {
  Table table;
  for (const std::span<const Opcode> family : families)
    for (const auto& [name, decode] : family) table.emplace(name, decode);
  return table;
}

// `add` and its kin are in two families.
void decodeArithmetic(Decoder& d) {
  static const Table kForIntegers = tableOf({integerOpcodes()});
  static const Table kForFloats = tableOf({floatOpcodes()});
  const Table& table = isFloat(d.peekType().value_or(Type::B32)) ? kForFloats : kForIntegers;
  const auto found = table.find(d.instruction().opcode);
  if (found == table.end()) d.unsupported();
  found->second(d);
}

Table allOpcodes() {
  Table table = tableOf({asyncCopyOpcodes(), atomicOpcodes(), barrierOpcodes(), bitOpcodes(),
                         compareOpcodes(), controlOpcodes(), convertOpcodes(), integerOpcodes(),
                         matrixMoveOpcodes(), memoryBarrierOpcodes(), mmaOpcodes(), moveOpcodes(),
                         transferOpcodes(), videoOpcodes(), warpOpcodes(), wmmaOpcodes()});
  for (const auto& [name, decode] : floatOpcodes())
    table[name] = table.contains(name) ? decodeArithmetic : decode;
  return table;
}

}  // namespace

DecodeFunction findInstruction(std::string_view opcode) {
  static const Table kAll = allOpcodes();
  const auto found = kAll.find(opcode);
  return found == kAll.end() ? nullptr : found->second;
}

}  // namespace tilefuzz::executor::sim
