"""`carryover hook`: what clients run at each event. Nothing here may be slow to import."""
