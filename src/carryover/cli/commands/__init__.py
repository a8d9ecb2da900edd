"""The commands other than the verbs. Each module here is one, and names it `command`."""
