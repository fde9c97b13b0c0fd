"""The line net: its windows, its torch module, and its compiled evaluator."""
