#include "oracle/machine.h"

#include <algorithm>
#include <numeric>

#include "ir/printer.h"
#include "ir/rewrite.h"

namespace tilefuzz::oracle {
namespace {

// Moments and actors are counted in 32 bits, and each costs a step or more.
constexpr int64_t kMaxSteps = INT32_MAX;

bool hasNode(const ir::Kernel& kernel, bool (*predicate)(const ir::Node&)) {
  bool found = false;
  ir::visit(kernel, [&](const ir::Node& node) { found = found || predicate(node); });
  return found;
}

bool bitcastsFloat(const ir::Node& node) {
  return node.is(ir::Op::Bitcast) && isFloat(node[0].element());
}

bool narrowsFloat(const ir::Node& node) {
  return node.is(ir::Op::Cast) && isFloat(node[0].element()) && isFloat(node.element()) &&
         byteSize(node.element()) < byteSize(node[0].element());
}

Value decodeAll(const launch::Buffer& buffer) {
  Value cells = Value::of({}, buffer.cellCount());
  if (buffer.access == launch::Access::Out) return cells;
  decode(buffer, cells.words);
  if (!isFloat(buffer.element)) return cells;
  const FloatType& type = FloatType::of(buffer.element);
  for (size_t cell = 0; cell < cells.size(); ++cell)
    if (const Word word = cells.words[cell]; word != 0 && !type.holdsNormal(realOf(word)))
      cells.set(cell, Lane::given(word, buffer.element));
  return cells;
}

void copyWrites(const Storage& storage, ExpectedBuffer& expected) {
  const Value& contents = storage.contents();
  if (!storage.wasEverWritten()) return;
  expected.written.resize(contents.size());
  for (size_t cell = 0; cell < contents.size(); ++cell) {
    if (!storage.wasWritten(cell)) continue;
    expected.written[cell] = true;
    expected.contents.setBitsAt(cell, encode(contents.words[cell], storage.type().element));
    if (contents.note(cell).accuracy != Accuracy::Bounded) continue;
    expected.tolerances.resize(contents.size());
    expected.tolerances[cell] = contents[cell].tolerance();
  }
}

// The statement's first line, after its number if it has one.
std::string quote(const ir::Stmt& statement) {
  std::string text = ir::print(statement);
  text.resize(std::min(text.size(), text.find('\n')));
  const int line = statement.location().line;
  return line > 0 ? fmt::format("line {}: {}", line, text) : text;
}

}  // namespace

Machine::Machine(const ir::Kernel& kernel, const Options& options, const Census* census)
    : kernel_(kernel),
      options_(options),
      uniformity_(kernel),
      watchesZeros_(hasNode(kernel, bitcastsFloat)),
      watchesProducts_(hasNode(kernel, narrowsFloat)),
      steps_(std::min(options.stepLimit, kMaxSteps)),
      timeline_(kernel),
      atomics_(census, steps_),
      tickets_(census),
      unordered_(census, steps_),
      active_(kernel.threads) {
  std::iota(active_.begin(), active_.end(), 0);
  if (options.influence != nullptr) dependences_.emplace();
}

void Machine::run(const std::vector<launch::Argument>& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) bindParameter(kernel_.parameters[i], inputs[i]);
  const Integer blocks = Integer{kernel_.grid.count()} * kernel_.subblocks;
  for (int64_t number = 0; number < blocks; ++number) {
    steps_.take(Steps::kPerNode);
    block_ = BlockId::of(kernel_, number);
    timeline_.startBlock(number);
    execute(kernel_.body);
  }
  if (dependences_) *options_.influence = dependences_->influence();
}

Expectation Machine::answer(const std::vector<launch::Argument>& inputs) const {
  Expectation result = {.steps = steps_.taken()};
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Storage* storage = bindings_.at(kernel_.parameters[i].variable.id()).storage.get();
    if (storage == nullptr) continue;
    ExpectedBuffer& expected =
        result.buffers.emplace_back(i, storage->geometry(), std::get<launch::Buffer>(inputs[i]));
    copyWrites(*storage, expected);
    if (storage->type().unordered) unordered_.settle(*storage, expected);
  }
  return result;
}

