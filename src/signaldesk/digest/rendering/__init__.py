"""An edition as Markdown, plain text, a web page, a letter or an Atom feed. All stand on one outline."""

from signaldesk.digest.rendering.feed import atom
from signaldesk.digest.rendering.formats import html, letter, markdown, text
from signaldesk.digest.rendering.outline import identity, outline
from signaldesk.digest.rendering.words import Words

__all__ = ["Words", "atom", "html", "identity", "letter", "markdown", "outline", "text"]
