"""What each of our chapters asks: a TITLE, a QUESTION, and challenges with their answers."""

ORDER = (
    "lesson",
    "own-digit",
    "inside",
    "choose-the-lie",
    "no-gradient",
    "false-security",
    "train",
    "bounds",
    "proof",
    "beyond",
    "own-network",
    "hand-in",
)
