// Ctrl-C, for the commands that have work to save.
#pragma once

namespace tilefuzz::harness {

// From now on the first SIGINT or SIGTERM only makes `interrupted` true. The second ends the
// process.
void deferInterrupts();
[[nodiscard]] bool interrupted();

}  // namespace tilefuzz::harness
