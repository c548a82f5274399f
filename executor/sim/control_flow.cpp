#include "executor/sim/control_flow.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace tilefuzz::executor::sim {
namespace {

// A run of steps that is entered at its first and left at its last.
struct BasicBlock {
  Pc begin = 0;
  Pc end = 0;
  std::vector<size_t> successors;
  std::vector<size_t> predecessors;
  std::vector<size_t> latches;  // The predecessors that close a loop.
  int loopDepth = 0;
};

using Graph = std::vector<BasicBlock>;

std::vector<Pc> successorsOf(const Program& program, Pc pc) {
  const Step& step = program.steps[pc];
  std::vector<Pc> result;
  if (step.fallsThrough) result.push_back(pc + 1);
  for (const uint32_t label : step.targets) result.push_back(program.labels[label]);
  return result;
}

Graph basicBlocks(const Program& program) {
  const size_t count = program.steps.size();
  std::vector<bool> isTarget(count + 1);
  for (const Step& step : program.steps)
    for (const uint32_t label : step.targets) isTarget[program.labels[label]] = true;
  Graph graph;
  Pc begin = 0;
  for (Pc pc = 0; pc < count; ++pc) {
    const Step& step = program.steps[pc];
    if (step.fallsThrough && step.targets.empty() && !isTarget[pc + 1]) continue;
    graph.push_back({.begin = std::exchange(begin, pc + 1), .end = pc + 1});
  }
  for (BasicBlock& block : graph) {
    for (const Pc next : successorsOf(program, block.end - 1)) {
      block.successors.push_back(std::ranges::lower_bound(graph, next, {}, &BasicBlock::begin) -
                                 graph.begin());
    }
  }
  return graph;
}

// Fills in the predecessors and latches of all that `root` reaches, and returns those blocks.
std::vector<size_t> explore(Graph& graph, size_t root) {
  enum class Visit : uint8_t { New, Open, Closed };
  std::vector<Visit> visits(graph.size(), Visit::New);
  std::vector<size_t> reached;
  std::vector<std::pair<size_t, size_t>> stack = {{root, 0}};
  visits[root] = Visit::Open;
  while (!stack.empty()) {
    const size_t block = stack.back().first;
    const size_t edge = stack.back().second++;
    if (edge == graph[block].successors.size()) {
      visits[block] = Visit::Closed;
      reached.push_back(block);
      stack.pop_back();
      continue;
    }
    const size_t next = graph[block].successors[edge];
    graph[next].predecessors.push_back(block);
    if (visits[next] == Visit::Open) graph[next].latches.push_back(block);
    if (visits[next] != Visit::New) continue;
    visits[next] = Visit::Open;
    stack.emplace_back(next, 0);
  }
  return reached;
}

void deepenLoop(Graph& graph, size_t header) {
  std::vector<bool> inLoop(graph.size());
  inLoop[header] = true;
  ++graph[header].loopDepth;
  for (std::vector<size_t> work = graph[header].latches; !work.empty();) {
    const size_t block = work.back();
    work.pop_back();
    if (inLoop[block]) continue;
    inLoop[block] = true;
    ++graph[block].loopDepth;
    work.insert(work.end(), graph[block].predecessors.begin(), graph[block].predecessors.end());
  }
}

// A topological order of the forward edges, which stays in a loop until it is done.
std::vector<size_t> orderFrom(Graph& graph, size_t root) {
  std::vector<size_t> awaited(graph.size());
  for (const size_t block : explore(graph, root)) {
    if (!graph[block].latches.empty()) deepenLoop(graph, block);
    awaited[block] = graph[block].predecessors.size() - graph[block].latches.size();
  }
  const auto later = [&](size_t a, size_t b) {
    return std::pair(-graph[a].loopDepth, a) > std::pair(-graph[b].loopDepth, b);
  };
  std::priority_queue<size_t, std::vector<size_t>, decltype(later)> ready(later, {root});
  std::vector<size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const size_t next : graph[order.back()].successors) {
      if (awaited[next] == 0) continue;  // The edge closes a loop.
      if (--awaited[next] == 0) ready.push(next);
    }
  }
  return order;
}

}  // namespace

void rankSteps(Program& program) {
  Graph graph = basicBlocks(program);
  uint32_t rank = 0;
  for (auto routine = program.routines.rbegin(); routine != program.routines.rend(); ++routine) {
    if (!routine->isDefined) continue;
    const auto root = std::ranges::lower_bound(graph, routine->entry, {}, &BasicBlock::begin);
    for (const size_t block : orderFrom(graph, root - graph.begin()))
      for (Pc pc = graph[block].begin; pc < graph[block].end; ++pc) program.steps[pc].rank = rank++;
  }
}

bool canReach(const Program& program, Pc from, Pc to) {
  std::vector<bool> seen(program.steps.size());
  for (std::vector<Pc> work = {from}; !work.empty();) {
    const Pc pc = work.back();
    work.pop_back();
    for (const Pc next : successorsOf(program, pc)) {
      if (next == to) return true;
      if (!seen[next]) work.push_back(next);
      seen[next] = true;
    }
  }
  return false;
}

}  // namespace tilefuzz::executor::sim
