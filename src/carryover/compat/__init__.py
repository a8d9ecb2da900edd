"""Other memory systems' tools, translated to Carryover's operations and back."""
