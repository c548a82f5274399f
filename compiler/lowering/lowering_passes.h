// The back half of the compiler, which takes tiles down to the threads that hold them.
#pragma once

#include <string>

#include "compiler/pass.h"

namespace tilefuzz::compiler {

// Thrown by a pass for a program that it declines, and turned into a verdict by the driver.
struct Rejection {
  std::string kind;
  std::string summary;
};

// In the order in which they run.
extern const Pass kIsolateTiles;
extern const Pass kPipelineLoops;
extern const Pass kLowerDots;
extern const Pass kAssignLayouts;
extern const Pass kLowerReductions;
extern const Pass kLowerScans;
extern const Pass kConvertLayouts;
extern const Pass kSwizzleShared;
extern const Pass kVectorizeAccesses;
extern const Pass kFindUniform;
extern const Pass kAllocateShared;
extern const Pass kInsertBarriers;
extern const Pass kRemoveBarriers;
extern const Pass kLowerTiles;

}  // namespace tilefuzz::compiler
