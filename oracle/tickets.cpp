#include "oracle/tickets.h"

#include <algorithm>

namespace tilefuzz::oracle {

using ir::Op;

Lane both(const Lane& x, const Lane& y) {
  for (const Note& note : {x.note, y.note})
    if (note.order != Order::Capacity) requireFixed(note, "be part of a condition");
  if (x.note.order == Order::Fixed) return x.word != 0 ? y : x;
  if (y.note.order == Order::Fixed) return both(y, x);
  if (x.note.source != y.note.source || x.note.position != y.note.position)
    fail(kind::kTicketUse, "one condition compares two tickets");
  return x.note.passing < y.note.passing ? x : y;
}

void Tickets::combine(const ir::Node& node, Op op, ElementType type, Value& left,
                      const Value& right) {
  forEachLane(left.size(),
              [&](size_t i) { left.set(i, combine(node, op, type, left[i], right[i])); });
}

Lane Tickets::combine(const ir::Node& node, Op op, ElementType type, Lane x, Lane y) {
  if (op == Op::And && type == ElementType::Bool) return both(x, y);
  if (x.note.order == Order::Fixed && y.note.order == Order::Fixed) {
    integerBinary(op, type, {&x.word, 1}, {&y.word, 1});
    return x;
  }
  const bool onRight = y.note.order == Order::Ticket;
  if (onRight) std::swap(x, y);
  const bool shifts = op == Op::Add || (op == Op::Sub && !onRight);
  const bool excludes = op == (onRight ? Op::Gt : Op::Lt);
  const bool includes = op == (onRight ? Op::Ge : Op::Le);
  if (x.note.order != Order::Ticket || y.note.order != Order::Fixed ||
      !(shifts || excludes || includes))
    requireFixed(x.note.order != Order::Fixed ? x.note : y.note,
                 fmt::format("be this operand of '{}'", ir::infoOf(op).spelling));

  const Integer operand = integerOf(y.word, type);
  requireSameForAll(node, x.note, operand);
  if (shifts) return shifted(x, op == Op::Add ? operand : -operand, type);
  return below(x, includes ? operand + 1 : operand, type);
}

Lane Tickets::shifted(const Lane& ticket, Integer offset, ElementType type) const {
  const Integer first = firstTicket(ticket, type) + offset;
  const Integer last = first + (*census_)[ticket.note.source].size - 1;
  if (first < lowest(type) || last > highest(type))
    fail(isSigned(type) ? kind::kSignedOverflow : kind::kTicketUse,
         "with their offset the tickets run from {} to {}, which leaves {}", first, last,
         nameOf(type));
  return {static_cast<Word>(first + ticket.note.position), ticket.note};
}

Lane Tickets::below(const Lane& ticket, Integer capacity, ElementType type) const {
  Note note = ticket.note;
  note.order = Order::Capacity;
  note.passing = static_cast<int32_t>(
      std::clamp<Integer>(capacity - firstTicket(ticket, type), 0, (*census_)[note.source].size));
  return {note.passing > 0, note};
}

void Tickets::requireSameForAll(const ir::Node& node, const Note& ticket, Integer operand) {
  Uses& uses = uses_[{&node, ticket.source}];
  uses.rounds.resize((*census_)[ticket.source].size);
  const uint32_t round = uses.rounds[ticket.position]++;
  if (round == uses.operands.size()) uses.operands.push_back(operand);
  if (uses.operands[round] != operand)
    fail(kind::kTicketUse,
         "an offset or capacity must be the same for all tickets of a counter, but is {} and {}",
         uses.operands[round], operand);
}

}  // namespace tilefuzz::oracle
