// The one dataflow walker: runs an analysis forwards over statements, and may rewrite them as it
// goes. It joins after branches and iterates loops to a fixed point.
#pragma once

#include <concepts>
#include <utility>
#include <vector>

#include "ir/node.h"

namespace tilefuzz::ir {

// What is known at a point of the program. `join` merges in another way of getting there; it must
// reach a fixed point after finitely many steps.
template <class S>
concept FlowState = std::regular<S> && requires(S state, const S& other) { state.join(other); };

// `step` moves a state over one statement and returns what is to stand in its place. It sees a
// branch or loop first as a whole. If it returns that statement itself, the walker goes inside;
// for a `while`, it sees it again each time that the condition is evaluated again. It may run many
// times for a statement in a loop, and only the last result is kept.
template <FlowState State, class Step>
Stmt walkForward(const Stmt& statement, State& state, Step&& step) {
  if (statement.is(Op::Block)) {
    std::vector<Stmt> result;
    result.reserve(statement.size());
    for (const Stmt& inner : statement.operands())
      result.push_back(walkForward(inner, state, step));
    return statement.withOperands(std::move(result));
  }
  Stmt replacement = step(statement, state);
  if (replacement.identity() != statement.identity()) return replacement;

  if (statement.is(Op::If)) {
    State otherwise = state;
    Stmt then = walkForward(statement[1], state, step);
    Stmt other = walkForward(statement[2], otherwise, step);
    state.join(otherwise);
    return statement.withOperands({statement[0], std::move(then), std::move(other)});
  }
  if (!statement.is(Op::For) && !statement.is(Op::While)) return statement;

  while (true) {
    State inner = state;
    Stmt body = walkForward(statement.operands().back(), inner, step);
    if (statement.is(Op::While)) step(statement, inner);
    const State before = state;
    state.join(inner);
    if (state == before) return statement.withOperand(statement.size() - 1, std::move(body));
  }
}

}  // namespace tilefuzz::ir
