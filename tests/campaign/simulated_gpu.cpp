// Puts the simulator behind the fake driver. Its modules are PTX, so `cat` stands in for ptxas.

#include <bit>
#include <cstring>

#include "executor/sim/simulator.h"
#include "ptx/parser.h"
#include "ptx/printer.h"
#include "tests/executor/gpu/fake_driver.h"

namespace tilefuzz {
namespace {

launch::Dim3 extentsOf(const std::array<unsigned, 3>& axes) { return {axes[0], axes[1], axes[2]}; }

// Parsing a whole batch for each launch would take most of a test's time.
const ptx::Module& parsed(const char* text) {
  static std::string last;
  static ptx::Module module;
  if (last != text) module = ptx::parse({"module", last = text}).value();
  return module;
}

bool simulate(const FakeLaunch& call) {
  const ptx::Module& whole = parsed(call.module);
  ptx::Module module{whole.version, whole.targets, whole.addressBits};
  for (const ptx::Item& item : whole.items)
    if (const auto* function = std::get_if<ptx::Function>(&item);
        function == nullptr || !function->isEntry || function->name == call.entry)
      module.items.push_back(item);

  // As on a GPU, shared memory comes in whole words, which the delayed twin counts on.
  for (ptx::Item& item : module.items)
    if (auto* function = std::get_if<ptx::Function>(&item); function != nullptr && function->body)
      for (ptx::Statement& statement : *function->body)
        if (auto* variable = std::get_if<ptx::Variable>(&statement);
            variable != nullptr && variable->space == ptx::Space::Shared)
          for (int64_t& extent : variable->extents) extent = (extent + 3) / 4 * 4;

  launch::Launch launch{call.entry, extentsOf(call.grid), extentsOf(call.block), call.sharedBytes};
  std::map<size_t, uint8_t*> memory;
  for (const ptx::Variable& parameter : module.findDefinition(call.entry)->parameters) {
    const int64_t size = parameter.byteSize();
    uint64_t bits = 0;
    std::memcpy(&bits, call.parameters[launch.arguments.size()], size);
    if (const auto found = call.buffers.find(bits); found != call.buffers.end()) {
      uint8_t* const bytes = memory[launch.arguments.size()] = std::bit_cast<uint8_t*>(bits);
      auto buffer =
          launch::Buffer::poisoned(parameter.name, ElementType::U8,
                                   {static_cast<int64_t>(found->second)}, launch::Access::InOut);
      buffer.bytes.assign(bytes, bytes + found->second);
      buffer.alignment = std::min<uint64_t>(bits & -bits, 16);
      launch.arguments.emplace_back(std::move(buffer));
      continue;
    }
    using enum ElementType;
    const ElementType element = size == 8   ? (isFloat(parameter.type) ? F64 : I64)
                                : size == 4 ? (isFloat(parameter.type) ? F32 : I32)
                                            : (size == 2 ? I16 : I8);
    launch.arguments.emplace_back(launch::Scalar{parameter.name, element, bits});
  }

  static const auto simulator = executor::makeSimulator();
  const Judged<executor::Runs> runs = simulator->run({"module", ptx::print(module)}, launch);
  if (!runs) return false;
  for (const auto& [position, bytes] : memory)
    std::ranges::copy(std::get<launch::Buffer>(runs->front()[position]).bytes, bytes);
  return true;
}

}  // namespace
}  // namespace tilefuzz

bool runFakeLaunch(const FakeLaunch& launch) { return tilefuzz::simulate(launch); }
