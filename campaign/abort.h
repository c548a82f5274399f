// How a campaign gives up on a full disk or a broken store. Each entry point turns it into an
// error value, so it never leaves this library.
#pragma once

#include <stdexcept>

#include "diagnostic/error.h"

namespace tilefuzz::campaign {

struct Abort : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class T>
T orAbort(Result<T> result) {
  if (!result) throw Abort(result.error().message);
  return *std::move(result);
}

template <class Work>
auto catchAbort(Work work) -> Result<decltype(work())> {
  try {
    return work();
  } catch (const Abort& abort) {
    return std::unexpected(Error{abort.what()});
  }
}

}  // namespace tilefuzz::campaign
