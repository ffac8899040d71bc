"""Lecture slides on Gardner's replica theory of the perceptron: a module for each part."""
