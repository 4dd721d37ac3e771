"""Making one question settle a file: each answer is tried, and any question that follows is folded in."""

from collections.abc import Callable, Iterator

from fih_toolbox.files.options import ReadOptions
from fih_toolbox.model.errors import AmbiguityError, FihError, Remedy

_MOST_REMEDIES, _MOST_STEPS, _MOST_TRIALS = 8, 4, 30


def completed(
    question: AmbiguityError, given: ReadOptions, try_reading: Callable[[ReadOptions], object]
) -> AmbiguityError:
    """The question with remedies that need no further option, less those that lead to a fault."""
    trials = iter(range(_MOST_TRIALS))

    def endings(remedy: Remedy, steps: int) -> Iterator[Remedy]:
        if None in remedy.options.values() or steps == _MOST_STEPS or next(trials, None) is None:
            yield remedy
            return
        try:
            try_reading(ReadOptions.of(**given.as_dict() | dict(remedy.options)))
        except AmbiguityError as error:
            for more in error.remedies[: _MOST_REMEDIES // 2]:
                purpose = f"{remedy.purpose} and {more.purpose.removeprefix('If ')}"
                yield from endings(Remedy(purpose, {**remedy.options, **more.options}), steps + 1)
        except FihError:
            return
        else:
            yield remedy

    remedies = [ending for remedy in question.remedies for ending in endings(remedy, 0)]
    if not remedies:  # Whichever is chosen, the fault that follows is then told.
        return question
    return AmbiguityError(
        question.cause, *remedies[:_MOST_REMEDIES], option=question.option, choices=question.choices
    )
