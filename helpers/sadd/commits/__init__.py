"""From a finished run to commits and a pull request. Nothing else in sadd writes to the user's repository."""
