#include "executor/sim/machine/grid.h"

#include <algorithm>

#include "executor/sim/control_flow.h"
#include "ptx/binding.h"

namespace tilefuzz::executor::sim {
namespace {

// How far a pass goes on after a finding, to meet a race that explains it.
constexpr uint64_t kWorkAfterFinding = 1 << 22;

// Blocks that wait for each other must all be resident. An H100 holds this many warps.
constexpr size_t kMaxResidentWarps = 132 * 64;
constexpr size_t kMaxResidentBytes = size_t{1} << 30;

size_t maxResidentBlocks(const Program& program, const launch::Launch& launch) {
  const size_t warps = alignUp(launch.block.count(), kLanes) / kLanes;
  size_t sharedBytes = launch.dynamicSharedBytes;
  for (const StaticVariable& variable : program.sharedVariables) sharedBytes += variable.bytes;
  const size_t warpBytes = sizeof(Warp) + program.slotNames.size() * sizeof(Plane) +
                           2 * kLanes * program.routines.front().frameBytes;
  const size_t blockBytes = warps * warpBytes + sharedBytes / 4 * (sizeof(History) + 8);
  return std::clamp<size_t>(kMaxResidentBytes / blockBytes, 1, kMaxResidentWarps / warps);
}

}  // namespace

Grid::Grid(const Program& code, const ptx::Binding& binding, const launch::Launch& description,
           const SimulatorOptions& options, Hindsight& hindsight, Workspace& workspace)
    : program(code),
      launch(description),
      stepLimit(options.stepLimit),
      reporter(code, description),
      races(options, reporter, hindsight.lateWrites),
      retryLoops(hindsight.retryLoops),
      workspace_(workspace) {
  const size_t regionCount = program.globalVariables.size() + launch.arguments.size();
  workspace.global.resize(std::max(workspace.global.size(), regionCount));
  workspace.shadows.resize(workspace.global.size());
  placeVariables();
  placeArguments(binding);
}

Region& Grid::addGlobal(std::string_view name) {
  Region& region = workspace_.global[globalCount_++];
  region.name = name;
  region.begin = 0;
  region.isWritable = false;
  region.shadow = nullptr;
  return region;
}

void Grid::placeVariables() {
  for (const StaticVariable& variable : program.globalVariables) {
    Region& region = addGlobal(variable.name);
    region.holdWritten(variable.bytes, variable.initial);
    watch(region, workspace_.shadows[globalCount_ - 1]);
  }
  for (const StaticVariable& variable : program.constVariables) {
    constants_.push_back({.name = variable.name, .space = Space::Const});
    constants_.back().holdWritten(variable.bytes, variable.initial);
  }
}

void Grid::placeArguments(const ptx::Binding& binding) {
  std::vector<uint64_t> addresses(launch.arguments.size());
  for (size_t i = 0; i < addresses.size(); ++i) {
    const auto* buffer = std::get_if<launch::Buffer>(&launch.arguments[i]);
    if (!buffer) continue;
    const size_t index = globalCount_;
    Region& region = addGlobal(buffer->name);
    // The address has no more alignment than was promised.
    region.begin = buffer->alignment % kMaxAccessBytes;
    const auto bytes = static_cast<int64_t>(buffer->bytes.size());
    region.holdWritten(bytes, buffer->bytes);
    if (buffer->access == launch::Access::Out) region.doubts.assign(region.words.size(), ~0U);
    if (buffer->access != launch::Access::In) watch(region, workspace_.shadows[index]);
    addresses[i] = regionAddress(Space::Global, index) + region.begin;
  }
  for (const std::vector<uint8_t>& bytes : ptx::parameterBytes(binding, launch, addresses)) {
    const std::string& name = binding.entry->parameters[parameters_.size()].name;
    parameters_.push_back({.name = name, .space = Space::Param});
    parameters_.back().holdWritten(static_cast<int64_t>(bytes.size()), bytes);
  }
}

void Grid::watch(Region& region, Shadow& shadow) {
  shadow.reset(region.words.size());
  region.shadow = &shadow;
  region.isWritable = true;
  region.identity = nextIdentity_;
  nextIdentity_ += region.words.size();
}

std::vector<launch::Argument> Grid::arguments() const {
  std::vector<launch::Argument> result = launch.arguments;
  size_t index = program.globalVariables.size();
  for (launch::Argument& argument : result)
    if (auto* buffer = std::get_if<launch::Buffer>(&argument))
      std::ranges::copy(workspace_.global[index++].contents(), buffer->bytes.begin());
  return result;
}

void Grid::run() {
  try {
    schedule();
  } catch (const Halt&) {
    return;
  }
}

// Blocks run one after another. Only while some cannot finish, as at a barrier of the whole grid,
// are more let in beside them.
void Grid::schedule() {
  const size_t mostResident = maxResidentBlocks(program, launch);
  std::vector<Block*> resident;
  uint64_t workAtProgress = 0;
  for (size_t wanted = 1; !hasSeenEnough();) {
    while (resident.size() < std::min(wanted, mostResident) && nextBlock_ < launch.grid.count())
      admitBlock(resident);
    if (resident.empty()) return;
    bool allSpin = true;
    const size_t running = resident.size();
    const uint64_t changesBefore = changes;
    std::erase_if(resident, [&](Block* block) {
      const Block::Status status = block->run(stepLimit / 4 + 1);
      allSpin &= status == Block::Status::Spinning;
      if (status == Block::Status::Finished) idleBlocks_.push_back(block);
      return status == Block::Status::Finished;
    });
    if (!allSpin || changes != changesBefore) workAtProgress = work;
    if (work - workAtProgress > stepLimit) {
      reporter.stop(Verdict::Hang, "endless-wait", resident.front()->anyThread(),
                    "waits for a change to memory that no thread makes");
    }
    wanted = resident.size() < running ? 1 : running + (allSpin ? running : 1);
  }
}

void Grid::admitBlock(std::vector<Block*>& resident) {
  if (idleBlocks_.empty()) {
    if (loadedBlocks_ == workspace_.blocks.size())
      workspace_.blocks.push_back(std::make_unique<Block>());
    idleBlocks_.push_back(workspace_.blocks[loadedBlocks_++].get());
    idleBlocks_.back()->load(*this);
  }
  resident.push_back(idleBlocks_.back());
  idleBlocks_.pop_back();
  resident.back()->start(nextBlock_++);
}

Time Grid::tick(Stamp at) {
  if (now_ + 1 == kInFlight)
    reporter.stop(Verdict::Unsupported, "too-large", at, "synchronises more often than we count");
  return ++now_;
}

bool Grid::hasSeenEnough() {
  if (!reporter.finding()) return false;
  if (!workAtFinding_) workAtFinding_ = work;
  return work - *workAtFinding_ > kWorkAfterFinding;
}

bool Grid::canReach(Pc from, Pc to) {
  const auto [answer, isNew] = reachable_.try_emplace({from, to});
  if (isNew) answer->second = sim::canReach(program, from, to);
  return answer->second;
}

}  // namespace tilefuzz::executor::sim
