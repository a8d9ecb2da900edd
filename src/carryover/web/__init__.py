"""The page that `carryover ui` serves."""
