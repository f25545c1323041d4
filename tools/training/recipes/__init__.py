"""The recipes of the shipped face, eye and dog networks, and the descriptions in all shipped model cards.

A module that is named after a model has a `build_recipe` function, which `python -m eyecontact.tools.training` calls.
"""
