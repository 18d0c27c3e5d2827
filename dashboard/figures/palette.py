"""One colour for each network and one line for each attack."""

# From Okabe and Ito's palette for colour-blind readers, darkened until they serve as text.
NETWORKS = {
    "standard": "#0072b2",
    "adversarial": "#c24e00",
    "certified": "#00795a",
    "convolutional": "#8a6500",
    "surrogate": "#3d7587",
    "own": "#9c4a8c",
    "trained": "#6b4fbb",
}
# Lengths of ink and of gap, in turn.
DASHES = {
    "noise": "2 4",
    "fgsm": "9 5",
    "pgd": "solid",
    "transfer": "9 4 2 4",
    "square": "9 4 2 4 2 4",
    "own": "14 3",
}

INK, GREY, PALE, FAINT = "#1d2430", "#5b6472", "#b9c0ca", "#e6e9ed"
WRONG = "#b3203f"
LIGHTER, UNCHANGED, DARKER = (224, 154, 20), (246, 246, 244), (66, 56, 150)
FONT = "system-ui, sans-serif"
# On the map, from the border to far inside.
RIGHT_LAND, WRONG_LAND = ((236, 239, 244), (150, 165, 190)), ((253, 228, 230), (230, 120, 135))


def colour_of(network: str) -> str:
    """A network that a course adds is dark brown."""
    return NETWORKS.get(network, "#6d4c41")
