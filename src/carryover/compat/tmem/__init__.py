"""The commands of tmem that its consolidation skill uses, with the output that it expects."""
