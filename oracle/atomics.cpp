#include "oracle/atomics.h"

#include <algorithm>

#include "oracle/floats.h"

namespace tilefuzz::oracle {
namespace {

using ir::Op;

Op operationOf(Op atomic) {
  switch (atomic) {
    case Op::AtomicAdd: return Op::Add;
    case Op::AtomicMin: return Op::Min;
    case Op::AtomicMax: return Op::Max;
    case Op::AtomicAnd: return Op::And;
    case Op::AtomicOr: return Op::Or;
    case Op::AtomicXor: return Op::Xor;
    default: std::unreachable();
  }
}

Lane computed(Lane lane) {
  lane.note.signUnknown = lane.real() == 0;
  return withoutTerms(lane);
}

Lane combine(Op op, ElementType type, Lane old, const Lane& operand) {
  if (isFloat(type)) return computed(floatBinary(op, FloatType::of(type), old, operand));
  integerBinary(op, type, {&old.word, 1}, {&operand.word, 1});
  return old;
}

// The cell's value after one more addition, which may come in any order if the pool is contended.
Lane addToPool(Pool& pool, ElementType type, const Lane& old, const Lane& term) {
  if (isFloat(type)) {
    pool.floats.add(term);
    if (!pool.contended) return combine(Op::Add, type, old, term);
    FloatSum sum = pool.floats;
    sum.add(pool.initial);
    return computed(sum.result(FloatType::of(type)));
  }
  pool.integers.add(integerOf(term.word, type));
  if (!pool.contended) return combine(Op::Add, type, old, term);
  IntegerSum sum = pool.integers;
  sum.add(integerOf(pool.initial.word, type));
  return {sum.result(type)};
}

}  // namespace

Value Atomics::apply(Storage& storage, std::span<const int64_t> cells, const Access& access,
                     const std::vector<Value>& operands, bool resultUsed) {
  const ElementType type = storage.type().element;
  Value results = Value::of({}, cells.size());
  forEachLane(cells.size(), [&](size_t lane) {
    const int64_t cell = cells[lane];
    const Company company = storage.beginAtomic(cell, access, access.actors[lane]);
    const Lane old = storage.contents()[cell];
    requireFixed(old.note, "be changed by an atomic");
    const Lane operand = withoutTerms(operands.back()[lane]);

    int32_t& latest = storage.latestPool(cell);
    Pool& pool = join(latest, company, storage, cell);
    ++pool.size;
    pool.resultUsed |= resultUsed;
    pool.givesTickets &= access.op == Op::AtomicAdd && !isFloat(type) && operand.word == 1 &&
                         integerOf(old.word, type) != highest(type);

    if (access.op == Op::AtomicAdd)
      storage.finishAtomic(cell, addToPool(pool, type, old, operand));
    else if (access.op != Op::AtomicExch && access.op != Op::AtomicCas)
      storage.finishAtomic(cell, combine(operationOf(access.op), type, old, operand));
    else if (access.op == Op::AtomicExch || old.word == operands.front().words[lane])
      storage.finishAtomic(cell, operand);
    if (resultUsed) results.set(lane, resultOf(latest, old));
  });
  return results;
}

Pool& Atomics::join(int32_t& latest, Company company, const Storage& storage, int64_t cell) {
  if (company == Company::None) {
    steps_.take(Steps::kPerPool);
    pools_.push_back(
        {.counter = {storage.id(), cell}, .initial = storage.contents()[cell], .previous = latest});
    latest = static_cast<int32_t>(pools_.size() - 1);
  }
  Pool& pool = pools_[latest];
  pool.contended |= company >= Company::Rivals;
  while (company == Company::OtherBlocks && pool.previous >= 0) {
    Pool& earlier = pools_[pool.previous];
    earlier.mergedInto = latest;
    pool.initial = earlier.initial;
    pool.integers.add(earlier.integers);
    pool.floats.add(earlier.floats);
    pool.size += earlier.size;
    pool.resultUsed |= earlier.resultUsed;
    pool.givesTickets &= earlier.givesTickets;
    pool.previous = earlier.previous;
  }
  return pool;
}

Lane Atomics::resultOf(int32_t pool, const Lane& old) const {
  // A first run that failed leaves a census that ends early.
  if (census_ == nullptr || pool >= std::ssize(*census_)) return old;
  if ((*census_)[pool].mergedInto >= 0) pool = (*census_)[pool].mergedInto;
  const Pool& whole = (*census_)[pool];
  if (!whole.contended) return old;
  const uint64_t position = static_cast<uint64_t>(old.word) - whole.initial.word;
  if (!whole.givesTickets || position >= static_cast<uint64_t>(whole.size))
    return {old.word, {.order = Order::Arbitrary}};
  return {old.word,
          {.order = Order::Ticket, .source = pool, .position = static_cast<int32_t>(position)}};
}

bool Atomics::usedContendedResult() const {
  return std::ranges::any_of(pools_,
                             [](const Pool& pool) { return pool.contended && pool.resultUsed; });
}

}  // namespace tilefuzz::oracle
