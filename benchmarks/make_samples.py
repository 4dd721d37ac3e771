"""Write the sample data in resources/samples. The seed is fixed, so a second run changes nothing."""

import random
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "resources" / "samples"
BASKETS = 4_000

#: What anyone may pick up, from the most bought to the least.
STAPLES = """milk, bread, bananas, eggs, apples, butter, yogurt, cheddar, potatoes, coffee,
orange juice, tomatoes, onions, chicken, toilet paper, chocolate, carrots, mineral water, rice, tea, ham,
biscuits, lettuce, cola, frozen pizza, ice cream, washing-up liquid, cucumber, olive oil, grapes, salmon,
mushrooms, cat food, honey, toothpaste, spinach, shampoo, frozen peas, tuna, batteries, bin bags, candles,
mustard, light bulbs"""

#: The share of shoppers on each errand, and how likely they are to take each of its products.
ERRANDS = [
    (0.14, {"cereal": 0.7, "milk": 0.85, "bananas": 0.5, "orange juice": 0.4}),
    (0.11, {"pasta": 0.9, "tomato sauce": 0.8, "parmesan": 0.55, "minced beef": 0.45, "red wine": 0.3}),
    (0.10, {"bread": 0.9, "ham": 0.6, "cheddar": 0.6, "butter": 0.45, "lettuce": 0.3}),
    (0.07, {"flour": 0.85, "sugar": 0.75, "eggs": 0.75, "butter": 0.6}),
    (0.07, {"beer": 0.8, "crisps": 0.75, "peanuts": 0.4, "frozen pizza": 0.35}),
    (0.06, {"nappies": 0.85, "baby wipes": 0.7, "baby food": 0.5, "beer": 0.4}),
    (0.05, {"tortillas": 0.9, "avocados": 0.7, "salsa": 0.65, "chicken": 0.5, "limes": 0.4}),
    (0.05, {"strawberries": 0.85, "cream": 0.65, "sparkling wine": 0.45}),
    (0.04, {"charcoal": 0.7, "sausages": 0.85, "ketchup": 0.5, "beer": 0.5}),
]
SECRETS = [("beer", "nappies"), ("sparkling wine", "strawberries"), ("parmesan", "pasta", "red wine")]


def shop(seed: int = 1) -> list[list[str]]:
    rng = random.Random(seed)
    staples = [name.strip() for name in STAPLES.split(",")]
    baskets: list[list[str]] = []
    while len(baskets) < BASKETS:
        appetite = rng.choice((0.5, 0.5, 1, 1, 2))
        basket = [name for rank, name in enumerate(staples) if rng.random() < appetite * 0.8 / (rank + 5)]
        for share, products in ERRANDS:
            if rng.random() < share:
                basket += [name for name, chance in products.items() if rng.random() < chance]
        if basket := list(dict.fromkeys(basket)):
            rng.shuffle(basket)
            baskets.append(basket)
    return baskets


def write(name: str, rows, separator: str) -> None:
    (FOLDER / name).write_bytes("".join(separator.join(row) + "\n" for row in rows).encode())


if __name__ == "__main__":
    write("worked-example.txt", ["abcd", "abc", "abd", "acd", "cd", "ac"], " ")
    write("worked-example-secrets.txt", ["ac", "bd", "abc", "acd"], " ")
    write("shop.csv", shop(), ",")
    write("shop-secrets.txt", SECRETS, ", ")
