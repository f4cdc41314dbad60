"""Reads Markdown and HTML as a browser would."""

from html.parser import HTMLParser

import cmarkgfm

_VOID = {"meta", "br", "hr", "img", "input"}


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.text = ""
        self.prose = ""  # the text outside code, where GitHub looks for mentions and links
        self.tags = []
        self.attributes = set()
        self.comments = []
        self._open = []

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)
        if tag not in _VOID:
            self._open.append(tag)

    def handle_endtag(self, tag):
        assert self._open.pop() == tag

    def handle_data(self, data):
        if "style" not in self._open:
            self.text += data
            self.prose += " " if {"code", "pre"} & set(self._open) else data

    def handle_comment(self, data):
        self.comments.append(data)

    def close(self):
        super().close()
        assert not self._open


def parse_html(html):
    page = Page()
    page.feed(html)
    page.close()
    return page


def parse_markdown(markdown):
    unsafe = cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE
    return parse_html(cmarkgfm.github_flavored_markdown_to_html(markdown, options=unsafe))
