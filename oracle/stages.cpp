#include "oracle/stages.h"

#include "ir/rewrite.h"

namespace tilefuzz::oracle {

bool StagedLoop::needsWatching(const ir::Stmt& loop) {
  return loop.hint(ir::HintKind::Stages) && ir::contains(loop, [](const ir::Node& node) {
           return hasAny(node.info().effects, ir::Effects::Read) && !ir::isAtomic(node.op()) &&
                  node[0].type().isGlobal() && node[0].type().access != launch::Access::In;
         });
}

void StagedLoop::check(const Storage& storage, std::span<const int64_t> cells,
                       const Access& access) {
  if (storage.isReadOnly() || storage.type().isShared()) return;
  const bool reads = access.op == ir::Op::Load;
  std::unordered_map<int64_t, Cell>& seen = cells_[storage.id()];
  forEachLane(cells.size(), [&](size_t lane) {
    if (cells[lane] < 0) return;
    Cell& cell = seen[cells[lane]];
    const First& other = reads ? cell.write : cell.read;
    if (other.touch && other.iteration != iteration_)
      throw Violation{kind::kStagesRace,
                      fmt::format("in different iterations of a 'stages' loop, {} is {}",
                                  storage.describe(cells[lane]), participleOf(access.op)),
                      timeline_->describe(other.touch)};
    First& own = reads ? cell.read : cell.write;
    if (!own.touch) own = {{access.moment, access.actors[lane]}, iteration_};
  });
}

}  // namespace tilefuzz::oracle
