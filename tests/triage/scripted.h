// A compiler and an executor whose behaviour a test dictates.
#pragma once

#include <algorithm>
#include <functional>

#include "ir/parser.h"
#include "ir/printer.h"
#include "oracle/interpreter.h"
#include "triage/judge.h"

namespace tilefuzz::triage {

// The verdict that a program comes to, given whether each pass is on.
using IsOn = std::function<bool(const std::string& pass)>;
using Script = std::function<Verdict(const ir::Kernel&, const IsOn&)>;

// Its code is the verdict that the code is to meet, and then the program.
class ScriptedTarget : public targets::Target {
 public:
  explicit ScriptedTarget(Script script) : script_(std::move(script)) {}

  [[nodiscard]] std::string name() const override { return "scripted"; }
  [[nodiscard]] targets::Identity identify() const override { return {name(), "1", "build"}; }
  [[nodiscard]] ir::Capabilities capabilities() const override { return {}; }
  [[nodiscard]] targets::PassNames passes() const override {
    return {"a", "b", "c", "llvm", "nvptx"};
  }
  [[nodiscard]] targets::OptionTable optionTable() const override { return {}; }
  [[nodiscard]] Result<void> useSource(Source) override { return failure("it takes no source"); }
  [[nodiscard]] Result<void> check(const targets::Options&) const override { return {}; }

  Judged<targets::Compiled> compile(const ir::Kernel& kernel,
                                    const targets::PassNames& disabled) override {
    const Verdict verdict = script_(
        kernel, [&](const std::string& pass) { return std::ranges::count(disabled, pass) == 0; });
    if (verdict == Verdict::CompilerCrash || verdict == Verdict::Rejected)
      return std::unexpected(Judgement{verdict, "scripted"});
    return targets::Compiled{fmt::format("{}\n{}", nameOf(verdict), ir::print(kernel))};
  }

  // An earlier stage than PTX is reached without the code generator.
  Judged<std::string> emit(const ir::Kernel& kernel, targets::Stage,
                           const std::optional<targets::PassNames>&) override {
    if (const auto compiled = compile(kernel, {"nvptx"}); !compiled)
      return std::unexpected(compiled.error());
    return ir::print(kernel);
  }

 private:
  Script script_;
};

// Comes to the verdict that it is given, or else to the one that the code names.
class ScriptedExecutor final : public executor::Executor {
 public:
  explicit ScriptedExecutor(std::string name, std::optional<Verdict> verdict = std::nullopt)
      : name_(std::move(name)), verdict_(verdict) {}

  [[nodiscard]] std::string_view name() const override { return name_; }

  Judged<executor::Runs> run(const Source& code, const launch::Launch& launch) override {
    const Verdict verdict = verdict_.value_or(*parseVerdict(code.line(1)));
    if (verdict == Verdict::Mismatch) return executor::Runs{launch.arguments};
    if (verdict != Verdict::Match) return std::unexpected(Judgement{verdict, "scripted"});
    const ir::Kernel kernel = ir::parse({"code", code.text.substr(code.text.find('\n'))}).value();
    const oracle::Expectation expectation = oracle::interpret(kernel).value();
    executor::Runs runs = {launch.arguments};
    for (const oracle::ExpectedBuffer& buffer : expectation.buffers)
      runs.front()[buffer.argument] = buffer.contents;
    return runs;
  }

 private:
  std::string name_;
  std::optional<Verdict> verdict_;
};

inline Judge scriptedJudge(Script script) {
  return {std::make_unique<ScriptedTarget>(std::move(script)),
          {std::make_unique<ScriptedExecutor>("sim")}};
}

inline bool holds(const ir::Kernel& kernel, ir::Form form) {
  return ir::formsOf(kernel).contains(form);
}

}  // namespace tilefuzz::triage
