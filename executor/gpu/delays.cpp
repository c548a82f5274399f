#include "executor/gpu/delays.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <set>

#include "executor/gpu/job.h"
#include "ptx/parser.h"

namespace tilefuzz::executor::gpu {
namespace {

using ptx::Instruction;
using ptx::Statement;
using ptx::Variable;

constexpr int kFirstChipThatSleeps = 70;
constexpr const char* kSeedParameter = "delay$seed";

// Gives each warp of each block a generator of its own.
constexpr const char* kSeeding = R"(
  .reg .b32 %delay$state, %delay$count, %delay$thread, %delay$a, %delay$b, %delay$low, %delay$high;
  .reg .pred %delay$p;
  mov.u32 %delay$thread, %tid.z;
  mov.u32 %delay$a, %ntid.y;
  mov.u32 %delay$b, %tid.y;
  mad.lo.u32 %delay$thread, %delay$thread, %delay$a, %delay$b;
  mov.u32 %delay$a, %ntid.x;
  mov.u32 %delay$b, %tid.x;
  mad.lo.u32 %delay$thread, %delay$thread, %delay$a, %delay$b;
  ld.param.u32 %delay$state, [delay$seed];
  mov.u32 %delay$a, %ctaid.x;
  mad.lo.u32 %delay$state, %delay$state, 7919, %delay$a;
  shr.u32 %delay$a, %delay$thread, 5;
  mad.lo.u32 %delay$state, %delay$state, 32, %delay$a;
  mul.lo.u32 %delay$state, %delay$state, 0x9E3779B1;
  shr.u32 %delay$a, %delay$state, 15;
  xor.b32 %delay$state, %delay$state, %delay$a;
  mov.u32 %delay$count, 63;
)";

// Draws a number below the count of delays so far, and sleeps for up to 8 microseconds if it is
// below 32. So half of the first draws sleep, yet a loop of n barriers sleeps only about 32 ln n
// times, and cannot keep the GPU from the other workers.
constexpr const char* kDelay = R"(
  mad.lo.u32 %delay$state, %delay$state, 747796405, 2891336453;
  add.u32 %delay$count, %delay$count, 1;
  mul.hi.u32 %delay$a, %delay$state, %delay$count;
  setp.lt.u32 %delay$p, %delay$a, 32;
  shl.b32 %delay$a, %delay$a, 8;
  selp.b32 %delay$a, %delay$a, 0, %delay$p;
  nanosleep.u32 %delay$a;
)";

// Widens [low, high) to hold one variable.
constexpr const char* kSpanVariable = R"(
  mov.u32 %delay$a, {};
  mov.u32 %delay$b, {};
  min.u32 %delay$low, %delay$low, %delay$a;
  add.u32 %delay$a, %delay$a, %delay$b;
  max.u32 %delay$high, %delay$high, %delay$a;
)";

// Shared memory is handed out in whole words, so the last one may be filled to its end.
constexpr const char* kPoisonSpan = R"(
  and.b32 %delay$low, %delay$low, -4;
  mad.lo.u32 %delay$low, %delay$thread, 4, %delay$low;
  mov.u32 %delay$a, %ntid.x;
  mov.u32 %delay$b, %ntid.y;
  mul.lo.u32 %delay$a, %delay$a, %delay$b;
  mov.u32 %delay$b, %ntid.z;
  mul.lo.u32 %delay$a, %delay$a, %delay$b;
delay$poison:
  setp.lt.u32 %delay$p, %delay$low, %delay$high;
  @%delay$p st.shared.u32 [%delay$low], {};
  mad.lo.u32 %delay$low, %delay$a, 4, %delay$low;
  @%delay$p bra delay$poison;
  bar.sync 0;
)";

void append(std::vector<Statement>& body, const std::string& text) {
  std::vector<Statement> statements = ptx::parseStatements({"delays", text}).value();
  std::ranges::move(statements, std::back_inserter(body));
}

