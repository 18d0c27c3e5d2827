"""Attacks: searches for a small change to a digit that changes the network's answer.

Start with `fgsm` and `pgd`. `goal` has the loss that they climb, and `balls` the changes that they
may make. `run` is the front door, and `judge` checks every result.
"""
