"""One module for each implementation that is timed, with one function for each work that it can do.

A function takes the cell and the problem's recipe, and yields a row for each step that it times.
"""
