"""Getting sadd onto a machine, and checking that it can work there."""
