"""The opening lesson: flip a digit, read the curves, and see why it works."""

from panel.viewable import Viewable

from fooled.core.attacks.fgsm import fgsm
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.views import controls, digits
from fooled.dashboard.views.curves import FIRST_NETWORKS, StepCurves
from fooled.dashboard.views.layout import Box, html
from fooled.dashboard.views.maths import Maths
from fooled.dashboard.views.regression import Regression

THINGS_TO_TRY = {
    ("Start with noise", "standard", "noise", 0.1): (
        "One step against noise",
        "Both have the same budget for each pixel, and both stop at black and white. Hold epsilon "
        "still and switch between them. Which change looks worse to you, and which to the network?",
    ),
    ("Start from zero", "standard", "fgsm", 0.0): (
        "Flip a confident digit",
        "Pick a digit that the network is more than 99% sure of, and creep up to 0.1. How sure is "
        "it of the wrong answer, and can you still read the digit?",
    ),
    ("Go to epsilon 0", "adversarial", "pgd", 0.0): (
        "Compare the two networks",
        "Follow both curves all the way down to epsilon 0. On 200 digits the defence can look "
        "free. The figures for all 10,000, under the table, show its price.",
    ),
    ("Go to epsilon 0.2", "adversarial", "fgsm", 0.2): (
        "One step against ten",
        "Attack the adversarial network at 0.2, twice the budget it was trained for. If you had "
        "tried only one step, how robust would you have called it?",
    ),
}


class Lesson(Chapter, Regression):
    lead = """
    Networks read road signs and X-rays. A change that no person would notice can make them wrong:
    an **adversarial example**. Here each pixel, from black at 0 to white at 1, may change by
    **epsilon**. Raise it until the answer flips. Then try the network that had **adversarial
    training**.
    """
    takeaway = """
    A network that shrugs off noise can be ruined by a change of the same size that follows the
    **gradient**, because many small effects add up. **Adversarial training** helps near the budget
    that it was trained for, and one step (**FGSM**) makes it look better than ten (**PGD**) do.
    """
    maths = Maths(
        r"""
        The attacker looks for an image $x'$ that the network misreads, and that is close to the
        digit $x$ in every pixel: $\|x' - x\|_\infty \le \varepsilon$. That is this chapter’s
        threat model.

        Let $L(x, y)$ be the loss on an image whose true class is $y$. Near $x$ it is almost linear,
        and a linear function is largest in a corner of the allowed box. The fast gradient sign
        method (FGSM) goes straight to that corner, and clips the pixels to black and white:

        $$x' = \mathrm{clip}(x + \varepsilon \cdot \mathrm{sign}(\nabla_x L(x, y)), 0, 1)$$

        Noise goes to a corner chosen at random.
        """,
        (fgsm,),
        "Goodfellow, Shlens and Szegedy, [Explaining and harnessing adversarial examples]"
        "(https://arxiv.org/abs/1412.6572), 2015.",
    )

    def controls(self) -> list[Viewable]:
        return controls.usual(self.lab, *FIRST_NETWORKS)

    def __panel__(self) -> Box:
        lab = self.lab
        bars = digits.probabilities(lab, lab.param.before, lab.param.after)
        return Box(Box(digits.chosen_attack(lab), bars), StepCurves(lab=lab), css="columns")

    def after(self) -> list[Viewable]:
        things = [
            Box(html(f"<h3>{title}</h3><p>{text}</p>"), self._set_up(*start), css="thing")
            for start, (title, text) in THINGS_TO_TRY.items()
        ]
        section = Box(html("<h2>Things to try</h2>"), Box(*things, css="cards"), css="section")
        return [section, self.why_it_works()]

    def _set_up(self, label: str, network: str, attack: str, epsilon: float) -> Viewable:
        settings = {"network": network, "attack": attack, "epsilon": epsilon}
        button = controls.button(label, lambda: self.lab.param.update(settings))
        button.js_on_click(code="Bokeh.index.get_one(cb_obj.origin).root.el.scrollIntoView()")
        return button
