// One core's hardware, as the code reaches it: through calls, a tile's methods and pointers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "executor/pipes/queues.h"
#include "executor/pipes/tiles.h"

namespace tilefuzz::executor::pipes {

struct Position {
  int64_t block = 0;
  int64_t blocks = 1;
  int64_t subblock = 0;
  int64_t subblocks = 1;
  Side side = Side::Vector;
};

class Builtins {
 public:
  Builtins(const Position& position, Queues& queues, int64_t stepLimit);

  // `first` is the variable that is the first argument, if it is one.
  Value call(const Type& callee, std::span<const Value> arguments, Value* first, int line);
  Value callMethod(Tile& tile, std::string_view name, std::span<const Value> arguments, int line);
  Number load(const Pointer& pointer, int64_t index, int line);
  void store(const Pointer& pointer, int64_t index, const Number& value, int line);

  // Ends the run once the steps pass the limit.
  void spend(int64_t steps);
  [[nodiscard]] Side side() const { return position_.side; }

 private:
  bool synchronise(std::string_view name, std::span<const Value> arguments, int line);
  void place(Tile& tile, const Value& where);

  Position position_;
  Queues& queues_;
  int64_t stepLimit_;
  int64_t steps_ = 0;
  std::vector<Memory> memories_;  // One for each of `kSpaces`.
};

}  // namespace tilefuzz::executor::pipes
