"""Users' files and modules, as the objects of `fooled.core`: networks, pictures and digits."""
