"""Learning from runs: the pattern registry, proposals that the user approves, and /retro."""
