"""A module for each format in `model.formats`. `transfer.formats` says what one must have."""
