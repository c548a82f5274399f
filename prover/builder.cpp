#include "prover/builder.h"

#include <fmt/core.h>

#include <numeric>
#include <utility>

namespace tilefuzz::prover {
namespace {

constexpr int64_t kMostSlots = 32;
// A pipeliner multiplies a step by a number of stages, and trusts that this does not overflow.
constexpr Integer kMostTrustedFactor = 64;

}  // namespace

Builder::Builder() {
  model.groups = {model.terms.variable("copy groups"), model.terms.variable("product groups"),
                  model.terms.variable("store groups")};
}

void Builder::refuse(std::string kind, std::string_view reason) const {
  throw Refusal{unsupportedAt(site, std::move(kind), reason)};
}

Model Builder::finish() {
  model.body = std::move(block_);
  return std::move(model);
}

void Builder::add(Statement::Action action) { block_.push_back({std::move(action), site}); }

Block Builder::nested(const std::function<void()>& write) {
  Block outer = std::exchange(block_, {});
  const Site outerSite = site;
  write();
  site = outerSite;
  return std::exchange(block_, std::move(outer));
}

void Builder::addIf(Term condition, const std::function<void()>& write) {
  if (condition == kTrue) return write();
  add(Branch{condition, nested(write)});
}

void Builder::addLoop(const Range& range, const std::function<Assign()>& write) {
  if (range.step == kZero) refuse("malformed", "its step is 0");
  add(Assign{{{range.counter, range.from}}});
  Block body = nested([&] {
    Assign next = write();
    next.values.emplace_back(range.counter, model.terms.add(range.counter, range.step));
    add(std::move(next));
  });
  add(Loop{.condition = runsAhead(model.terms, range, 0), .body = std::move(body), .range = range});
}

Term Builder::input(std::string name, Input input) {
  input.variable = model.terms.variable(std::move(name));
  return model.inputs.emplace_back(input).variable;
}

Term Builder::unknown(std::string name, bool isBool) {
  const Term variable = model.terms.variable(std::move(name), isBool);
  add(Choose{variable});
  return variable;
}

Term Builder::keep(std::string name, Term value) {
  const Term variable = model.terms.variable(std::move(name), model.terms[value].isBool);
  add(Assign{{{variable, value}}});
  return variable;
}

Term Builder::token(Queue queue, int later) {
  const Term groups = model.groups[std::to_underlying(queue)];
  const Term variable = keep("token", model.terms.add(groups, model.terms.number(later)));
  model.tokens[variable] = queue;
  return variable;
}

void Builder::commit(Queue queue) {
  const Term groups = model.groups[std::to_underlying(queue)];
  add(Commit{queue});
  add(Assign{{{groups, model.terms.add(groups, kOne)}}});
}

Place Builder::slotOf(const Place& place, Term index, int64_t bytes) {
  Terms& terms = model.terms;
  const int64_t slots = place.bytes / bytes;
  for (const int number : place.buffers) {
    Buffer& buffer = model.buffers[number];
    buffer.slotBytes = std::gcd(buffer.slotBytes, bytes);
    if (buffer.bytes / buffer.slotBytes > kMostSlots)
      refuse("too-large", fmt::format("{} has more than {} slots", buffer.name, kMostSlots));
  }
  add(Require{terms.all({terms.atMost(kZero, index), terms.less(index, terms.number(slots))}),
              "slot-outside-buffer",
              fmt::format("the slot is outside the {} of {}",
                          slots == 1 ? "one stage" : fmt::format("{} stages", slots),
                          model.buffers[place.buffers.front()].name)});
  return {place.buffers, terms.add(place.start, terms.times(index, bytes)), bytes};
}

Term Builder::wrap(Term value, Width width) {
  Terms& terms = model.terms;
  return terms.make(Operator::Wrap,
                    {value, terms.number(width.least()), terms.number(width.most())});
}

Term Builder::arithmetic(Operator op, Term a, Term b, Width width) {
  Terms& terms = model.terms;
  const Term exact = terms.make(op, {a, b});
  if (op != Operator::Add && op != Operator::Mul) return exact;
  const auto isSmall = [&](Term factor) {
    const std::optional<Integer> value = terms.constant(factor);
    return value && *value >= -kMostTrustedFactor && *value <= kMostTrustedFactor;
  };
  if (!width.isSigned || width.bits < 32 || (op == Operator::Mul && !isSmall(a) && !isSmall(b)))
    return wrap(exact, width);
  return terms.make(Operator::Fit,
                    {exact, terms.number(width.least()), terms.number(width.most())});
}

std::optional<Term> Builder::shift(bool isLeft, Term value, Term count, Width width) {
  const Integer bits = model.terms.constant(count).value_or(-1);
  if (bits < 0 || bits >= width.bits) return std::nullopt;
  return arithmetic(isLeft ? Operator::Mul : Operator::FloorDiv, value,
                    model.terms.number(Integer{1} << bits), width);
}

}  // namespace tilefuzz::prover
