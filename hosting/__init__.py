"""Putting the lab in front of a class: the server, the static export and the hub's launcher."""
