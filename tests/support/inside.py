"""For the few tests and benchmarks that need what no door gives, such as a raw transaction."""


def context_of(memory):
    return memory._context