bool linesUpWarps(const Statement& statement) {
  const auto* instruction = std::get_if<Instruction>(&statement);
  if (instruction == nullptr) return false;
  if (instruction->opcode == "bar" || instruction->opcode == "barrier")
    return !instruction->has("warp");
  return instruction->opcode == "mbarrier" &&
         (instruction->has("test_wait") || instruction->has("try_wait"));
}

// The names that a function mentions, and that the functions which it may call do.
void collectNames(const ptx::Module& module, const ptx::Function& function,
                  std::set<std::string>& names) {
  const auto collect = [&](this const auto& self, const ptx::Operand& operand) -> void {
    for (const ptx::Operand& element : operand.elements) self(element);
    if (operand.name.starts_with('%') || !names.insert(operand.name).second) return;
    if (const ptx::Function* callee = module.findDefinition(operand.name))
      collectNames(module, *callee, names);
  };
  for (const Statement& statement : *function.body)
    if (const auto* instruction = std::get_if<Instruction>(&statement))
      for (const ptx::Operand& operand : instruction->operands) collect(operand);
}

// The shared variables that the entry uses, of those that `declarations` and the module declare.
// Naming any other would make ptxas allocate it.
std::vector<const Variable*> sharedVariables(const ptx::Module& module, const ptx::Function& entry,
                                             const std::vector<Statement>& declarations) {
  std::set<std::string> names;
  collectNames(module, entry, names);
  std::vector<const Variable*> variables;
  const auto consider = [&](const auto& node) {
    const auto* variable = std::get_if<Variable>(&node);
    if (variable != nullptr && variable->space == ptx::Space::Shared &&
        names.contains(variable->name))
      variables.push_back(variable);
  };
  std::ranges::for_each(module.items, consider);
  std::ranges::for_each(declarations, consider);
  return variables;
}

std::string poisoning(const std::vector<const Variable*>& variables) {
  std::string text = "mov.u32 %delay$low, -1; mov.u32 %delay$high, 0;";
  for (const Variable* variable : variables) {
    const int64_t size = variable->byteSize();
    text += fmt::format(kSpanVariable, variable->name,
                        size == 0 ? "%dynamic_smem_size" : std::to_string(size));
  }
  return text + fmt::format(kPoisonSpan, 0x01010101U * launch::kPoisonByte);
}

bool canSleep(const ptx::Module& module) {
  return std::ranges::any_of(module.targets, [](const std::string& target) {
    return target.starts_with("sm_") &&
           std::strtol(&target[3], nullptr, 10) >= kFirstChipThatSleeps;
  });
}

}  // namespace

std::optional<ptx::Function> delayedTwin(const ptx::Module& module, const ptx::Function& entry) {
  // The entry's own shared variables move to the top, where the poisoning can name them.
  std::vector<Statement> declarations;
  std::vector<const Statement*> rest;
  int depth = 0;
  for (const Statement& statement : *entry.body) {
    if (std::holds_alternative<ptx::ScopeBegin>(statement)) ++depth;
    if (std::holds_alternative<ptx::ScopeEnd>(statement)) --depth;
    if (depth == 0 && std::holds_alternative<Variable>(statement))
      declarations.push_back(statement);
    else
      rest.push_back(&statement);
  }
  const std::vector<const Variable*> shared = sharedVariables(module, entry, declarations);
  if (!canSleep(module) || (shared.empty() && std::ranges::none_of(*entry.body, linesUpWarps)))
    return std::nullopt;

  std::vector<Statement> body = declarations;
  append(body, kSeeding + (shared.empty() ? "" : poisoning(shared)) + kDelay);
  for (const Statement* statement : rest) {
    body.push_back(*statement);
    if (linesUpWarps(*statement)) append(body, kDelay);
  }

  ptx::Function twin = entry;
  twin.name = delayedName(entry.name);
  twin.parameters.push_back(
      {.space = ptx::Space::Param, .type = ptx::Type::U32, .name = kSeedParameter});
  // Unrolling is much of ptxas's work, and the twin's speed does not matter.
  twin.pragmas.push_back({"pragma", R"( "nounroll";)"});
  twin.body = std::move(body);
  return twin;
}

}  // namespace tilefuzz::executor::gpu
