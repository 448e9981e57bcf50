"""The user's project: its folders, its git state, snapshots of its files, and the notes kept beside it."""
