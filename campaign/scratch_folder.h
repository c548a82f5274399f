// A temporary folder that goes with its owner. If it cannot be made, that throws `Abort`.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "campaign/abort.h"

namespace tilefuzz::campaign {

class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "tilefuzz-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr)
      throw Abort(systemFailure("cannot create " + path_).error().message);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string file(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace tilefuzz::campaign
