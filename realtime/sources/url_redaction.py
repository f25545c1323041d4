"""Remove credentials from URLs before they appear in messages or files."""

import re

_URL_HINT_PATTERN = re.compile(r"\w\w:/|:[^\\]*@|\?.*=")  # a scheme, a password or a query
_SCHEME_PATTERN = re.compile(r"^\W*[\w+]+:/+")
_QUERY_START_PATTERN = re.compile(r"[?#]|[^/?#]*=")


def redact_url(text: str) -> str:
    """Return `text` without the user, password and query of a URL, even a malformed one. Other text is unchanged.

    The query is removed because many cameras take their credentials there.
    """
    if not _URL_HINT_PATTERN.search(text):
        return text
    remainder = _SCHEME_PATTERN.sub("", text)
    scheme = text.removesuffix(remainder)
    before_query = _QUERY_START_PATTERN.split(remainder)[0]
    # A password may contain any character, including "?", so the search for "@" covers the query too.
    host_and_path = before_query[remainder.rfind("@") + 1 :]
    return scheme + (host_and_path or "...")
