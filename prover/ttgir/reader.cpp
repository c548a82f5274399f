#include "prover/ttgir/reader.h"

#include <algorithm>

#include "prover/ttgir/bystanders.h"
#include "prover/ttgir/transfers.h"

namespace tilefuzz::prover::ttgir {
namespace {

// Each path through a function's basic blocks is read on its own.
constexpr int kMostJumps = 200;

class Reader {
 public:
  Reader(const Module& module, const Operation& function)
      : module_(module),
        function_(function),
        values_(module, function),
        builder_(values_.builder),
        storage_(values_) {}

  Model read() {
    const std::string& text = function_.text;
    const size_t start = std::min(text.find('@'), text.size() - 1) + 1;
    builder_.model.name = text.substr(start, endOfName(text, start) - start);
    visit(function_, [&](const Operation& operation) { survey(operation); });
    if (const Operation* unnamed = values_.flows.findUnnamedToken();
        unnamed && !builder_.model.flaw)
      builder_.model.flaw = unsupportedAt(
          siteOf(*unnamed), "malformed-group",
          unnamed->name == kCopy ? "no commit names its token" : "no wait names its token");
    readParameters();
    path_.push_back(&function_.regions.front().front());
    readOperations(*path_.back(), "");
    return builder_.finish();
  }

 private:
  [[nodiscard]] Site siteOf(const Operation& operation) const {
    return {operation.line, operation.name, module_.originOf(operation)};
  }

  void survey(const Operation& operation) {
    if (operation.name == kAllocate) {
      builder_.site = siteOf(operation);
      storage_.declare(operation);
    }
    for (const ValueId operand : operation.operands)
      if (!module_.values[operand].isDefined && !builder_.model.flaw)
        builder_.model.flaw =
            unsupportedAt(siteOf(operation), "malformed",
                          fmt::format("{} is not defined", values_.nameOf(operand)));
  }

  void readParameters() {
    const std::string_view text = function_.text;
    const std::vector<ValueId>& arguments = function_.regions.front().front().arguments;
    const size_t open = std::min(text.find('('), text.size());
    const std::string_view list = text.substr(open, closerOf(text, open) - open);
    const std::vector<std::string_view> parameters = split(list.substr(list.empty() ? 0 : 1), ",");
    for (size_t position = 0; position < std::min(arguments.size(), parameters.size());
         ++position) {
      const std::optional<int> bits = bitsOf(typesOf(withoutAttributes(parameters[position])));
      if (!bits) continue;
      const Width width{*bits, *bits > 1};
      const Integer unit = integerAttribute(parameters[position], "tt.divisibility").value_or(1);
      values_[arguments[position]] = {
          builder_.input(values_.nameOf(arguments[position]),
                         {.least = width.least(),
                          .most = width.most(),
                          .multipleOf = std::clamp<Integer>(unit, 1, width.most()),
                          .position = position})};
    }
  }

  void readOperations(const BasicBlock& block, std::string_view terminator) {
    for (const Operation& operation : block.operations) {
      builder_.site = siteOf(operation);
      const bool isLast = &operation == &block.operations.back();
      if (isLast && operation.name == terminator) return;
      if (operation.name != "tt.return" && !operation.name.starts_with("cf.")) {
        readOperation(operation);
        continue;
      }
      if (!isLast || !terminator.empty() || operation.isGeneric)
        builder_.refuse("malformed", "it does not end a block of the function");
      return leave(operation);
    }
    if (terminator.empty()) storage_.exit();
  }

  void readOperation(const Operation& operation) {
    const std::string& name = operation.name;
    if (!operation.isGeneric) {
      if (name == "scf.for") return readFor(operation);
      if (name == "scf.while") return readWhile(operation);
      if (name == "scf.if") return readIf(operation);
      if (name == "arith.select" && !split(typesOf(operation.text), ",").front().contains("xi1"))
        return readSelect(operation);
    }
    useResults(operation);
    const bool isSimple = !operation.isGeneric && operation.regions.empty();
    if (!isSimple || (!storage_.read(operation) && !readTransfer(operation, values_, storage_)))
      readBystander(operation, values_, storage_);
  }

