"""The real Claude Code with a scripted model behind it, shared by the demo, the tests and the benchmark."""
