// Why code cannot be decoded. It is thrown, and `decode` turns it into a judgement.
#pragma once

#include <string>

#include "diagnostic/source.h"

namespace tilefuzz::executor::sim {

struct Refusal {
  enum class Kind : uint8_t { Malformed, Unsupported };

  Kind kind;
  Location location;
  std::string message;
};

[[noreturn]] inline void refuseMalformed(Location location, std::string message) {
  throw Refusal{Refusal::Kind::Malformed, location, std::move(message)};
}

// The message continues "the simulator does not know".
[[noreturn]] inline void refuseUnknown(Location location, std::string what) {
  throw Refusal{Refusal::Kind::Unsupported, location, std::move(what)};
}

}  // namespace tilefuzz::executor::sim
