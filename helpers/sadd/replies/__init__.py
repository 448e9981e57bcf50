"""What each role must answer, and reading it the way models really write it."""
