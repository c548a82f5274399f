// Moves a tile between layouts by storing it to shared memory in one and loading it in the other.
//
//   convert(t)   =>   shared moved; moved = t; … moved …
//
// These are ordinary accesses, so later passes give them vectors, swizzles, storage and barriers.
#include "compiler/lowering/lowering_passes.h"
#include "compiler/lowering/sequence.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

Kernel convertLayouts(const Kernel& kernel) {
  return lowerTileNodes(kernel, [](const Node& node, Sequence& out) {
    if (!node.is(Op::Convert)) return node;
    const Expr tile = isAtomic(node[0].op()) ? out.bind("old", node[0]) : node[0];
    return withLayout(read(out.stage("moved", tile)), node.type().layout);
  });
}

}  // namespace

const Pass kConvertLayouts = {.name = "convert-layouts", .twin = convertLayouts};

}  // namespace tilefuzz::compiler
