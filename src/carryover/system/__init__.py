"""The operating system: settings, files, processes and ports."""
