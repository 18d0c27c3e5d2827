"""The parts of the first lesson. Each also works alone: `Digits(lab)` in a notebook."""

from panel.viewable import Viewable

from fooled.dashboard.views import controls, digits
from fooled.dashboard.views.challenges import ChallengeList
from fooled.dashboard.views.curves import StepCurves
from fooled.dashboard.views.regression import Regression
from fooled.dashboard.views.view import View


class Controls(View):
    """Network, attack, epsilon and digit."""

    def content(self) -> Viewable:
        return controls.bar(self.lab, *controls.usual(self.lab))


class Digits(View):
    """The digit, the change and the attacked digit, with the readouts."""

    def content(self) -> Viewable:
        return digits.chosen_attack(self.lab)


class Probabilities(View):
    """The ten class probabilities, before and after."""

    def content(self) -> Viewable:
        return digits.probabilities(self.lab, self.lab.param.before, self.lab.param.after)


class Curves(View):
    """Accuracy against epsilon, with the values at the current epsilon written out."""

    def content(self) -> Viewable:
        return StepCurves(lab=self.lab).__panel__()


class Challenges(View):
    """The first lesson's challenges, and which are complete."""

    def content(self) -> Viewable:
        return ChallengeList(self.lab.model_of("lesson")).__panel__()


class WhyItWorks(View, Regression):
    """The attack on a logistic regression, with its own epsilon and number of inputs."""

    def content(self) -> Viewable:
        return self.why_it_works()
