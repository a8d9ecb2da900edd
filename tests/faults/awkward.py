"""Text made to slow a regular expression down, derived from the expression itself."""

from random import Random
from re import _constants as node
from re import _parser as parser

_UNITS = [*" \n\ta1A.-_/\\*`\"'[(<{#:=,é字", "a ", "a.", "1.", "aA", " \n", "a-", ", "]
_OF_CATEGORY = {
    node.CATEGORY_DIGIT: "1",
    node.CATEGORY_NOT_DIGIT: "a ",
    node.CATEGORY_SPACE: " \n",
    node.CATEGORY_NOT_SPACE: "a.",
    node.CATEGORY_WORD: "a1_",
    node.CATEGORY_NOT_WORD: " .",
}
_REPEATS = (node.MAX_REPEAT, node.MIN_REPEAT, node.POSSESSIVE_REPEAT)
_WALKS = 12


def recipes(pattern):
    """(opening, unit) pairs. Each repeat in the pattern is entered once, and over and over."""
    found, random = {("", unit) for unit in _UNITS}, Random(0)
    tree = parser.parse(pattern)
    for _ in range(_WALKS):
        whole = _walk(tree, "", random, found)
        found |= {("", whole), ("", whole[:-1])}
    return sorted(recipe for recipe in found if recipe[1])


def text_of(recipe, length):
    opening, unit = recipe
    return (opening + unit * (length // len(unit) + 1))[: length - 1] + "\x01"


def _walk(tree, text, random, found):
    """Extends the text by something that the tree is likely to match."""
    for kind, value in tree:
        if kind in _REPEATS:
            least, most, body = value
            unit = _walk(body, text, random, found)[len(text) :]
            if most > 1:
                found |= {(text, unit), ("", text + unit), ("", text)}
            text += unit * max(least, random.randrange(2))
        elif kind is node.BRANCH:
            text = _walk(random.choice(value[1]), text, random, found)
        elif kind is node.SUBPATTERN:
            text = _walk(value[3], text, random, found)
        elif kind is node.ATOMIC_GROUP:
            text = _walk(value, text, random, found)
        elif kind in (node.ASSERT, node.ASSERT_NOT):
            looked_at = _walk(value[1], text, random, found)
            text = looked_at if kind is node.ASSERT and value[0] < 0 else text
        else:
            text += _character(kind, value, random)
    return text


def _character(kind, value, random):
    if kind is node.LITERAL:
        return chr(value)
    if kind is node.RANGE:
        return chr(value[0])
    if kind is node.CATEGORY:
        return random.choice(_OF_CATEGORY[value])
    if kind is node.IN and value[0][0] is not node.NEGATE:
        return _character(*random.choice(value), random)
    return random.choice("a a1.") if kind in (node.ANY, node.NOT_LITERAL, node.IN) else ""
