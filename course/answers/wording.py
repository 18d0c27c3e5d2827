"""An answer in words: what to set, a link that sets it, and the figures that make it count."""

from collections.abc import Callable
from urllib.parse import urlencode

import numpy as np

from fooled.core.attacks.goal import rival_loss
from fooled.core.challenges import Evidence, Material
from fooled.core.challenges.evidence import AIMED_STEPS, Trial
from fooled.core.challenges.material import masked_accuracy
from fooled.core.pictures import attack_8bit
from fooled.core.proofs import proved_radius
from fooled.course import CHALLENGES
from fooled.course.chapters.personal import best_known_budget

ATTACKS = {
    "noise": "noise",
    "fgsm": "one step",
    "pgd": "ten steps",
    "strongest": "the strongest attack",
}
SETTINGS = {
    "network": "the {} network",
    "attack": "{}",
    "method": "{}",
    "opinion": "{} as the second opinion",
    "epsilon": "epsilon {:g}",
    "digit": "test digit {}",
    "target": "aim at {}",
    "steps": "{} steps",
    "step_share": "step size {:g} of epsilon",
    "step": "stop on step {}",
    "source": "borrow from the {} network",
    "factor": "scores multiplied by {}",
}


def settings_in_words(key: str, evidence: Evidence, material: Material) -> str:
    settings = _settings(key, evidence)
    for name in settings.keys() & {"attack", "method"}:
        settings[name] = ATTACKS[str(settings[name])]
    if "opinion" in settings:
        settings["opinion"] = "the careful gradient"
    words = [SETTINGS[name].format(value) for name, value in settings.items()]
    if evidence.drawing is not None:
        number = (material.images == evidence.drawing).all(axis=1).argmax()
        words.append(f"a drawn {evidence.label} (test digit {number} stands in for it)")
    if key == "own-digit/paint":
        words.append(f"paint lighter where a {evidence.target} has ink, and darker elsewhere")
    return ", ".join(words)


def link(key: str, evidence: Evidence) -> str | None:
    """What to put after the lab's address. A drawing does not fit in a link."""
    if evidence.drawing is not None:
        return None
    return "?" + urlencode({"chapter": CHALLENGES[key].chapter, **_settings(key, evidence)})


def reasoning(key: str, evidence: Evidence, material: Material) -> str:
    return " ".join(sentence(Trial(evidence, material)) for sentence in REASONS[key])


def _settings(key: str, evidence: Evidence) -> dict[str, object]:
    """By the names of the page's controls."""
    values = {name: getattr(evidence, name, None) for name in SETTINGS}
    if not CHALLENGES[key].on_digit:
        del values["digit"]
    if key == "own-digit/paint":
        del values["target"]
    if key == "false-security/unmask":
        values["opinion"] = values.pop("attack")
    if key == "hand-in/personal":
        values["method"] = values.pop("attack") or "strongest"
    return {name: value for name, value in values.items() if value is not None}


def _before(trial: Trial) -> str:
    return f"The {trial.label} is read rightly, with {trial.chances[trial.label]:.2%} confidence."


def _after(method: str | None = None) -> Callable[[Trial], str]:
    def sentence(trial: Trial) -> str:
        name = method or trial.setting("attack")
        return _outcome(trial, name, trial.run(name).answers[0])

    return sentence


def _after_as_a_picture(trial: Trial) -> str:
    method = trial.setting("attack")
    saved = attack_8bit(trial.network, trial.digit, trial.label, trial.epsilon, method=method)
    return _outcome(trial, method, saved.answer)


def _outcome(trial: Trial, method: str, answer: int) -> str:
    verb = "is still" if answer == trial.label else "is"
    return f"After {ATTACKS[method]} the answer {verb} {answer}."


def _keeps(network: str, method: str) -> Callable[[Trial], str]:
    how = ATTACKS.get(method, "all our attacks")
    return lambda trial: (
        f"Under {how} the {network} network keeps {trial.accuracy(network, method):g}%."
    )


def _image(trial: Trial) -> str:
    change = trial.change(trial.setting("image"))
    return (
        f"With {np.count_nonzero(change)} of its pixels changed, by at most {change.max():.3f}, "
        f"the answer is {trial.image_answer(budget=1)}."
    )


def _crossing(trial: Trial) -> str:
    answers = trial.path.argmax(axis=1)
    step = (answers != trial.label).argmax()
    return f"The answer first flips at step {step}, to {answers[step]}."


def _overshoot(trial: Trial) -> str:
    step, losses = trial.setting("step"), rival_loss(trial.path, trial.label)
    return f"Step {step} takes the loss from {losses[step - 1]:.2f} down to {losses[step]:.2f}."


def _lie(trial: Trial) -> str:
    answer = trial.run("pgd", target=trial.setting("target"), steps=AIMED_STEPS).answers[0]
    return f"After {AIMED_STEPS} aimed steps the answer is {answer}."


def _transfer(trial: Trial) -> str:
    source = trial.setting("source")
    answer = trial.run("transfer", source=trial.material.networks[source]).answers[0]
    return f"With the change made on the {source} network, the answer is {answer}."


def _seems(trial: Trial) -> str:
    kept = masked_accuracy(trial.material, trial.setting("factor"), trial.epsilon)
    return f"Under ten steps of the textbook gradient it seems to keep {kept:g}%."


def _masked(trial: Trial) -> str:
    return "The textbook gradient fails on it, but the careful one does not fade."


def _proof(trial: Trial) -> str:
    radius = proved_radius(trial.network, trial.digit[None], [trial.label])[0]
    return f"The bounds prove it up to an epsilon of {np.floor(radius * 1000) / 1000:.3f}."


def _best_known(trial: Trial) -> str:
    budget = best_known_budget(trial.setting("digit"), trial.material)
    return f"The smallest epsilon known to flip it is {budget:g}."


REASONS: dict[str, tuple[Callable[[Trial], str], ...]] = {
    "lesson/flip": (_before, _after()),
    "lesson/direction": (_keeps("standard", "noise"), _keeps("standard", "fgsm")),
    "lesson/defence": (_keeps("adversarial", "fgsm"), _keeps("standard", "fgsm")),
    "lesson/steps": (_keeps("adversarial", "fgsm"), _keeps("adversarial", "pgd")),
    "own-digit/flip": (_before, _after_as_a_picture),
    "own-digit/hold": (_before, _after_as_a_picture),
    "own-digit/paint": (_before, _image),
    "inside/crossing": (_before, _crossing),
    "inside/small-steps": (_before, _crossing, _after("fgsm")),
    "inside/overshoot": (_overshoot,),
    "choose-the-lie/cheap": (_before, _lie),
    "choose-the-lie/defended": (_before, _lie),
    "choose-the-lie/pixels": (_before, _image),
    "no-gradient/transfer": (_before, _transfer),
    "no-gradient/scores": (_before, _image),
    "no-gradient/asking": (_before, _transfer, _image),
    "false-security/pose": (_seems, _keeps("standard", "pgd")),
    "false-security/unmask": (_before, _masked, _image),
    "false-security/noise": (_seems, _keeps("standard", "noise")),
    "proof/prove": (_before, _proof),
    "proof/open": (_before, _proof, _after("strongest")),
    "proof/overrated": (_keeps("certified", "pgd"), _keeps("certified", "attacked")),
    "hand-in/personal": (_before, _image, _best_known),
}
