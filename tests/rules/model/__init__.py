"""A naive second reading of the `gurps` rules. It shares no code with the product, and is slow on purpose."""
