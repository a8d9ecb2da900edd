"""The memory as a person looks through it. Only `loss` reads the whole store, as `forget` does."""
