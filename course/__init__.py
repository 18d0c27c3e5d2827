"""The lab's challenges. The page and the grader judge with these same rules."""

from fooled.core.challenges.challenge import Challenge
from fooled.course.chapters import attacking, defending, lesson, personal

CHAPTER_TITLES = {
    "lesson": "Fool a network",
    "own-digit": "Your own digit",
    "inside": "Inside the attack",
    "choose-the-lie": "Choose the lie",
    "no-gradient": "Without the gradient",
    "false-security": "False security",
    "proof": "Proof",
    "hand-in": "Hand in",
}

CHALLENGES = {
    challenge.key: challenge
    for challenge in (
        *lesson.CHALLENGES,
        *attacking.CHALLENGES,
        *defending.CHALLENGES,
        personal.personal,
    )
}


def challenges_of(chapter: str) -> list[Challenge]:
    return [challenge for challenge in CHALLENGES.values() if challenge.chapter == chapter]


__all__ = ["CHALLENGES", "CHAPTER_TITLES", "challenges_of"]
