#include "executor/sim/machine/special_registers.h"

#include <algorithm>
#include <utility>

namespace tilefuzz::executor::sim {
namespace {

using launch::Dim3;
using At = const ThreadPosition&;

// Those of an A100.
constexpr uint32_t kMultiprocessors = 108;
constexpr uint32_t kWarpsPerMultiprocessor = 64;

uint32_t inBlock(At at) { return at.id & lowBits(kThreadBits); }
int laneOf(At at) { return static_cast<int>(at.id % kLanes); }

uint32_t xOf(uint32_t index, const Dim3& size) { return index % static_cast<uint32_t>(size.x); }
uint32_t yOf(uint32_t index, const Dim3& size) {
  return index / static_cast<uint32_t>(size.x) % static_cast<uint32_t>(size.y);
}
uint32_t zOf(uint32_t index, const Dim3& size) {
  return index / static_cast<uint32_t>(size.x * size.y);
}

struct Row {
  std::string_view name;
  SpecialValue value;
};

constexpr auto kRows = std::to_array<Row>({
    {"%tid.x", [](At at) { return xOf(inBlock(at), at.launch.block); }},
    {"%tid.y", [](At at) { return yOf(inBlock(at), at.launch.block); }},
    {"%tid.z", [](At at) { return zOf(inBlock(at), at.launch.block); }},
    {"%ctaid.x", [](At at) { return xOf(blockOf(at.id), at.launch.grid); }},
    {"%ctaid.y", [](At at) { return yOf(blockOf(at.id), at.launch.grid); }},
    {"%ctaid.z", [](At at) { return zOf(blockOf(at.id), at.launch.grid); }},
    {"%ntid.x", [](At at) -> uint32_t { return at.launch.block.x; }},
    {"%ntid.y", [](At at) -> uint32_t { return at.launch.block.y; }},
    {"%ntid.z", [](At at) -> uint32_t { return at.launch.block.z; }},
    {"%nctaid.x", [](At at) -> uint32_t { return at.launch.grid.x; }},
    {"%nctaid.y", [](At at) -> uint32_t { return at.launch.grid.y; }},
    {"%nctaid.z", [](At at) -> uint32_t { return at.launch.grid.z; }},
    {"%laneid", [](At at) -> uint32_t { return laneOf(at); }},
    {"%warpid", [](At at) -> uint32_t { return inBlock(at) / kLanes; }},
    {"%nwarpid", [](At) { return kWarpsPerMultiprocessor; }},
    {"%smid", [](At at) { return blockOf(at.id) % kMultiprocessors; }},
    {"%nsmid", [](At) { return kMultiprocessors; }},
    {"%gridid", [](At) { return 1U; }},
    {"%lanemask_eq", [](At at) { return laneBit(laneOf(at)); }},
    {"%lanemask_lt", [](At at) -> uint32_t { return lowBits(laneOf(at)); }},
    {"%lanemask_le", [](At at) -> uint32_t { return lowBits(laneOf(at) + 1); }},
    {"%lanemask_ge", [](At at) -> uint32_t { return ~lowBits(laneOf(at)); }},
    {"%lanemask_gt", [](At at) -> uint32_t { return ~lowBits(laneOf(at) + 1); }},
    {"%dynamic_smem_size", [](At at) -> uint32_t { return at.launch.dynamicSharedBytes; }},
});

}  // namespace

SpecialValue findSpecialRegister(std::string_view name) {
  const auto* const row = std::ranges::find(kRows, name, &Row::name);
  return row == kRows.end() ? nullptr : row->value;
}

}  // namespace tilefuzz::executor::sim
