"""The field's terms. Where a text sets one in bold, it opens its definition."""

import re
from html import escape

GLOSSARY = {
    "adversarial example": "An input that was changed a little, on purpose, so that a network gets "
    "it wrong.",
    "adversarial patch": "A small part of an image, such as a sticker, whose pixels the attacker "
    "may set to anything.",
    "adversarial training": "Training on attacked inputs. It makes a network harder to fool near "
    "the budget that was used, and costs some accuracy on clean inputs.",
    "black-box attack": "An attack that does not know the network’s weights. One that does is a "
    "white-box attack.",
    "branch and bound": "Splitting a problem into cases, here a ReLU into on and off, until the "
    "bounds settle every case.",
    "certificate": "A calculation which shows that no change within the budget can alter the "
    "answer. Only a certificate proves a digit safe.",
    "cross-entropy": "The usual training loss: minus the log of the probability of the true class.",
    "epsilon": "The attacker’s budget: the most that any one pixel may change.",
    "FGSM": "The fast gradient sign method: one step of size epsilon in every pixel, in the "
    "direction that raises the loss.",
    "gradient": "For each pixel, how fast the loss rises when that pixel gets lighter.",
    "gradient masking": "A defence that makes the gradient useless to the attacker, and leaves "
    "the adversarial examples where they were.",
    "interval bound": "A lowest and a highest value for each neuron, carried through the network "
    "layer by layer. It is quick, but forgets that neurons move together.",
    "L-infinity norm": "The size of a change, taken as its largest change to any one pixel.",
    "L0 norm": "The size of a change, taken as the number of pixels that it touches.",
    "L1 norm": "The sum of the sizes of a list of numbers.",
    "L2 norm": "Straight-line length: the square root of the sum of the squares.",
    "linear bound": "A bound that holds each ReLU between two straight lines, which makes the "
    "whole network linear. It is also called a linear relaxation, and CROWN is one.",
    "logit": "The network’s raw score for a class. Softmax turns the logits into probabilities.",
    "loss": "A number that is low when the network is sure of the true class, and high when it "
    "leans to another. Training lowers it, and attacks raise it.",
    "norm": "A way to measure the size of a change.",
    "PGD": "Projected gradient descent: many small steps along the gradient’s sign, each brought "
    "back inside the budget.",
    "ReLU": "A neuron that passes on a positive input, when it is on, and gives 0 for a negative "
    "one, when it is off.",
    "robust accuracy": "The share of inputs that no allowed change can get misread. Attacks bound "
    "it from above, and certificates from below.",
    "spatial attack": "An attack that moves the whole image, by turning or shifting it.",
    "Square attack": "A black-box attack that changes random squares, and keeps those which move "
    "the scores its way.",
    "targeted attack": "An attack that must produce one chosen answer, not just any wrong one.",
    "threat model": "What the attacker wants, may change and knows. Every claim of robustness is "
    "about one threat model.",
    "transfer": "Making an adversarial example on one network, and using it against another.",
}
_BY_SPELLING = {term.lower() + end: term for term in GLOSSARY for end in ("", "s")}


def with_definitions(markdown: str) -> str:
    """A popover needs no script, and answers to pointer, touch and keyboard."""

    def define(bold: re.Match[str]) -> str:
        if (term := _BY_SPELLING.get(" ".join(bold[2].lower().split()))) is None:
            return bold[0]
        name = f"term-{bold.start()}"
        return (
            f'<span class="unbroken">{bold[1]}<button class="term" popovertarget="{name}">'
            f"{bold[2]}</button>{bold[3]}</span>"
            f'<span popover id="{name}"><b>{_capital(term)}.</b> {escape(GLOSSARY[term])}</span>'
        )

    return re.sub(r"(\(?)\*\*([^*]+)\*\*([).,:]*)", define, markdown)


def whole_glossary() -> str:
    entries = sorted(GLOSSARY.items(), key=lambda entry: entry[0].lower())
    items = "".join(f"<div><dt>{_capital(t)}</dt><dd>{escape(d)}</dd></div>" for t, d in entries)
    return f'<dl class="glossary">{items}</dl>'


def _capital(term: str) -> str:
    return term[0].upper() + term[1:]
