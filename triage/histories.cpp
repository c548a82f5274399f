#include "triage/histories.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "diagnostic/unknown_name.h"
#include "targets/external/environment.h"
#include "targets/ptxas.h"
#include "targets/registry.h"
#include "targets/version.h"
#include "triage/work_tree.h"

namespace tilefuzz::triage {
namespace {

using Words = std::vector<std::string>;

// "12.8" stands for the last release that starts so.
Result<size_t> positionOf(const std::string& name, const Words& releases) {
  if (const auto exact = std::ranges::find(releases, name); exact != releases.end())
    return exact - releases.begin();
  for (size_t position = releases.size(); position-- > 0;)
    if (releases[position].starts_with(name + ".")) return position;
  return unknownName("release", name,
                     std::vector<std::string_view>(releases.begin(), releases.end()));
}

Result<History> between(const Ends& ends, Words releases, const Words& packages) {
  if (releases.empty()) {
    Result<Words> published = targets::publishedReleases(packages);
    if (!published)
      return failure("{}\n--among names the releases instead", published.error().message);
    releases = std::move(*published);
  }
  const Result<size_t> good = positionOf(ends.good, releases);
  const Result<size_t> bad = positionOf(ends.bad, releases);
  if (!good || !bad) return std::unexpected((good ? bad : good).error());
  if (*good == *bad) return failure("--good and --bad are both {}", releases[*good]);
  History history{.backwards = *good > *bad};
  for (size_t position = std::min(*good, *bad); position <= std::max(*good, *bad); ++position)
    history.revisions.push_back({releases[position]});
  if (history.backwards) std::ranges::reverse(history.revisions);
  return history;
}

}  // namespace

Result<History> releasesOfTarget(const Setup& setup, const Ends& ends, Words among) {
  const std::string name = setup.target.substr(0, setup.target.find('@'));
  const std::vector<targets::KnownTarget> all = targets::knownTargets();
  const auto known = std::ranges::find(all, name, &targets::KnownTarget::name);
  if (among.empty() && known == all.end())
    return failure("'{}' has no releases on PyPI; give another --target, or --repo or --among",
                   name);
  Result<History> history =
      between(ends, std::move(among), known == all.end() ? Words{} : known->packages);
  if (history)
    history->prepare = [setup, name](const Revision& revision) {
      Setup result = setup;
      result.target = name + "@" + revision.name;
      return result;
    };
  return history;
}

Result<History> releasesOfPtxas(const Setup& setup, const Ends& ends, Words among) {
  // The simulator reads PTX, so it would see no difference. Costs are counted on no executor.
  Setup onGpu = setup;
  onGpu.executor = ExecutorChoice::Gpu;
  Result<History> history = between(ends, std::move(among), targets::ptxasPackages());
  if (history)
    history->prepare = [onGpu](const Revision& revision) -> Result<Setup> {
      Setup result = onGpu;
      const Result<void> chosen = choosePtxas(result, revision.name);
      return chosen ? Result<Setup>(result) : std::unexpected(chosen.error());
    };
  return history;
}

Result<History> commitsOf(const Setup& setup, const Ends& ends, const std::string& checkout,
                          const std::string& build) {
  const auto [name, path] = llvm::StringRef(setup.target).split('@');
  if (path.empty() || (!path.contains('/') && targets::Version::parse(path)))
    return failure("--target must name what the build makes, as in {}@PATH", name.str());
  // What a build leaves outside its tree cannot be kept.
  const bool inside = !path.starts_with("/");
  Result<WorkTree> opened = WorkTree::open(checkout, build, /*keepBuilds=*/inside);
  if (!opened) return std::unexpected(opened.error());
  const auto tree = std::make_shared<WorkTree>(std::move(*opened));

  const Result<Revision> good = tree->find(ends.good);
  const Result<Revision> bad = tree->find(ends.bad);
  if (!good || !bad) return std::unexpected((good ? bad : good).error());
  if (good->name == bad->name) return failure("--good and --bad are both {}", good->name);
  History history{.backwards = tree->isAncestor(*bad, *good)};
  if (!history.backwards && !tree->isAncestor(*good, *bad))
    return failure("neither of {} and {} comes after the other", ends.good, ends.bad);
  Result<std::vector<Revision>> line =
      history.backwards ? tree->line(*bad, *good) : tree->line(*good, *bad);
  if (!line) return std::unexpected(line.error());
  history.revisions = std::move(*line);
  if (history.backwards) std::ranges::reverse(history.revisions);

  Setup built = setup;
  if (inside) built.target = fmt::format("{}@{}/{}", name.str(), tree->path(), path.str());
  history.prepare = [tree, built](const Revision& commit) {
    const Result<void> done = tree->build(commit);
    return done ? Result<Setup>(built) : std::unexpected(done.error());
  };
  return history;
}

}  // namespace tilefuzz::triage
