#include "executor/gpu/resources.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "process/command.h"
#include "ptx/parser.h"

namespace tilefuzz::executor::gpu {
namespace {

using namespace std::chrono_literals;

// Of all the numbers that stand before `unit`, as in "24 bytes spill stores".
std::optional<int64_t> sumOf(const std::string& log, std::string_view unit) {
  std::optional<int64_t> sum;
  for (size_t at = log.find(unit); at != std::string::npos; at = log.find(unit, at + 1)) {
    const size_t start = log.find_last_not_of("0123456789", at - 1) + 1;
    if (start < at) sum = sum.value_or(0) + std::strtoll(&log[start], nullptr, 10);
  }
  return sum;
}

}  // namespace

Judged<Resources> countResources(Assembler assembler, const Source& code,
                                 const launch::Launch& launch) {
  const Result<ptx::Module> module = ptx::parse(code);
  if (!module) return std::unexpected(ptx::badInput(module.error()));
  for (const std::string& target : module->targets)
    if (target.starts_with("sm_"))
      assembler.chip = std::max<int>(assembler.chip, std::strtol(&target[3], nullptr, 10));
  process::Command command = assembler.command(*module, launch, /*withTwin=*/false);
  command.arguments.emplace_back("--verbose");
  Judged<process::Completed> done = assemble(command, code);
  if (!done) return std::unexpected(done.error());

  const std::string& log = done->ending.log;
  const std::optional<int64_t> registers =
      sumOf(log.substr(std::min(log.find("Used "), log.size())), " registers");
  if (!registers)
    return std::unexpected(
        Judgement{Verdict::Unsupported, "no-counts", "ptxas gives no count of registers"});
  return Resources{
      *registers,
      sumOf(log, " bytes spill stores").value_or(0) + sumOf(log, " bytes spill loads").value_or(0),
      sumOf(log, " bytes smem").value_or(0) + launch.dynamicSharedBytes, std::move(done->output)};
}

Result<int64_t> countLiveRegisters(const std::string& nvdisasm, const std::string& cubin) {
  const Result<process::Completed> done = process::run(
      {{nvdisasm, "--print-code", "--print-life-ranges", "--life-range-mode=count", "/dev/stdin"}},
      120s, cubin);
  if (!done) return std::unexpected(done.error());
  if (!done->ending.succeeded())
    return failure("nvdisasm {}: {}", done->ending.describe(),
                   done->ending.log.substr(0, done->ending.log.find('\n')));
  // Each line ends in a row of a table, whose first column counts the general registers.
  constexpr std::string_view kRow = "// |";
  int64_t peak = 0;
  std::istringstream lines(done->output);
  for (std::string line; std::getline(lines, line);)
    if (const size_t row = line.find(kRow); row != std::string::npos)
      peak = std::max<int64_t>(peak, std::strtoll(&line[row + kRow.size()], nullptr, 10));
  if (peak == 0) return failure("nvdisasm gives no count of live registers");
  return peak;
}

Result<int64_t> countBranches(const Source& code) {
  const Result<ptx::Module> module = ptx::parse(code);
  if (!module) return std::unexpected(module.error());
  const auto chooses = [](const ptx::Statement& statement) {
    const auto* one = std::get_if<ptx::Instruction>(&statement);
    return one != nullptr && ((one->opcode == "bra" && one->guard) || one->opcode == "brx");
  };
  int64_t count = 0;
  for (const ptx::Item& item : module->items)
    if (const auto* function = std::get_if<ptx::Function>(&item); function && function->body)
      count += std::ranges::count_if(*function->body, chooses);
  return count;
}

}  // namespace tilefuzz::executor::gpu
