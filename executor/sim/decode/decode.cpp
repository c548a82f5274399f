#include "executor/sim/decode/decode.h"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <utility>

#include "executor/sim/control_flow.h"
#include "executor/sim/decode/decoder.h"
#include "executor/sim/decode/refusal.h"
#include "executor/sim/decode/scopes.h"
#include "executor/sim/instructions/transfer.h"
#include "ptx/binding.h"

namespace tilefuzz::executor::sim {
namespace {

// Looking a name up takes time in the depth.
constexpr size_t kMaxScopeDepth = 256;

class RoutineDecoder {
 public:
  RoutineDecoder(Linker& linker, size_t index)
      : linker_(linker),
        program_(linker.program()),
        index_(index),
        function_(*linker.functions()[index]),
        scopes_(linker) {}

  void run() {
    const Pc entry = program_.steps.size();
    const Slot firstSlot = program_.slotNames.size();
    scopes_.open();
    if (index_ == 0)
      defineKernelParameters();
    else
      defineSignature();
    const int64_t signatureBytes = alignUp(scopes_.frameBytes, kSignatureAlignment);
    scopes_.frameBytes = signatureBytes;
    decodeBody();

    Routine& routine = program_.routines[index_];
    routine.entry = entry;
    routine.firstSlot = firstSlot;
    routine.endSlot = program_.slotNames.size();
    routine.signatureBytes = signatureBytes;
    routine.frameBytes = alignUp(scopes_.frameBytes, kFrameAlignment);
  }

  // For `std::visit`.
  void operator()(const ptx::Instruction& instruction) {
    if (instruction.opcode == "ret") storeRegisterResults(instruction);
    Decoder decoder(instruction, linker_, scopes_, index_);
    decoder.usedBytes = std::exchange(usedBytes_, ~0U);
    decoder.run();
  }
  void operator()(const ptx::Label& label) {
    program_.labels[labelNamed(label.name, label.location)] = program_.steps.size();
  }
  void operator()(const ptx::BranchTargets& targets) {
    Labels all;
    for (const std::string& name : targets.labels)
      all.labels.push_back(labelNamed(name, targets.location));
    scopes_.define(targets.name, std::move(all), targets.location);
  }
  void operator()(const ptx::Variable& variable) { scopes_.declare(variable); }
  void operator()(const ptx::Directive& directive) {
    constexpr std::string_view kMask = "\"used_bytes_mask ";
    const size_t at = directive.name == "pragma" ? directive.text.find(kMask) : std::string::npos;
    if (at != std::string::npos)
      usedBytes_ = std::strtoul(&directive.text[at + kMask.size()], nullptr, 0);
  }
  void operator()(ptx::ScopeBegin) { openScope(); }
  void operator()(ptx::ScopeEnd) { scopes_.close(); }

 private:
  // A parameter or result that is a register, and its place in the frame.
  struct Passed {
    const ptx::Variable* variable;
    Address address;
  };

  // An instruction for steps that the text does not have.
  const ptx::Instruction& implied(std::string opcode) {
    return *program_.impliedInstructions.emplace_back(std::make_shared<const ptx::Instruction>(
        ptx::Instruction{.opcode = std::move(opcode), .location = function_.location}));
  }

  void defineKernelParameters() {
    if (function_.parameters.size() > kMaxRegions)
      refuseUnknown(function_.location, "kernels with so many parameters");
    for (size_t i = 0; const ptx::Variable& parameter : function_.parameters) {
      scopes_.define(parameter.name, StaticAddress{Space::Param, regionAddress(Space::Param, i++)},
                     parameter.location);
    }
  }

  void defineSignature() {
    for (const ptx::Variable& result : function_.results)
      if (const std::optional<Passed> passed = definePassed(result))
        registerResults_.push_back(*passed);
    for (const ptx::Variable& parameter : function_.parameters) {
      const std::optional<Passed> passed = definePassed(parameter);
      if (!passed) continue;
      Decoder decoder(implied("ld"), linker_, scopes_, index_);
      emitLoad(decoder, passed->address, registerOf(parameter));
    }
  }

