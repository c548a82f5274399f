// Ctrl-C, for the commands that have work to save.
#pragma once

namespace tilefuzz::harness {

// From now on SIGINT and SIGTERM only make `interrupted` true. Another one, some seconds later,
// ends the process.
void deferInterrupts();
[[nodiscard]] bool interrupted();

}  // namespace tilefuzz::harness
