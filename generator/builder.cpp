#include "generator/builder.h"

#include <algorithm>
#include <utility>

#include "generator/cost.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "ir/uniformity.h"

namespace tilefuzz::generator {
namespace {

// Nearly all of a test is compilation, so a program stops growing when it is estimated to cost this
// much to compile or to interpret.
constexpr int64_t kEnoughInstructions = 280;
constexpr int64_t kEnoughSteps = 120'000;

}  // namespace

Builder::Builder(Random& random, Plan plan, const ir::Kernel& kernel, Facts facts)
    : random_(random), plan_(std::move(plan)), state_{kernel, std::move(facts)} {}

ir::Kernel Builder::finish() const {
  return state_.kernel.withBody(ir::block(
      {ir::block(state_.firstDeclarations), ir::block(state_.blocks.front().statements)}));
}

bool Builder::chance(Odds odds) { return random_.chance(plan_.odds[std::to_underlying(odds)]); }

std::vector<Coordinate> Builder::blockIds() const {
  const launch::Dim3& grid = kernel().grid;
  const std::array<std::pair<Op, int64_t>, 4> ids = {{{Op::BlockZ, grid.z},
                                                      {Op::BlockY, grid.y},
                                                      {Op::BlockX, grid.x},
                                                      {Op::Subblock, kernel().subblocks}}};
  std::vector<Coordinate> result;
  for (const auto& [id, extent] : ids)
    if (extent > 1 && has(id)) result.push_back({ir::leaf(id), extent});
  return result;
}

std::vector<Coordinate> Builder::iterations() const {
  std::vector<Coordinate> result;
  for (const Block& block : state_.blocks)
    if (block.scope.iteration) result.push_back(*block.scope.iteration);
  return result;
}

int64_t Builder::repeats() const {
  int64_t count = 1;
  for (const Block& block : state_.blocks)
    if (block.scope.iteration) count *= block.scope.iteration->extent;
  return count;
}

bool Builder::isFull() const {
  return state_.failed || state_.statements >= plan_.statements ||
         state_.instructions >= kEnoughInstructions || state_.steps >= kEnoughSteps;
}

bool Builder::isUniform(const ir::Node& node) const {
  if (node.is(Op::Ref)) return !state_.varying.contains(node.variable());
  return !ir::variesByItself(node) &&
         std::ranges::all_of(node.operands(), [&](const ir::Node& n) { return isUniform(n); });
}

bool Builder::isWithinPlan(const ir::Node& node) const {
  const Type& type = node.type();
  if (!has(node.op()) || (type.isValue() && !has(type.element))) return false;
  const bool isAllowedLoad = node.info().effects == ir::Effects::Read && has(Feature::VaryingLoad);
  if (ir::variesByItself(node) && !has(Op::Thread) && !isAllowedLoad) return false;
  if (node.is(Op::Update) && !has(node.attributes().combiner)) return false;
  const bool accessesMemory = hasAny(node.info().effects, ir::Effects::Update);
  if (const Shape& shape = accessesMemory ? node[0].shape() : type.shape;
      !shape.empty() && (accessesMemory || type.isTile())) {
    if (!has(ir::rankFeature(static_cast<int>(shape.size())))) return false;
    if (!has(Feature::RaggedTile) && !std::ranges::all_of(shape, isPowerOfTwo)) return false;
  }
  return std::ranges::all_of(node.operands(), [&](const ir::Node& n) { return isWithinPlan(n); });
}

bool Builder::keepsUniformity(const ir::Node& node) const {
  const bool assignsUniformVariable = node.info().rule == ir::Rule::Assign &&
                                      !node[0].type().isPlace() &&
                                      !state_.varying.contains(ir::baseOf(node[0]));
  if (node.holdsTile() || assignsUniformVariable || node.is(Op::Barrier))
    return !scope().divergent && isUniform(node);
  return !uniformOnly_ || node.isStatement() || isUniform(node);
}

bool Builder::admits(const Expr& value) {
  return value.type().isValid() && isWithinPlan(value) && keepsUniformity(value) &&
         facts().isDefined(value);
}

std::string Builder::name(std::string_view stem) {
  std::string result;
  do {
    result = fmt::format("{}{}", stem, state_.names++);
  } while (std::ranges::any_of(kernel().parameters, [&](const ir::Parameter& parameter) {
    return parameter.variable.name() == result;
  }));
  return result;
}

void Builder::addParameter(const ir::Parameter& parameter) {
  state_.kernel.parameters.push_back(parameter);
  facts().declare(kernel(), parameter);
}

void Builder::addFunction(const ir::Node& function) {
  state_.kernel.functions.push_back(function);
  facts().define(function);
}

void Builder::addRecord(std::shared_ptr<const ir::Record> record) {
  state_.kernel.records.push_back(std::move(record));
}

void Builder::addValue(const Expr& target, bool assignable, bool pending) {
  if (!hasFailed()) pool().values.push_back({target, assignable, pending, depth()});
}

void Builder::addMemory(Memory memory) {
  memory.root = facts().rootOf(memory.name);
  // An input stays in scope for good, wherever it was first needed.
  const bool isInput = memory.name.role() == ir::Role::Parameter && !memory.writable;
  memory.depth = isInput ? 0 : depth();
  if (!hasFailed()) pool().memories.push_back(std::move(memory));
}

void Builder::record(const ir::Node& node) {
  size_t surelyReadFrom = depth();
  while (surelyReadFrom > 0 && !state_.blocks[surelyReadFrom].scope.mayNotRun) --surelyReadFrom;
  pool().note(node, surelyReadFrom);
  const Cost cost = estimateCost(node, kernel().threads);
  state_.instructions += cost.instructions;
  state_.steps += cost.steps * repeats() * kernel().grid.count() * kernel().subblocks;
}

void Builder::emit(const Stmt& statement, std::optional<size_t> atDepth) {
  if (hasFailed() || !statement.type().isValid() || !isWithinPlan(statement) ||
      !keepsUniformity(statement) || (facts().run(statement) != 0 && !scope().neverRuns))
    return fail();
  if (statement.declares() && (scope().divergent || !isUniform(statement)))
    markVarying(statement.variable());
  record(statement);
  state_.statements += scope().neverRuns ? 0 : 1;
  state_.blocks[atDepth.value_or(depth())].statements.push_back(statement);
}

void Builder::emitFirst(const Stmt& declaration) {
  ++state_.statements;
  state_.firstDeclarations.push_back(declaration);
}

Expr Builder::let(const Expr& value, std::string_view stem) {
  if (stem.empty()) stem = isBool(value) ? "p" : value.type().isTile() ? "t" : "x";
  const Stmt statement = ir::let(name(stem), value);
  emit(statement);
  const Expr result = ir::ref(statement.variable());
  addValue(result, false);
  return result;
}

void Builder::useInHeader(const Expr& value) {
  if (!admits(value)) return fail();
  record(value);
}

Stmt Builder::nest(Scope inner, const Action& writeBody) {
  if (hasFailed()) return {};
  inner.divergent |= scope().divergent;
  inner.neverRuns |= scope().neverRuns;
  const size_t mark = facts().assume(inner.condition.value_or(ir::boolean(true)));
  state_.blocks.push_back({std::move(inner)});
  writeBody();
  pool().leave(depth());
  const Stmt body = ir::block(std::move(state_.blocks.back().statements));
  state_.blocks.pop_back();
  facts().retract(mark);
  return body;
}

void Builder::emitCompound(const Stmt& statement) {
  if (hasFailed() || !statement.type().isValid() || !has(statement.op())) return fail();
  // Its body was written with the ranges of the first trip, and must hold up on the others.
  if (!statement.is(Op::If) && facts().run(statement) != 0) return fail();
  ++state_.statements;
  adopt(statement);
}

void Builder::moveDown(size_t position) {
  if (hasFailed()) return;
  std::vector<Stmt>& statements = state_.blocks.back().statements;
  const auto moved = statements.begin() + static_cast<ptrdiff_t>(position);
  std::rotate(moved, moved + 1, statements.end() - 1);
}

Stmt Builder::isolate(const ir::Forms& forms, const Action& writeBody) {
  const ir::Forms outerForms = std::exchange(plan_.limits.forms, forms);
  const bool outerUniformOnly = std::exchange(uniformOnly_, false);
  Pool outerPool = std::exchange(state_.pool, {});
  std::vector<Block> outerBlocks = std::exchange(state_.blocks, {{}});
  writeBody();
  const Stmt body = ir::block(std::move(state_.blocks.front().statements));
  state_.blocks = std::move(outerBlocks);
  state_.pool = std::move(outerPool);
  uniformOnly_ = outerUniformOnly;
  plan_.limits.forms = outerForms;
  return body;
}

bool Builder::attempt(const Action& action) {
  if (hasFailed()) return false;
  State before = state_;
  action();
  if (!hasFailed()) return true;
  state_ = std::move(before);
  return false;
}

}  // namespace tilefuzz::generator
