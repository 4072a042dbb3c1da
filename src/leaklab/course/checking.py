"""The verdict on an exercise. The page runs this file too, so it needs only Python itself."""

from collections.abc import Iterator
from contextlib import contextmanager

RIGHT = "Right."


@contextmanager
def checked() -> Iterator[None]:
    """Run an exercise's assertions, and print a verdict where they would raise an error."""
    try:
        yield
    except AssertionError as failure:
        print(f"Not yet. {failure}")
    except NameError as missing:
        print(f"Not yet. The check reads a variable called {missing.name}: keep that name.")
    except Exception as error:
        print(f"Not yet. Your result is not of the type or shape that the task asks for ({error}).")
    else:
        print(RIGHT)
