"""What only a user can ask: backups, keys, projects, maintenance and the doctor."""
