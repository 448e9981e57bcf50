"""/pir2: explore, plan, implement, review, test and learn."""
