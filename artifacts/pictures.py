"""Loading and saving pictures of a digit."""

from fooled.readers.pictures import load_picture, read_picture, save_picture

__all__ = ["load_picture", "read_picture", "save_picture"]
