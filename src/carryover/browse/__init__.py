"""The memory as a person looks through it. No view's cost follows the size of the store."""
