"""sadd: subagent workflows for Claude Code, orchestrated by code."""
