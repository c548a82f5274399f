#include "oracle/timeline.h"

#include "ir/verifier.h"

namespace tilefuzz::oracle {

BlockId BlockId::of(const ir::Kernel& kernel, int64_t number) {
  const int64_t block = number / kernel.subblocks;
  const launch::Dim3& grid = kernel.grid;
  return {{block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y},
          number % kernel.subblocks};
}

std::string BlockId::describe(const ir::Kernel& kernel) const {
  std::string text;
  if (kernel.subblocks > 1) text = fmt::format(" of sub-block {}", subblock);
  if (kernel.grid.count() > kernel.grid.x)
    return text + fmt::format(" of block ({}, {}, {})", position.x, position.y, position.z);
  return kernel.grid.x > 1 ? text + fmt::format(" of block {}", position.x) : text;
}

void Timeline::startBlock(int64_t number) {
  block_ = number;
  blockStart_ = now();
  orderAll();
}

Actors Timeline::newElements(size_t count) {
  const Actors actors = {nullptr, ir::kMaxThreads + elements_};
  elements_ += count;
  return actors;
}

Access Timeline::begin(const ir::Stmt& statement, ir::Op op, Actors actors, bool isShared) {
  const uint32_t moment = now();
  moments_.push_back({&statement, block_, op});
  return {&statement, op, actors, moment, blockStart_, isShared ? sharedSince_ : globalSince_};
}

EarlierAccess Timeline::describe(Touch touch) const {
  const Moment& moment = moments_[touch.moment];
  const std::string actor =
      touch.actor < ir::kMaxThreads ? fmt::format("thread {}", touch.actor) : "an element";
  return {moment.statement, fmt::format("{} in {}{}", participleOf(moment.op), actor,
                                        BlockId::of(kernel_, moment.block).describe(kernel_))};
}

std::string participleOf(ir::Op access) {
  if (ir::isAtomic(access)) return fmt::format("changed by {}", ir::infoOf(access).spelling);
  return access == ir::Op::Load ? "read" : "written";
}

}  // namespace tilefuzz::oracle