  // A product may accumulate into an unfinished result, and a wait may name one.
  void useResults(const Operation& operation) {
    if (operation.name == kProductWait) return;
    visit(operation, [&](const Operation& user) {
      for (size_t position = 0; position < user.operands.size(); ++position)
        if (values_.flows.comesFrom(user.operands[position], kProduct) &&
            (user.name != kProduct || position != 2))
          builder_.add(UseResult{values_.token(user.operands[position])});
    });
  }

  void require(bool isWellFormed) const {
    if (!isWellFormed) builder_.refuse("malformed", "its regions, operands and results do not fit");
  }

  Assign pass(std::span<const ValueId> to, std::span<const ValueId> from, bool declares) {
    require(to.size() == from.size());
    Assign assign;
    for (size_t position = 0; position < to.size(); ++position) {
      if (declares) values_.declare(to[position], from[position]);
      values_.pass(to[position], from[position], assign);
    }
    return assign;
  }

  void alias(std::span<const ValueId> to, std::span<const ValueId> from) {
    require(to.size() == from.size());
    for (size_t position = 0; position < to.size(); ++position)
      values_[to[position]] = values_[from[position]];
  }

  // Gives the values that the region passes on.
  std::vector<ValueId> readRegion(const Region& region, std::string_view terminator) {
    require(region.size() == 1);
    readOperations(region.front(), terminator);
    return passedBy(region, terminator);
  }

  void readFor(const Operation& loop) {
    require(loop.regions.size() == 1 && loop.operands.size() >= 3 &&
            !loop.regions[0].front().arguments.empty());
    if (loop.text.starts_with("unsigned"))
      builder_.refuse("unknown-op", "a loop with unsigned bounds is not modelled");
    const std::span<const ValueId> arguments = loop.regions[0].front().arguments;
    const Range range{values_.terms().variable(values_.nameOf(arguments[0])),
                      values_.number(loop.operands[0]), values_.number(loop.operands[1]),
                      values_.number(loop.operands[2])};
    if (values_.terms().constant(range.step).value_or(1) <= 0)
      builder_.refuse("malformed", "its step is not positive");
    values_[arguments[0]] = {range.counter};
    const std::span<const ValueId> carried = arguments.subspan(1);
    builder_.add(pass(carried, std::span(loop.operands).subspan(3), true));
    builder_.addLoop(
        range, [&] { return pass(carried, readRegion(loop.regions[0], "scf.yield"), false); });
    alias(loop.results, carried);
  }

  void readWhile(const Operation& operation) {
    require(operation.regions.size() == 2);
    const std::vector<ValueId>& carried = operation.regions[0].front().arguments;
    builder_.add(pass(carried, operation.operands, true));
    Loop loop;
    std::vector<ValueId> passed;
    loop.head = builder_.nested([&] {
      passed = readRegion(operation.regions[0], "scf.condition");
      require(!passed.empty());
      loop.condition = values_.truth(passed.front());
    });
    passed.erase(passed.begin());
    alias(operation.regions[1].front().arguments, passed);
    loop.body = builder_.nested(
        [&] { builder_.add(pass(carried, readRegion(operation.regions[1], "scf.yield"), false)); });
    builder_.add(std::move(loop));
    alias(operation.results, passed);
  }

  void readIf(const Operation& operation) {
    const size_t sides = operation.regions.size();
    require(sides == 2 || (sides == 1 && operation.results.empty()));
    const auto side = [&](size_t position) {
      return builder_.nested([&] {
        if (position < sides)
          builder_.add(pass(operation.results, readRegion(operation.regions[position], "scf.yield"),
                            position == 0));
      });
    };
    builder_.add(Branch{values_.truth(values_.operand(operation, 0)), side(0), side(1)});
  }

  // Triton itself selects between results that are unfinished, so that counts as no use.
  void readSelect(const Operation& operation) {
    require(operation.operands.size() == 3);
    const ValueId result = values_.result(operation);
    const Term condition = values_.truth(operation.operands[0]);
    const std::span<const ValueId> operands = operation.operands;
    const Term a = pass(operation.results, operands.subspan(1, 1), true).values[0].second;
    const Term b = pass(operation.results, operands.subspan(2, 1), false).values[0].second;
    Value& value = values_[result];
    (value.view ? value.view->place.start : *value.term) = values_.terms().choice(condition, a, b);
  }

