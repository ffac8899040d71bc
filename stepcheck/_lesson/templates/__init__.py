"""The templates of the lesson and the notebook, and the files that go with them."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from stepcheck._lesson import markup
from stepcheck._report import wording
from stepcheck._report.manuscript import SUSPECTS_SHOWN
from stepcheck._report.matrices import table
from stepcheck._results import BROKEN

FOLDER = Path(__file__).parent


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters.update(maths=markup.maths, prose=markup.prose, plot_title=markup.plot_title)
    jinja.filters.update(as_written=markup.as_written)
    jinja.globals.update(wording=wording, table=table, BROKEN=BROKEN, SUSPECTS_SHOWN=SUSPECTS_SHOWN)
    return jinja
