"""Parse the XML of label files."""

from xml.etree import ElementTree

from ..parsing import contains_marker


def parse_xml(content: bytes) -> ElementTree.Element:
    """Return the root element, with every tag in lowercase and without its namespace."""
    if contains_marker(content, b"<!ENTITY"):
        raise ValueError("it declares XML entities, which are not read")
    try:
        root = ElementTree.fromstring(content.strip())
    except (ElementTree.ParseError, LookupError) as error:  # LookupError: an unknown encoding is declared
        raise ValueError(str(error)) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    return root
