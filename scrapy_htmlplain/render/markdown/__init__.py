"""CommonMark with GitHub's tables.

`renderer` walks the tree. `prose` gathers each paragraph, heading or cell as *marked text* (see
`marks`), `inline` turns that into Markdown, and `blocks` puts it inside its lists and quotes.
"""
