"""Reading a comment: mentions, references, closing keywords, and showing it in the panel."""

from panel.display import markdown
from sources.github.forge.others_pull_requests import closes
from sources.github.payloads.mentions import mentions, without_mention
from sources.github.payloads.references import references
from superagent.core.ports.forge import Workplace
from tests.fuzz.inputs import text_of
from tests.support.costly_texts import COSTLY, LONGEST_COMMENT

LONGEST = LONGEST_COMMENT
SEEDS = [
    "# Hi\n\n> «@bob» fixes acme/widgets#1\n\n- [ ] https://x.test/acme/widgets/issues/1 ~~a~~ &#64;bob\n1. <a@b.c>",
    "<details><code>@bob</code></details> <!-- a --> <![CDATA[ <? ![a](b 'c') <script>a</script>\r\n```py\n\t\\`\n```",
    *COSTLY.values(),
]


def run(data):
    text = text_of(data)
    mentions(request := f"{text}\n\n@bob fixes #1", "bob")
    without_mention(request, "bob")
    references(request, Workplace("widgets", "acme/widgets"))
    closes(request, "acme/widgets", "1")
    shown = markdown.render(text[: markdown.LONGEST_PARSED])
    assert len(shown) < 20 * markdown.LONGEST_PARSED
    assert "<script" not in shown
    assert "<img" not in shown
