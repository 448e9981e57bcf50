"""Regular expressions that are compiled on first use. Compiling them all at import was a tenth of a command's time."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        member = getattr(re.compile(*self._arguments), name)
        setattr(self, name, member)
        return member


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    return cast(re.Pattern[str], _Lazy(source, flags))
