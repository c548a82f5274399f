// Branches, calls and exits. A call passes its arguments and results through the callee's frame.
#include <algorithm>

#include "executor/sim/decode/scopes.h"
#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/transfer.h"
#include "executor/sim/machine/grid.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr int kCallCost = 64;
constexpr size_t kMaxCallDepth = 1024;

[[noreturn]] void stop(Warp& warp, int lane, Verdict verdict, std::string kind,
                       std::string_view does) {
  warp.grid().reporter.stop(verdict, std::move(kind), warp.stamp(lane), does);
}

// Sends each lane to its own target.
void scatter(Warp& warp, LaneMask lanes, const PerLane<Pc>& targets) {
  while (lanes != 0) {
    const Pc target = targets[firstLane(lanes)];
    LaneMask alike = 0;
    for (const int lane : LanesOf(lanes))
      if (targets[lane] == target) alike |= laneBit(lane);
    warp.jump(alike, target);
    lanes &= ~alike;
  }
}

class Branch final : public Operation {
 public:
  explicit Branch(uint32_t label) : label_(label) {}

  void run(Warp& warp, LaneMask lanes) const override {
    warp.jump(lanes, warp.grid().program.labels[label_]);
  }

 private:
  uint32_t label_;
};

class IndexedBranch final : public Operation {
 public:
  explicit IndexedBranch(Operand index) : index_(index) {}

  void run(Warp& warp, LaneMask lanes) const override {
    warp.rely(index_, lanes, Use::Branch);
    const Program& program = warp.grid().program;
    const std::vector<uint32_t>& labels = program.steps[warp.site()].targets;
    PerLane<Pc> targets;
    for (const int lane : LanesOf(lanes)) {
      const uint64_t index = warp.registers.bits(index_, lane);
      if (index >= labels.size())
        stop(warp, lane, Verdict::IllegalAccess, "bad-jump", "jumps past the end of its table");
      targets[lane] = program.labels[labels[index]];
    }
    scatter(warp, lanes, targets);
  }

 private:
  Operand index_;
};

class Call final : public Operation {
 public:
  explicit Call(Operand callee) : callee_(callee) {}

  void run(Warp& warp, LaneMask lanes) const override {
    warp.rely(callee_, lanes, Use::Branch);
    PerLane<Pc> targets;
    for (const int lane : LanesOf(lanes)) {
      const Routine& callee = calleeOf(warp, lane);
      enter(warp, lane, callee);
      targets[lane] = callee.entry;
    }
    scatter(warp, lanes, targets);
  }

 private:
  const Routine& calleeOf(Warp& warp, int lane) const {
    const std::vector<Routine>& routines = warp.grid().program.routines;
    const uint64_t index = warp.registers.bits(callee_, lane) - kCodeAddress;
    if (index == 0 || index >= routines.size())
      stop(warp, lane, Verdict::IllegalAccess, "bad-jump", "calls an address that is no function");
    const Routine& callee = routines[index];
    if (callee.isDefined) return callee;
    if (callee.name == "__assertfail")
      stop(warp, lane, Verdict::IllegalAccess, "trap", "fails an assertion");
    stop(warp, lane, Verdict::Unsupported, "external-call",
         "calls " + std::string(callee.name) + ", which the module does not define");
  }

  static void enter(Warp& warp, int lane, const Routine& callee) {
    Registers& registers = warp.registers;
    CallStack& stack = warp.stacks[lane];
    const uint32_t frame = registers.bits(kCalleeFrame, lane);
    const int64_t end = frame - kStackAddress + callee.frameBytes + callee.calleeSignatureBytes;
    if (end > kMaxStackBytes || stack.calls.size() == kMaxCallDepth)
      stop(warp, lane, Verdict::IllegalAccess, "stack-overflow", "overflows its stack");
    CallStack::Call call{.returnTo = warp.site() + 1,
                         .callee = &callee,
                         .callerFrame = static_cast<uint32_t>(registers.bits(kFrame, lane)),
                         .callerEnd = stack.memory.end};
    if (std::ranges::find(stack.calls, &callee, &CallStack::Call::callee) != stack.calls.end()) {
      for (Slot slot = callee.firstSlot; slot < callee.endSlot; ++slot)
        call.saved.push_back(registers.get({slot, 32}, lane));
    }
    stack.calls.push_back(std::move(call));
    stack.memory.growStack(frame - kStackAddress + callee.signatureBytes, end);
    registers.set(kFrame, lane, {frame});
    registers.set(kCalleeFrame, lane, {static_cast<uint64_t>(frame + callee.frameBytes)});
  }

  Operand callee_;
};

