#include "prover/model.h"

#include <fmt/core.h>

#include <algorithm>

namespace tilefuzz::prover {

void visit(const Statement& statement, const std::function<void(const Statement&)>& callback) {
  callback(statement);
  if (const auto* branch = statement.as<Branch>()) {
    visit(branch->then, callback);
    visit(branch->otherwise, callback);
  } else if (const auto* loop = statement.as<Loop>()) {
    visit(loop->head, callback);
    visit(loop->body, callback);
  }
}

void visit(const Block& block, const std::function<void(const Statement&)>& callback) {
  for (const Statement& statement : block) visit(statement, callback);
}

std::set<Term> variablesChangedBy(const Statement& statement) {
  std::set<Term> changed;
  visit(statement, [&](const Statement& inner) {
    if (const auto* choose = inner.as<Choose>()) changed.insert(choose->variable);
    if (const auto* assign = inner.as<Assign>())
      for (const auto& [variable, value] : assign->values) changed.insert(variable);
  });
  return changed;
}

bool isPipelined(const Model& model) {
  bool found = false;
  visit(model.body, [&](const Statement& statement) {
    const auto* access = statement.as<Access>();
    found = found || statement.as<Signal>() || (access != nullptr && access->isPipelined());
  });
  return found;
}

int64_t mostSlots(const Model& model) {
  int64_t most = 1;
  for (const Buffer& buffer : model.buffers) most = std::max(most, buffer.bytes / buffer.slotBytes);
  return most;
}

Term runsAhead(Terms& terms, const Range& range, int64_t trips) {
  const Term then = terms.add(range.counter, terms.times(range.step, trips));
  const bool descends = terms.constant(range.step).value_or(1) < 0;
  return descends ? terms.less(range.to, then) : terms.less(then, range.to);
}

std::string describe(const Site& site) {
  std::string text = site.operation;
  if (site.line > 0) text += fmt::format(", line {}", site.line);
  return site.origin.empty() ? text : fmt::format("{} ({})", text, site.origin);
}

Judgement unsupportedAt(const Site& site, std::string kind, std::string_view reason) {
  return {Verdict::Unsupported,
          std::move(kind),
          fmt::format("{}: {}", describe(site), reason),
          {},
          site.line};
}

}  // namespace tilefuzz::prover
