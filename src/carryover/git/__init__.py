"""Reading the user's checkout: which repository it is, its branches and its files."""
