// Who accessed memory when, and which accesses the language orders.
//
// Blocks run one after another, and the threads of a block in step, so accesses get increasing
// moments. Two are ordered if one actor made both, or if a barrier of their block lies between
// them. For shared memory, so does the end of a statement under uniform conditions.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/kernel.h"
#include "oracle/violation.h"

namespace tilefuzz::oracle {

// The actor of each lane: a thread, or an element of one run of a tile statement.
struct Actors {
  const int64_t* threads = nullptr;
  uint32_t firstElement = 0;

  uint32_t operator[](size_t lane) const {
    return threads != nullptr ? threads[lane] : firstElement + lane;
  }
};

struct Touch {
  uint32_t moment = 0;  // 0 for none.
  uint32_t actor = 0;

  explicit operator bool() const { return moment != 0; }
};

// Enough of the touches of one cell to find a rival for any later one: an earlier block's if there
// is one, or else the latest, by up to two actors.
struct Touches {
  Touch first;
  Touch second;
};

// One operation on memory, by all its lanes.
struct Access {
  const ir::Stmt* statement = nullptr;
  ir::Op op = ir::Op::Load;  // `Load`, `Assign` or an atomic.
  Actors actors;
  uint32_t moment = 0;
  uint32_t blockStart = 0;
  uint32_t unorderedSince = 0;

  [[nodiscard]] bool isOtherBlock(Touch touch) const { return touch && touch.moment < blockStart; }
  [[nodiscard]] bool isRecent(Touch touch) const { return touch.moment >= unorderedSince; }
  [[nodiscard]] bool isRival(Touch touch, uint32_t actor) const {
    return isOtherBlock(touch) || (isRecent(touch) && touch.actor != actor);
  }
  // A touch that nothing orders with the actor's, or none.
  [[nodiscard]] Touch rivalIn(const Touches& touches, uint32_t actor) const {
    if (isRival(touches.first, actor)) return touches.first;
    return isRecent(touches.second) ? touches.second : Touch();
  }
  void recordIn(Touches& touches, uint32_t actor) const {
    if (isOtherBlock(touches.first)) return;
    if (!isRecent(touches.first))
      touches = {{moment, actor}};
    else
      (touches.first.actor == actor ? touches.first : touches.second) = {moment, actor};
  }
};

// Sub-blocks are numbered along with blocks, and vary fastest.
struct BlockId {
  launch::Dim3 position;
  int64_t subblock = 0;

  [[nodiscard]] static BlockId of(const ir::Kernel& kernel, int64_t number);
  // Empty if the launch has just one.
  [[nodiscard]] std::string describe(const ir::Kernel& kernel) const;
};

class Timeline {
 public:
  explicit Timeline(const ir::Kernel& kernel) : kernel_(kernel), moments_(1) {}

  void startBlock(int64_t number);
  void orderAll() { globalSince_ = sharedSince_ = now(); }
  void orderShared() { sharedSince_ = now(); }

  // Actors that are ordered with no others.
  [[nodiscard]] Actors newElements(size_t count);
  [[nodiscard]] Access begin(const ir::Stmt& statement, ir::Op op, Actors actors, bool isShared);

  [[nodiscard]] ir::Op opOf(Touch touch) const { return moments_[touch.moment].op; }
  [[nodiscard]] EarlierAccess describe(Touch touch) const;

 private:
  struct Moment {
    const ir::Stmt* statement;
    uint32_t block;
    ir::Op op;
  };

  [[nodiscard]] uint32_t now() const { return moments_.size(); }

  const ir::Kernel& kernel_;
  std::vector<Moment> moments_;
  uint32_t block_ = 0;
  uint32_t blockStart_ = 0;
  uint32_t globalSince_ = 0;
  uint32_t sharedSince_ = 0;
  uint32_t elements_ = 0;
};

// "read", "written" or "changed by atomic_add".
[[nodiscard]] std::string participleOf(ir::Op access);

}  // namespace tilefuzz::oracle
