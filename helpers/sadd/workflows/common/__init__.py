"""What every workflow is built from: phases, consulting a role or the user, checks, and verifying work."""
