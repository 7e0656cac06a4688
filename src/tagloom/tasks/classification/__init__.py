"""One label for a whole input: a chain of length one."""
