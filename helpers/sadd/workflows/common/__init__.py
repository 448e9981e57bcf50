"""What every workflow is built from: consulting a role, asking the user, running checks and verifying work."""
