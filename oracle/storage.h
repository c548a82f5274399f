// The cells of one buffer, with the record of accesses that finds races and unwritten reads.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/kernel.h"
#include "oracle/timeline.h"
#include "oracle/value.h"

namespace tilefuzz::oracle {

// What an atomic finds among the earlier atomics of its kind on the cell.
enum class Company : uint8_t {
  None,  // All that came before is ordered before it.
  Itself,
  Rivals,
  OtherBlocks,
};

class Storage {
 public:
  // `contents` has a lane for each cell in the geometry's span.
  Storage(int id, ir::Variable buffer, ir::Geometry geometry, Value contents,
          const Timeline& timeline);

  // Different for each run of a declaration.
  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] const ir::Type& type() const { return buffer_.type(); }
  [[nodiscard]] const ir::Geometry& geometry() const { return geometry_; }
  [[nodiscard]] bool isReadOnly() const { return type().access == launch::Access::In; }
  [[nodiscard]] const Value& contents() const { return contents_; }
  [[nodiscard]] bool wasEverWritten() const { return !writes_.empty(); }
  [[nodiscard]] bool wasWritten(int64_t cell) const {
    return wasEverWritten() && writes_[cell].latest.first;
  }
  [[nodiscard]] bool hasValue(int64_t cell) const { return initialised_ || wasWritten(cell); }
  [[nodiscard]] const ir::Stmt* writerOf(int64_t cell) const {
    return timeline_.describe(writes_[cell].latest.first).statement;
  }
  [[nodiscard]] std::string describe(int64_t cell) const;
  // The first cell of the row.
  [[nodiscard]] int64_t rowOf(int64_t cell) const;

  // Both skip a lane whose cell is negative.
  void load(std::span<const int64_t> cells, const Access& access, Value& into);
  void store(std::span<const int64_t> cells, const Access& access, const Value& values);

  // An atomic calls `beginAtomic`, then `finishAtomic` with the cell's new value.
  [[nodiscard]] Company beginAtomic(int64_t cell, const Access& access, uint32_t actor);
  void finishAtomic(int64_t cell, const Lane& value) { contents_.set(cell, value); }
  // For the atomics to keep: -1 before the first.
  [[nodiscard]] int32_t& latestPool(int64_t cell) { return pools_[cell]; }

 private:
  struct Writes {
    Touches latest;    // These commute: they wrote one value, or are atomics of one kind.
    Touch superseded;  // The last write that does not commute with them.
  };

  void recordWrite(int64_t cell, const Access& access, uint32_t actor, bool commutes);
  void storeNoted(int64_t cell, const Access& access, uint32_t actor, Lane value);
  void requireValue(int64_t cell) const;
  [[noreturn]] void race(int64_t cell, const Access& access, Touch rival) const;

  int id_;
  ir::Variable buffer_;
  ir::Geometry geometry_;
  Value contents_;
  const Timeline& timeline_;
  bool initialised_;
  // Each is empty until it is needed.
  std::vector<Touches> reads_;
  std::vector<Writes> writes_;
  std::vector<int32_t> pools_;
};

}  // namespace tilefuzz::oracle
