"""XML from a user's file, read within limits."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from tracker.errors import Refusal
from tracker.rules import limits

AGAIN = "Save it again from the program that made it."


def parse(data: str | bytes, label: str) -> Element:
    """The root. Tags and attributes have their plain names, with no prefix or namespace."""
    if (data.count("<") if isinstance(data, str) else data.count(b"<")) > limits.XML_TAGS:
        raise Refusal(
            f"{label} has over {limits.XML_TAGS:,} XML tags.", "Check that it is the right file, or split it."
        )
    builder, parser, depth = TreeBuilder(), expat.ParserCreate(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.XML_DEPTH:
            raise Refusal(f"{label} is XML that is nested over {limits.XML_DEPTH} deep.", AGAIN)
        builder.start(_plain(tag), {_plain(key): value for key, value in attributes.items()} if attributes else {})

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(_plain(tag))

    def doctype(*declared: object) -> None:
        # Only a DOCTYPE can declare entities, which can swell without bound or name other files.
        raise Refusal(f"{label} is XML with a DOCTYPE, which no sheet has.", AGAIN)

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, builder.data
    parser.StartDoctypeDeclHandler = doctype
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise Refusal(f"{label} is damaged XML: {error}.", AGAIN) from None
    return builder.close()


def _plain(name: str) -> str:
    return name.rpartition(":")[2]