  void leave(const Operation& operation) {
    const std::vector<Successor>& successors = operation.successors;
    if (operation.name == "tt.return") {
      useResults(operation);
      return storage_.exit();
    }
    if (operation.name == "cf.br" && successors.size() == 1) return jump(successors[0]);
    if (operation.name != "cf.cond_br" || successors.size() != 2)
      builder_.refuse("unknown-op", "it is not modelled");
    builder_.add(Branch{values_.truth(values_.operand(operation, 0)),
                        builder_.nested([&] { jump(successors[0]); }),
                        builder_.nested([&] { jump(successors[1]); })});
  }

  void jump(const Successor& successor) {
    const Region& blocks = function_.regions.front();
    const auto block = std::ranges::find(blocks, successor.label, &BasicBlock::label);
    require(block != blocks.end());
    if (std::ranges::count(path_, &*block) > 0)
      builder_.refuse("unknown-op", "a loop of basic blocks is not modelled");
    if (++jumps_ > kMostJumps) builder_.refuse("too-large", "the function has too many paths");
    alias(block->arguments, successor.operands);
    path_.push_back(&*block);
    readOperations(*block, "");
    path_.pop_back();
  }

  const Module& module_;
  const Operation& function_;
  Values values_;
  Builder& builder_;
  Storage storage_;
  std::vector<const BasicBlock*> path_;
  int jumps_ = 0;
};

// What rules out a model of the function, though it stands outside it.
std::optional<Judgement> findObstacle(const Module& module, const Operation& top,
                                      const Operation& function) {
  const auto refusal = [&](const Operation& operation, std::string_view reason) {
    return unsupportedAt({operation.line, operation.name, module.originOf(operation)}, "unknown-op",
                         reason);
  };
  const bool isPadded = std::ranges::any_of(
      module.aliases, [](const auto& alias) { return alias.second.contains("padded_shared"); });
  const size_t at = std::min(function.text.find('@'), function.text.size());
  const std::string symbol = function.text.substr(at, function.text.find('(') - at) + "(";
  bool isCalled = false;
  visit(top, [&](const Operation& operation) {
    isCalled = isCalled || (operation.name == "tt.call" && operation.text.contains(symbol));
  });
  std::optional<Judgement> obstacle;
  visit(function, [&](const Operation& operation) {
    const std::string& name = operation.name;
    if (obstacle) return;
    if (name == kAllocate && integerAttribute(top.text, "ttg.num-ctas") > 1)
      obstacle = refusal(operation, "the shared memory of a cluster is not modelled");
    else if (isCalled && (name.contains(".async_") || name.starts_with(kProduct)))
      obstacle = refusal(operation, "a pipeline in a function that is called is not modelled");
    else if (isPadded && (name == "ttg.memdesc_reinterpret" ||
                          (name == kAllocate && operation.text.contains("allocation.offset"))))
      obstacle = refusal(operation, "the size of a padded buffer is not modelled");
  });
  return obstacle;
}

Judged<Model> modelOf(const Module& module, const Operation& top, const Operation& function) {
  if (std::optional<Judgement> obstacle = findObstacle(module, top, function))
    return std::unexpected(std::move(*obstacle));
  try {
    return Reader(module, function).read();
  } catch (const Refusal& refusal) {
    return std::unexpected(refusal.judgement);
  }
}

}  // namespace

Result<std::vector<Judged<Model>>> read(const Source& source) {
  const Result<Module> module = parse(source);
  if (!module) return std::unexpected(module.error());
  std::vector<Judged<Model>> models;
  std::optional<Error> stray;
  for (const Operation& top : module->operations) {
    const auto take = [&](this const auto& self, const Operation& operation) -> void {
      if (operation.name == "tt.func" && !operation.isGeneric) {
        if (!operation.regions.empty()) models.push_back(modelOf(*module, top, operation));
      } else if (operation.name == "module" && operation.regions.size() == 1) {
        for (const BasicBlock& block : operation.regions.front())
          for (const Operation& inner : block.operations) self(inner);
      } else if (!stray) {
        stray = source.errorAt({operation.line, 1}, "expected a module or a tt.func of TTGIR");
      }
    };
    take(top);
  }
  if (stray) return std::unexpected(*stray);
  if (models.empty()) return failure("{} holds no tt.func, so it is no TTGIR", source.name);
  return models;
}

}  // namespace tilefuzz::prover::ttgir
