import json

from document_fixtures import get_quarto

from lecturekit.pandoc.codec import decode_nodes, encode_document

EVERY_ELEMENT = r"""
# *A* **b** ~~c~~ d^2^ e~3~ [f]{.smallcaps} [g]{.underline} {#h .i j=k}

"Double" 'single' `code`{.r} $x$ $$y$$ <b>raw</b> [link](a "title"){.l} ![alt](b.png) [span]{#s}\
note^[Inner.] [see @a, p. 1; -@b] @c

| A line
|   and another

> Quote

- a
  - b

iv) c
v) d

Term
:   One
:   Two

![Caption](c.png){#fig-c}

+---+---+
| a | b |
+===+==:+
| c     |
+===+===+
| d | e |
+===+===+

: Caption {#tbl-t}

::: {.div}
```python
x
```

```{=html}
<hr>
```

***
:::
"""


def test_round_trip_keeps_every_element():
    pandoc = get_quarto().pandoc
    [parsed] = pandoc.convert([EVERY_ELEMENT], "markdown")
    encoded = json.dumps(encode_document(decode_nodes(json.loads(parsed.output)["blocks"])))
    expected, actual = pandoc.convert([parsed.output, encoded], "json", "markdown")
    assert "Caption" in expected.output
    assert actual.output == expected.output
