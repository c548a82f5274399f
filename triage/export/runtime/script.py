# ---- Without pytest, `python FILE` runs the tests too.

from collections.abc import Callable
from unittest import SkipTest


def run_tests(*tests: Callable[[], None]) -> int:
    status = 0
    for test in tests:
        try:
            test()
            print(f"{test.__name__}: PASSED")
        except SkipTest as reason:
            print(f"{test.__name__}: SKIPPED, as {reason}")
            status = status or 125
        except AssertionError as error:
            print(f"{test.__name__}: FAILED: {error}")
            status = 1
    return status
