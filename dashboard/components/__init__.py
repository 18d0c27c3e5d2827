"""Components of our own, for what Panel lacks or does worse. docs/architecture.md says which."""