  std::optional<Passed> definePassed(const ptx::Variable& variable) {
    const FrameVariable place = scopes_.allocate(variable, kSignatureAlignment);
    if (variable.space != ptx::Space::Reg) {
      scopes_.define(variable.name, place, variable.location);
      return std::nullopt;
    }
    if (variable.vectorWidth != 1 || variable.registerCount)
      refuseUnknown(variable.location, "parameters that are vector registers");
    scopes_.declare(variable);
    return Passed{&variable, {Space::Local, kFrame, place.offset}};
  }

  Operand registerOf(const ptx::Variable& variable) {
    const std::optional<Symbol> symbol = scopes_.find(variable.name);
    const Register* found = std::get_if<Register>(&*symbol);
    if (!found) refuseMalformed(variable.location, fmt::format("'{}' is hidden", variable.name));
    return found->first;
  }

  void storeRegisterResults(const ptx::Instruction& ret) {
    for (const auto& [variable, address] : registerResults_) {
      Decoder decoder(ret, linker_, scopes_, index_);
      emitStore(decoder, address, registerOf(*variable));
    }
  }

  // A label can be used before it is defined, anywhere in its scope.
  void findLabels() {
    std::vector<size_t> open = {0};
    size_t count = 1;
    for (const ptx::Statement& statement : *function_.body) {
      if (const auto* label = std::get_if<ptx::Label>(&statement))
        labelsOfScope_[open.back()].push_back(label);
      if (std::holds_alternative<ptx::ScopeBegin>(statement)) open.push_back(count++);
      if (std::holds_alternative<ptx::ScopeEnd>(statement)) open.pop_back();
      if (open.size() > kMaxScopeDepth)
        refuseUnknown(function_.location,
                      fmt::format("braces that are nested more than {} deep", kMaxScopeDepth));
    }
  }

  void openScope() {
    scopes_.open();
    for (const ptx::Label* label : labelsOfScope_[nextScope_++]) {
      scopes_.define(label->name, Labels{{static_cast<uint32_t>(program_.labels.size())}},
                     label->location);
      program_.labels.push_back(0);
    }
  }

  uint32_t labelNamed(std::string_view name, Location location) {
    const std::optional<Symbol> symbol = scopes_.find(name);
    const Labels* found = symbol ? std::get_if<Labels>(&*symbol) : nullptr;
    if (!found) refuseMalformed(location, fmt::format("'{}' is not a label", name));
    return found->labels.front();
  }

  void decodeBody() {
    findLabels();
    openScope();
    for (const ptx::Statement& statement : *function_.body) std::visit(*this, statement);
    (*this)(implied("ret"));
  }

  Linker& linker_;
  Program& program_;
  size_t index_;
  const ptx::Function& function_;
  Scopes scopes_;
  std::vector<Passed> registerResults_;
  std::map<size_t, std::vector<const ptx::Label*>> labelsOfScope_;
  size_t nextScope_ = 0;
  uint32_t usedBytes_ = ~0U;  // For the next instruction.
};

Judgement judge(const Source& code, const Refusal& refusal) {
  const int line = refusal.location.line;
  if (refusal.kind == Refusal::Kind::Malformed)
    return ptx::badInput(code.errorAt(refusal.location, refusal.message), line);
  return {
      .verdict = Verdict::Unsupported,
      .kind = "unknown-instruction",
      .summary = fmt::format("the simulator does not know {}, PTX line {}", refusal.message, line),
      .evidence = {{"at", std::string(code.line(line))}},
      .line = line};
}

}  // namespace

Judged<Program> decode(const Source& code, const ptx::Module& module, const ptx::Function& kernel) {
  try {
    if (module.addressBits != 64) refuseUnknown(kernel.location, "kernels with 32-bit addresses");
    if (kernel.findAttribute("reqnctapercluster") || kernel.findAttribute("explicitcluster"))
      refuseUnknown(kernel.location, "clusters of blocks");
    Program program;
    program.steps.reserve(kernel.body->size() * 5 / 4);
    Linker linker(module, kernel, program);
    for (size_t i = 0; i < linker.functions().size(); ++i) {
      if (program.routines[i].isDefined) RoutineDecoder(linker, i).run();
      linker.initialiseVariables();
    }
    rankSteps(program);
    return program;
  } catch (const Refusal& refusal) {
    return std::unexpected(judge(code, refusal));
  }
}

}  // namespace tilefuzz::executor::sim
