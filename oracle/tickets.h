// The arithmetic that is allowed on tickets: adding an offset, and comparing with a capacity.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "ir/node.h"
#include "oracle/atomics.h"

namespace tilefuzz::oracle {

// The value that a lane would have if it held the first ticket of its pool.
[[nodiscard]] inline Integer firstTicket(const Lane& ticket, ElementType type) {
  return integerOf(ticket.word, type) - ticket.note.position;
}

class Tickets {
 public:
  explicit Tickets(const Census* census) : census_(census) {}

  // A binary operation of which some lane depends on the order of atomics. It works in place. The
  // word of a comparison with a capacity tells whether any ticket is below it.
  void combine(const ir::Node& node, ir::Op op, ElementType type, Value& left, const Value& right);

 private:
  // What one operation has done to the tickets of one pool.
  struct Uses {
    std::vector<Integer> operands;  // The other operand, in each round.
    std::vector<uint32_t> rounds;   // How often each ticket has come by.
  };

  [[nodiscard]] Lane combine(const ir::Node& node, ir::Op op, ElementType type, Lane x, Lane y);
  [[nodiscard]] Lane shifted(const Lane& ticket, Integer offset, ElementType type) const;
  [[nodiscard]] Lane below(const Lane& ticket, Integer capacity, ElementType type) const;
  void requireSameForAll(const ir::Node& node, const Note& ticket, Integer operand);

  const Census* census_;
  std::map<std::pair<const ir::Node*, int32_t>, Uses> uses_;
};

// Both conditions, of which either may be a comparison with a capacity.
[[nodiscard]] Lane both(const Lane& x, const Lane& y);

}  // namespace tilefuzz::oracle
