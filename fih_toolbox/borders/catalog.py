"""The border methods' names. Listing them loads no kernel."""

from fih_toolbox.model.errors import InputError

DEFAULT_METHOD = "levelwise"

#: Each is the function `revise` of the module with its name.
METHODS = {
    "levelwise": "Walks down from the original positive border, a level at a time.",
    "transversal": "Complements the minimal hitting sets of the negative border and the secrets.",
    "constraint": "Runs Apriori with the secrets' formula pushed into its candidate generation.",
}


def find_method(name: str) -> str:
    if (found := str(name).strip().lower()) in METHODS:
        return found
    raise InputError(f"There is no border method {name!r}. Choose from: {', '.join(METHODS)}.")
