"""CommonMark with GitHub's extensions.

`renderer` walks the tree. `prose` gathers each paragraph, heading or cell as *marked text* (see
`marks`), `inline` turns that into Markdown, and `containers` puts it in its lists and quotes.
"""
