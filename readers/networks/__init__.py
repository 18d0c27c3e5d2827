"""Anyone's network, read without running its code. Importing this needs NumPy alone."""
