"""What people run: the `course` command, workspaces, marking, the site and the authors' tools."""
