"""Each repro here is a lit test, run as those in tests/lit are."""

from pathlib import Path

here = Path(__file__).resolve().parent
config.test_source_root = str(here)
lit_config.load_config(config, str(here.parent / "tests/lit/lit.cfg.py"))
