// Lays shared matrices out so that walking down a column meets different memory banks.
//
// A buffer with a `pad` hint gets longer rows. One with a `swizzle` hint, or that is loaded with
// the lanes of a warp spread over its rows, has the 16-byte chunks of each row permuted. Either way
// every access maps its cell alike, so nothing but speed changes.
#include <algorithm>
#include <array>
#include <bit>
#include <unordered_set>

#include "compiler/lowering/layouts.h"
#include "compiler/lowering/lowering_passes.h"
#include "compiler/lowering/places.h"
#include "compiler/lowering/sequence.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kRaggedRows{"swizzle-ragged-rows",
                            "permutes chunks past the end of a row that does not divide evenly",
                            "a shared matrix, a ragged row length"};
constexpr std::array kFaults = {kRaggedRows};

// All the banks together.
constexpr int64_t kBankBytes = 128;

std::unordered_set<Variable> findLoadedAcrossRows(const Kernel& kernel) {
  const Places places(kernel);
  std::unordered_set<Variable> result;
  visit(kernel.body, [&](const Node& node) {
    if (!node.is(Op::Load) || !node[0].type().isShared()) return;
    const std::vector<CoordinateBit>& bits = node.type().layout.threadBits;
    for (size_t lane = 0; lane < std::min<size_t>(bits.size(), kLaneBits); ++lane)
      if (bits[lane].axis >= 0 && bits[lane].axis + 1 < node.type().rank())
        result.insert(places.bufferOf(node[0]));
  });
  return result;
}

Layout swizzleFor(const Type& type, const Faults& faults) {
  const int64_t rowBytes = type.shape.back() * byteSize(type.element);
  if (rowBytes < 2 * kVectorBytes || rowBytes % kVectorBytes != 0) return {};
  const auto chunks = static_cast<uint64_t>(std::min(rowBytes, kBankBytes) / kVectorBytes);
  const auto phases = static_cast<int>(std::bit_floor(chunks));
  if (!faults.has(kRaggedRows) && rowBytes % (phases * kVectorBytes) != 0) return {};
  return {.rowsPerPhase = static_cast<int>(std::max<int64_t>(1, kBankBytes / rowBytes)),
          .phases = phases};
}

Kernel swizzleShared(const Kernel& kernel, const Faults& faults) {
  const std::unordered_set<Variable> acrossRows = findLoadedAcrossRows(kernel);
  const Kernel declared = rewrite(kernel, [&](const Node& node) {
    if (!node.is(Op::Shared) || node.variable().type().rank() < 2) return node;
    Type type = node.variable().type();
    if (const std::optional<int64_t> padding = node.hint(HintKind::Pad))
      type.layout.rowPadding = static_cast<int>(*padding);
    else if (node.hint(HintKind::Swizzle) || acrossRows.contains(node.variable()))
      type.layout = swizzleFor(type, faults);
    return withLayout(node, type.layout).withVariable(node.variable().withType(type));
  });
  return declared.body == kernel.body ? kernel : retype(declared);
}

}  // namespace

const Pass kSwizzleShared = {.name = "swizzle-shared", .run = swizzleShared, .faults = kFaults};

}  // namespace tilefuzz::compiler
