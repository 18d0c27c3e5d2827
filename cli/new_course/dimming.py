"""An example of a chapter of your own: what the page shows, and then what it asks."""

import holoviews as hv
import panel as pn
import param

from fooled.core.challenges import Trial
from fooled.course import Answer, challenge, require
from fooled.dashboard import Chapter, digit_image, live


class Dimming(Chapter):
    title = "A fainter digit"
    question = "Does dimming the picture defend the network? Say what you saw."
    brightness = param.Number(1, bounds=(0.1, 1), step=0.05)

    @param.depends("brightness", "lab.attacked")
    def picture(self) -> hv.Image:
        return digit_image(self.brightness * self.lab.attacked)

    @param.depends("brightness", "lab.attacked", "lab.victim")
    def answer(self) -> str:
        dimmed = self.brightness * self.lab.attacked.ravel()
        return f"The network reads this as **{self.lab.victim.answers(dimmed)[0]}**."

    def __panel__(self) -> pn.Column:
        words = "Does the attack survive when the picture is **dimmed**?"
        return pn.Column(words, self.param.brightness, live(self.picture), self.answer)


@challenge(
    "survive",
    "Survive dimming",
    task="Find an attack that still fools the network at a brightness of 0.5 or less.",
    hint="Flip the digit at full brightness first.",
    answer=Answer(brightness=[0.5], digit=range(100)),
)
def survive(trial: Trial) -> None:
    brightness = trial.setting("brightness")
    require(brightness <= 0.5, f"The brightness is {brightness:g}, which is above 0.5.")
    trial.expect_flip("the attack and dimming", trial.answer(brightness * trial.attacked))
