#include "executor/pipes/pipes.h"

#include <deque>

#include "executor/pipes/core.h"
#include "executor/pipes/parser.h"
#include "launch/supply.h"

namespace tilefuzz::executor {
namespace pipes {
namespace {

constexpr size_t kLongestQuote = 100;

class Run {
 public:
  Run(const Program& program, const launch::Launch& launch, const PipesOptions& options)
      : program_(program), launch_(launch), options_(options), results_(launch.arguments) {}

  std::vector<launch::Argument> finish() {
    bind();
    const int64_t blocks = launch_.grid.count();
    const int64_t subblocks = launch_.block.x;
    const bool usesVectorCores = program_.hasVectorSection || !program_.hasCubeSection;
    for (int64_t block = 0; block < blocks; ++block) {
      if (program_.hasCubeSection)
        runOn({block, blocks, 0, 1, Side::Cube}, fmt::format("the cube core of block {}", block));
      for (int64_t subblock = 0; usesVectorCores && subblock < subblocks; ++subblock)
        runOn({block, blocks, subblock, subblocks, Side::Vector},
              subblocks == 1 ? fmt::format("block {}", block)
                             : fmt::format("sub-block {} of block {}", subblock, block));
    }
    for (const Memory& buffer : buffers_) buffer.checkWritten(history_);
    return std::move(results_);
  }

 private:
  void bind() {
    std::vector<Value> values;
    for (launch::Argument& argument : results_) {
      if (auto* buffer = std::get_if<launch::Buffer>(&argument)) {
        Memory& memory = buffers_.emplace_back(buffers_.size(), *buffer);
        values.emplace_back(Pointer{&memory, 0, buffer->element});
      } else {
        const auto& scalar = std::get<launch::Scalar>(argument);
        values.emplace_back(Number{scalar.element, scalar.bits});
      }
    }
    for (const launch::Binding& binding : launch::bindingsOf(launch_)) {
      const auto* argument = std::get_if<launch::ArgumentAt>(&binding);
      if (argument == nullptr) refuse("a parameter that is no argument of the launch");
      arguments_.push_back(values.at(argument->position));
    }
    const std::vector<Stmt>& parameters = program_.functions.front().parameters;
    if (parameters.size() != arguments_.size())
      throw Stop{Verdict::Undefined, "bad-input",
                 fmt::format("the kernel has {} parameters, and the launch {} arguments",
                             parameters.size(), arguments_.size())};
  }

  void runOn(const Position& position, std::string name) {
    history_.enterCore(std::move(name));
    Queues queues(history_, options_.trace == nullptr ? nullptr : &options_.trace->emplace_back());
    Builtins builtins(position, queues, options_.stepLimit);
    runCore(program_, arguments_, builtins);
    queues.finish();
  }

  const Program& program_;
  const launch::Launch& launch_;
  const PipesOptions& options_;
  std::vector<launch::Argument> results_;
  std::deque<Memory> buffers_;
  std::vector<Value> arguments_;
  History history_;
};

Judgement judgementOf(const Stop& stop, const Source& code) {
  Judgement judgement{stop.verdict, stop.kind, stop.summary};
  for (const auto& [label, line] : stop.citations) {
    const std::string_view text = code.line(line);
    judgement.evidence.emplace_back(
        label, fmt::format("{}{} ({} line {})", text.substr(0, kLongestQuote),
                           text.size() > kLongestQuote ? "..." : "", code.name, line));
    judgement.line = line;
  }
  return judgement;
}

class Pipes final : public Executor {
 public:
  explicit Pipes(const PipesOptions& options) : options_(options) {}

  [[nodiscard]] std::string_view name() const override { return "pipes"; }

  [[nodiscard]] Judged<Runs> run(const Source& code, const launch::Launch& launch) override {
    if (options_.trace != nullptr) options_.trace->clear();
    try {
      const Program program = parse(code.text, launch.entry);
      return Runs{Run(program, launch, options_).finish()};
    } catch (const Stop& stop) {
      return std::unexpected(judgementOf(stop, {"C++", code.text}));
    }
  }

 private:
  PipesOptions options_;
};

}  // namespace
}  // namespace pipes

std::unique_ptr<Executor> makePipes(const PipesOptions& options) {
  return std::make_unique<pipes::Pipes>(options);
}

}  // namespace tilefuzz::executor
