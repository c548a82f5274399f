// Buffers: their allocation, the views of them, and what may take their storage once they are dead.
#pragma once

#include <set>
#include <vector>

#include "prover/ttgir/values.h"

namespace tilefuzz::prover::ttgir {

class Storage {
 public:
  explicit Storage(Values& values) : values_(values), builder_(values.builder) {}

  // For each allocation of the function, before any operation is read.
  void declare(const Operation& allocation);
  // Whether it was an allocation, a release or a view.
  bool read(const Operation& operation);

  [[nodiscard]] Place placeOf(ValueId value, bool isSignal = false);
  // After a write, which is where a buffer first takes its storage from others.
  void occupy(const Place& place);
  // For an operation to which the allocator may give storage of its own.
  void useScratch(const Operation& operation);
  void exit();

 private:
  struct Facts {
    Lifetime lifetime;
    bool hasOffset = false;
    bool isFreed = false;
    bool holdsData = false;
    bool holdsSignals = false;
  };

  [[nodiscard]] MemoryType resultType(const Operation& operation) const;
  [[nodiscard]] std::vector<int> buffersWhere(const std::function<bool(int)>& predicate) const;
  [[nodiscard]] View viewFor(const Operation& operation);
  [[nodiscard]] View slot(const View& base, Term index, const MemoryType& type);
  [[nodiscard]] View part(View base, const std::vector<Term>& offsets, const MemoryType& type);
  [[nodiscard]] View transposed(View base, const Operation& operation,
                                const MemoryType& type) const;

  Values& values_;
  Builder& builder_;
  std::vector<Facts> facts_;
  // Above every real address.
  int64_t nextStart_ = int64_t{1} << 30;
};

}  // namespace tilefuzz::prover::ttgir
