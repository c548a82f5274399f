"""Configures lit for this folder and for crashes/.

CTest runs each test. To run some by hand: /usr/lib/llvm-22/bin/lit -v tests/lit/commands

%root is the top of the repository, and `%exits N COMMAND` passes if the command exits with N.
A test that needs a GPU says `REQUIRES: gpu`, and one that needs there to be none says
`UNSUPPORTED: gpu`. Files in a folder named Inputs are not tests.

`REQUIRES: triton-3.4.0` needs that release to be installed. `REQUIRES: triton` needs the one in
releases.txt, which CI installs and `%triton` names.

`REQUIRES: ptoas` needs TILEFUZZ_PTOAS to hold the path of one, which `%ptoas` names. It also gives
`ptoas-VERSION`, and `ptoas-subset` or `ptoas-subview` for the spelling that it reads.
"""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import lit.formats

root = Path(__file__).resolve().parents[2]
build = Path(lit_config.params.get("build", root / "build")).resolve()
llvm = lit_config.params.get("llvm", "/usr/lib/llvm-22/bin")

# crashes/ has set its own.
config.test_source_root = config.test_source_root or str(root / "tests/lit")
config.name = Path(config.test_source_root).name
config.test_exec_root = str(build / "lit-output" / config.name)
config.test_format = lit.formats.ShTest()
config.suffixes = [".tile", ".test", ".ptx"]
config.excludes = ["Inputs"]

config.environment["PATH"] = os.pathsep.join([str(build / "bin"), llvm, os.environ["PATH"]])
for name in ("CUDA_HOME", "CUDA_VISIBLE_DEVICES", "HOME", "TILEFUZZ_CACHE", "XDG_CACHE_HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

config.substitutions.append(("%root", shlex.quote(str(root))))
config.substitutions.append(("%build", shlex.quote(str(build))))
config.substitutions.append(("%{PATH}", shlex.quote(config.environment["PATH"])))
config.substitutions.append(("%exits", "sh " + shlex.quote(str(root / "tests/lit/exits.sh"))))

probe = [build / "bin/tilefuzz", "run", root / "examples/ternary.tile", "--executor", "gpu"]
if subprocess.run(probe, capture_output=True, check=False).returncode != 2:
    config.available_features.add("gpu")

if (Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "bin/nvcc").exists():
    config.available_features.add("cuda-toolkit")

# The test's cluster runs in namespaces of its own, which takes root.
tools = ["ip", "munged", "sbatch", "slurmctld", "slurmd", "unshare"]
if all(map(shutil.which, tools)):
    alone = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "true"]
    if subprocess.run(alone, capture_output=True, check=False).returncode == 0:
        config.available_features.add("slurm")

config.available_features.update(
    filter(shutil.which, ["chromium", "dpkg-shlibdeps", "fish", "valgrind", "zsh"])
)

listing = subprocess.run([probe[0], "targets", "--json"], capture_output=True, check=True).stdout
for target in json.loads(listing)["targets"]:
    for release in target["installed"]:
        config.available_features.add(f"{target['name']}-{release}")
for spec in (root / "tests/lit/releases.txt").read_text().split():
    name = spec.partition("@")[0]
    config.substitutions.append((f"%{name}", spec))
    if spec.replace("@", "-") in config.available_features:
        config.available_features.add(name)

if ptoas := os.environ.get("TILEFUZZ_PTOAS"):
    ptoas = os.path.abspath(ptoas)
    config.substitutions.append(("%ptoas", shlex.quote(ptoas)))
    command = [probe[0], "targets", f"pto@{ptoas}", "--json"]
    version = json.loads(subprocess.check_output(command))["targets"][0]["version"]
    command = [probe[0], "compile", root / "examples/subviews.tile", "--target", f"pto@{ptoas}"]
    source = subprocess.check_output([*command, "--emit", "source"], text=True)
    spelling = "subset" if "pto.subset" in source else "subview"
    config.available_features.update({"ptoas", f"ptoas-{version}", f"ptoas-{spelling}"})
