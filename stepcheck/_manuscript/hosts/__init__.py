"""Formats that host LaTeX mathematics: Markdown, reStructuredText and notebooks.

A reader turns a file's text into `Piece`s, and `tex/hosted.py` turns those into TeX's tokens.
No reader opens a file or runs anything.
"""