class Return final : public Operation {
  void run(Warp& warp, LaneMask lanes) const override {
    Registers& registers = warp.registers;
    PerLane<Pc> targets;
    for (const int lane : LanesOf(lanes)) {
      CallStack& stack = warp.stacks[lane];
      const CallStack::Call& call = stack.calls.back();
      for (Slot slot = call.callee->firstSlot; const Value& value : call.saved)
        registers.set({slot++, 32}, lane, value);
      registers.set(kCalleeFrame, lane, registers.get(kFrame, lane));
      registers.set(kFrame, lane, {call.callerFrame});
      stack.memory.end = call.callerEnd;
      targets[lane] = call.returnTo;
      stack.calls.pop_back();
    }
    scatter(warp, lanes, targets);
  }
};

class Exit final : public Operation {
  void run(Warp& warp, LaneMask lanes) const override { warp.exit(lanes); }
};

class Trap final : public Operation {
  void run(Warp& warp, LaneMask lanes) const override {
    stop(warp, firstLane(lanes), Verdict::IllegalAccess, "trap", "runs into a trap");
  }
};

// The next step follows such a step only for lanes whose guard is false.
void leave(Step& step, std::vector<uint32_t> targets = {}) {
  step.fallsThrough = step.guard.bits != 0;
  step.targets = std::move(targets);
}

void decodeBranch(Decoder& d) {
  d.accept("uni");
  std::vector<uint32_t> labels = d.labels(0);
  Step& step = d.emit<Branch>(1, labels.front());
  leave(step, std::move(labels));
}

void decodeIndexedBranch(Decoder& d) {
  d.expect("idx");
  d.accept("uni");
  std::vector<uint32_t> labels = d.labels(1);
  leave(d.emit<IndexedBranch>(kAccessCost, d.source(0, Type::U32)), std::move(labels));
}

// A result or an argument of a call: a register, a constant, or a variable in the caller's frame.
class Passed {
 public:
  // Takes its place in the callee's frame, from `end` on.
  Passed(Decoder& d, const ptx::Operand& operand, int64_t& end)
      : d_(d), operand_(operand), variable_(d.frameVariable(operand, bytes_)) {
    if (!variable_) {
      const int bits =
          d.registerBits(operand).value_or(operand.kind == ptx::Operand::Kind::Float32 ? 32 : 64);
      for (const Type one : {Type::Pred, Type::B8, Type::B16, Type::B32})
        if (bitWidth(one) == bits) type_ = one;
      bytes_ = (bits + 7) / 8;
    }
    place_ = {Space::Local, kCalleeFrame, end};
    end += alignUp(bytes_, kSignatureAlignment);
  }

  void send() const {
    if (variable_)
      copyWords(place_, *variable_);
    else
      emitStore(d_, place_, d_.source(operand_, type_));
  }

  void receive() const {
    if (variable_)
      copyWords(*variable_, place_);
    else
      emitLoad(d_, place_, d_.result(operand_, type_));
  }

 private:
  void copyWords(Address to, Address from) const {
    const Operand word{kDiscard, 32};
    for (int64_t done = 0; done < bytes_; done += 4, to.offset += 4, from.offset += 4) {
      emitLoad(d_, from, word);
      emitStore(d_, to, word);
    }
  }

  Decoder& d_;
  const ptx::Operand& operand_;
  int64_t bytes_ = 0;
  std::optional<Address> variable_;
  Type type_ = Type::B64;
  Address place_;
};

void decodeCall(Decoder& d) {
  d.accept("uni");
  size_t next = 0;
  int64_t end = 0;
  const auto list = [&] {
    std::vector<Passed> all;
    if (next < d.operandCount() && d.operand(next).kind == ptx::Operand::Kind::List)
      for (const ptx::Operand& element : d.operand(next++).elements)
        all.emplace_back(d, element, end);
    return all;
  };
  const std::vector<Passed> results = list();
  const Operand callee = d.source(next++, Type::U64);
  for (const Passed& argument : list()) argument.send();
  // The prototype, or the list of possible callees, adds nothing.
  if (next < d.operandCount()) d.operand(next);
  if (end > kMaxStackBytes) d.unsupported();
  d.routine().calleeSignatureBytes = std::max(d.routine().calleeSignatureBytes, end);
  d.emit<Call>(kCallCost, callee);
  for (const Passed& result : results) result.receive();
}

void decodeReturn(Decoder& d) {
  d.accept("uni");
  leave(d.inKernel() ? d.emit<Exit>(1) : d.emit<Return>(kCallCost));
}

// Sleeping orders nothing.
void decodeSleep(Decoder& d) { d.source(0, d.type({Type::U32})); }

}  // namespace

std::span<const Opcode> controlOpcodes() {
  static constexpr auto kOpcodes =
      std::to_array<Opcode>({{"bra", decodeBranch},
                             {"brx", decodeIndexedBranch},
                             {"call", decodeCall},
                             {"ret", decodeReturn},
                             {"exit", [](Decoder& d) { leave(d.emit<Exit>(1)); }},
                             {"trap", [](Decoder& d) { leave(d.emit<Trap>(1)); }},
                             {"nanosleep", decodeSleep}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
