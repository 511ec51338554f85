"""The sentence on where a value came from, and the values that the user can ask about next."""

from harness.debug.why import Derivation
from harness.view.wire import Json


def why_message(derivation: Derivation) -> Json:
    sources = [{"name": each.name, "where": _where(each.where)} for each in derivation.sources]
    return {"sentence": derivation.sentence, "sources": sources}


def _where(what: str | range) -> Json:
    """As a command names it."""
    if isinstance(what, str):
        return {"register": what}
    return {"address": hex(what.start), "size": len(what)}
