"""What a check's result means, given how the same command did before the work."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Literal

from msgspec import Struct

CheckStatus = Literal["passed", "failed", "denied", "timed out"]
Standing = Literal["passed", "red before the run", "newly red", "red, and not run before", "denied", "timed out"]
# pytest's "no such path" and "no tests", and the shell's "not found".
_NOTHING_RAN = (4, 5, 127)


class CheckResult(Struct, omit_defaults=True):
    status: CheckStatus
    exit_code: int | None = None
    output: str = ""

    @property
    def ran(self) -> bool:
        return self.status in ("passed", "failed")


def standing(command: str, now: CheckResult, before: CheckResult | None, created: Iterable[str]) -> Standing:
    if now.status != "failed":
        return now.status
    if before is None or not before.ran:
        return "red, and not run before"
    if before.status == "passed":
        return "newly red"
    # A test that did not exist before was not failing before.
    named = set(re.findall(r"[\w-]+", command))
    is_new = any(
        "test" in (stem := PurePosixPath(path).name.split(".")[0]) and stem in named - {"test"} for path in created
    )
    is_new |= any(path in command for path in created if "test" in path or "spec" in path)
    started_running = _ran_nothing(before) and not _ran_nothing(now)
    return "newly red" if is_new or started_running else "red before the run"


def _ran_nothing(result: CheckResult) -> bool:
    """The skill driver learns only that a command failed, so its words have to do."""
    if result.exit_code is None:
        return bool(re.search(r"no tests ran|Ran 0 tests|(?:command|directory) not found", result.output))
    return result.exit_code in _NOTHING_RAN
