#include "prover/ttgir/values.h"

#include <algorithm>

namespace tilefuzz::prover::ttgir {

ValueId Values::operand(const Operation& operation, size_t position) const {
  if (position >= operation.operands.size()) builder.refuse("malformed", "it lacks an operand");
  return operation.operands[position];
}

ValueId Values::result(const Operation& operation) const {
  if (operation.results.size() != 1) builder.refuse("malformed", "it should have one result");
  return operation.results.front();
}

Term Values::anyTerm(ValueId value) {
  return values_[value].term ? *values_[value].term : builder.unknown(nameOf(value));
}

Term Values::number(ValueId value) { return terms().asNumber(anyTerm(value)); }

Term Values::truth(ValueId value) { return terms().asBool(anyTerm(value)); }

std::optional<Queue> Values::queueOf(ValueId value) const {
  if (flows.comesFrom(value, kProduct)) return Queue::Products;
  if (flows.comesFrom(value, kCommit) || flows.comesFrom(value, kCopy)) return Queue::Copies;
  return std::nullopt;
}

Term Values::token(ValueId value) { return queueOf(value) ? number(value) : kZero; }

View Values::view(ValueId value) const {
  const std::optional<View>& view = values_[value].view;
  if (!view || view->place.buffers.empty())
    builder.refuse("unknown-buffer",
                   fmt::format("{} is no buffer that this function allocates", nameOf(value)));
  return *view;
}

void Values::declare(ValueId to, ValueId first) {
  const Value like = values_[first];
  const bool isBool = like.term && terms()[*like.term].isBool;
  const Term variable = terms().variable(nameOf(to), isBool);
  if (!flows.comesFrom(to, kAllocate)) {
    values_[to] = {variable};
    if (const std::optional<Queue> queue = queueOf(to)) builder.model.tokens[variable] = *queue;
    return;
  }
  View merged = like.view ? *like.view : view(first);
  merged.place.start = variable;
  merged.place.buffers.clear();
  for (const Operation* origin : flows.originsOf(to))
    if (buffers.contains(origin)) merged.place.buffers.push_back(buffers.at(origin));
  std::ranges::sort(merged.place.buffers);
  values_[to] = {.view = std::move(merged)};
}

void Values::pass(ValueId to, ValueId from, Assign& assign) {
  const Value& target = values_[to];
  if (!target.view) {
    assign.values.emplace_back(*target.term, queueOf(to)                    ? token(from)
                                             : terms()[*target.term].isBool ? truth(from)
                                                                            : number(from));
    return;
  }
  const Place& place = target.view->place;
  const View source = values_[from].view ? *values_[from].view : view(from);
  if (source.place.bytes != place.bytes || source.place.isWhole != place.isWhole ||
      source.place.knownByte != place.knownByte || source.strides != target.view->strides)
    builder.refuse("unknown-buffer",
                   fmt::format("{} is not always the same part of a slot", nameOf(to)));
  assign.values.emplace_back(
      place.start, source.place.buffers.empty()
                       ? terms().number(builder.model.buffers[place.buffers.front()].start)
                       : source.place.start);
}

}  // namespace tilefuzz::prover::ttgir