Judgement Machine::explain(const Violation& violation) const {
  Judgement judgement = {violation.verdict, std::string(violation.kind), violation.summary};
  const ir::Stmt* statement = violation.statement != nullptr ? violation.statement : statement_;
  const ir::Node* node = violation.statement != nullptr ? violation.statement : node_;
  if (statement == nullptr) {
    judgement.line = kernel_.launchLocation.line;
    return judgement;
  }
  judgement.line = (node->location().line > 0 ? node : statement)->location().line;
  judgement.evidence.emplace_back("at", quote(*statement));
  if (const std::string actor = violation.lane ? describeLane(*violation.lane) : ""; !actor.empty())
    judgement.summary +=
        fmt::format("{} in {}{}", violation.earlier ? "" : ",", actor, block_.describe(kernel_));

  std::optional<ir::Stmt> other;
  if (violation.earlier) {
    other = *violation.earlier->statement;
    const auto onLine = [](int line) { return line > 0 ? fmt::format(" on line {}", line) : ""; };
    judgement.summary +=
        fmt::format("{}, and {}{}, in no order", onLine(judgement.line),
                    violation.earlier->description, onLine(other->location().line));
    judgement.evidence.emplace_back("other", quote(*other));
  }
  if (options_.culprit != nullptr) *options_.culprit = {*node, *statement, other};
  return judgement;
}

std::string Machine::describeLane(size_t lane) const {
  if (elementCount_ == 0)
    return fmt::format("thread {}", active_[std::min(lane, active_.size() - 1)]);
  const ir::Shape& shape = (node_->isStatement() ? (*node_)[0] : *node_).shape();
  return shape.empty() ? ""
                       : "element " + showIndex(coordinatesOf(lane, shape, denseStrides(shape)));
}

void Machine::bindParameter(const ir::Parameter& parameter, const launch::Argument& argument) {
  const ElementType type = parameter.variable.type().element;
  if (const auto* scalar = std::get_if<launch::Scalar>(&argument)) {
    bindings_[parameter.variable.id()].value =
        Value::of(Lane::given(decode(scalar->bits, type), type));
    return;
  }
  allocate(parameter.variable, ir::geometryOf(kernel_, parameter),
           decodeAll(std::get<launch::Buffer>(argument)));
  if (parameter.padding)
    bindings_[parameter.variable.id()].region.padding =
        Lane::given(toWord(parameter.padding->attributes().number, type), type);
}

void Machine::allocate(const ir::Variable& buffer, ir::Geometry geometry, Value contents) {
  steps_.take(std::ssize(contents.words) * Steps::kPerCell);
  Binding& binding = bindings_[buffer.id()];
  binding.region = {.name = buffer.name(), .shape = geometry.shape, .strides = geometry.strides};
  binding.storage = std::make_unique<Storage>(storages_++, buffer, std::move(geometry),
                                              std::move(contents), timeline_);
  binding.region.storage = binding.storage.get();
}

const Machine::Binding& Machine::lookUp(const ir::Variable& variable) {
  if (dependences_) dependences_->read(variable);
  return bindings_.at(variable.id());
}

void Machine::declare(const ir::Variable& variable, Value value) {
  bindings_[variable.id()].value = forWholeBlock(std::move(value));
  if (dependences_) dependences_->write(variable, true);
}

// Threads that are not active cannot see a declaration, so their lanes may hold anything.
Value Machine::forWholeBlock(Value value) const {
  if (allActive() || value.size() == 1) return value;
  Value whole;
  scatter(whole, kernel_.threads, active_, value);
  return whole;
}

Machine::Split Machine::split(const Value& condition) {
  Split result;
  const auto holding =
      static_cast<size_t>(std::reduce(condition.words.begin(), condition.words.end()));
  result.taken.reserve(holding);
  result.skipped.reserve(condition.size() - holding);
  for (size_t lane = 0; lane < condition.size(); ++lane)
    (condition.words[lane] != 0 ? result.taken : result.skipped).push_back(lane);
  return result;
}

}  // namespace tilefuzz::oracle
