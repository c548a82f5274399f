#include "diagnostic/error.h"

#include <cerrno>
#include <system_error>

namespace tilefuzz {

std::unexpected<Error> systemFailure(const std::string& what) {
  return failure("{}: {}", what, std::generic_category().message(errno));
}

}  // namespace tilefuzz
