// The ways in which a program can lack one right answer, as Judgement::kind names them.
#pragma once

#include <array>
#include <string_view>

namespace tilefuzz::oracle::kind {

inline constexpr std::string_view kBadInput = "bad-input";  // A `file(…)` that does not load.
inline constexpr std::string_view kStepLimit = "step-limit";
inline constexpr std::string_view kOutOfBounds = "out-of-bounds";
inline constexpr std::string_view kUnwrittenRead = "unwritten-read";

inline constexpr std::string_view kSharedRace = "shared-race";
inline constexpr std::string_view kGlobalRace = "global-race";  // A barrier may cure it.
inline constexpr std::string_view kBlockRace = "block-race";    // Between two blocks.
inline constexpr std::string_view kTileRace = "tile-race";      // A scatter into a `var` tile.
inline constexpr std::string_view kStagesRace = "stages-race";

inline constexpr std::string_view kSignedOverflow = "signed-overflow";
inline constexpr std::string_view kDivisionByZero = "division-by-zero";
inline constexpr std::string_view kShiftCount = "shift-count";
inline constexpr std::string_view kLoopStep = "loop-step";  // Not positive at run time.
inline constexpr std::string_view kLoopOverflow = "loop-overflow";

inline constexpr std::string_view kCastRange = "cast-range";
inline constexpr std::string_view kDoubleRounding = "double-rounding";
inline constexpr std::string_view kSpecialFloat = "special-float";  // NaN, infinite or subnormal.
inline constexpr std::string_view kSignedZero = "signed-zero";
inline constexpr std::string_view kExtraPrecision = "extra-precision";  // Or a fused multiply-add.
inline constexpr std::string_view kSumOrder = "sum-order";
inline constexpr std::string_view kDotPrecision = "dot-precision";  // Not exact in tf32.
inline constexpr std::string_view kInexactUse = "inexact-use";      // Of a value with a bound.

inline constexpr std::string_view kAtomicOrder = "atomic-order";
inline constexpr std::string_view kTicketUse = "ticket-use";
inline constexpr std::string_view kUnorderedUse = "unordered-use";

// Those that do no harm on a chip, where nothing uses the value.
inline constexpr std::array kOfOneValue = {kSignedOverflow, kShiftCount,   kCastRange,
                                           kDoubleRounding, kSpecialFloat, kSignedZero,
                                           kExtraPrecision, kInexactUse};

}  // namespace tilefuzz::oracle::kind
