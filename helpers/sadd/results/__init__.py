"""What a check's output says: which tests and complaints it holds, and whether any of them is new."""

from sadd.results.commands import belongs_to, narrow
from sadd.results.comparing import Comparison, compare
from sadd.results.quoting import quote_failures
from sadd.results.reading import read_output
from sadd.results.records import Results
from sadd.results.symptoms import fail_alike

__all__ = ["Comparison", "Results", "belongs_to", "compare", "fail_alike", "narrow", "quote_failures", "read_output"]
