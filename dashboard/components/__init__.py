"""Components of our own, for what Panel lacks or does worse. docs/architecture.md says which."""

# The browser learns of component classes only as a page opens, so all must exist by then.
from fooled.dashboard.components import files, inputs, page, progress_bar, storage  # noqa: F401
