"""The core: every write goes through `save`, and every read for an agent through `retrieve`."""
