"""Short manuscripts for the tests."""


def display(formula):
    return f"\\[ {formula} \\]\n"


def manuscript(*lines):
    """A line that begins with % is a directive, one with > is prose, and any other a display."""
    return "".join(
        f"% stepcheck: {line[1:]}\n"
        if line[0] == "%"
        else f"{line[1:]}\n"
        if line[0] == ">"
        else display(line)
        for line in lines
    )
