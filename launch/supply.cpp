#include "launch/supply.h"

namespace tilefuzz::launch {
namespace {

// Kernels build tensor maps there, which need 128 bytes. This is what an allocator gives.
constexpr int kScratchAlignment = 256;

}  // namespace

Launch supply(Launch launch, std::vector<Argument> inputs) {
  launch.arguments = std::move(inputs);
  if (!launch.bindings) return launch;
  for (Binding& binding : *launch.bindings) {
    const auto* scratch = std::get_if<Scratch>(&binding);
    if (scratch == nullptr || scratch->bytes == 0) continue;
    Buffer buffer = Buffer::poisoned("scratch", ElementType::U8, {scratch->bytes}, Access::Out);
    buffer.alignment = kScratchAlignment;
    binding = ArgumentAt{launch.arguments.size()};
    launch.arguments.emplace_back(std::move(buffer));
  }
  return launch;
}

std::vector<Binding> bindingsOf(const Launch& launch) {
  if (launch.bindings) return *launch.bindings;
  std::vector<Binding> bindings(launch.arguments.size());
  for (size_t position = 0; position < bindings.size(); ++position)
    bindings[position] = ArgumentAt{position};
  return bindings;
}

}  // namespace tilefuzz::launch
