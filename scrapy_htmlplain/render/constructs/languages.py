"""The names of languages, as the toolbars and the classes of highlighters write them."""

from typing import Final

_NAMES: Final = """
    apache arduino asm assembly astro awk bash bat batch c c# c++ clojure cmake cmd coffeescript
    console cpp cs csharp css csv cuda dart diff docker dockerfile dotenv elixir elm erlang f# fish
    fortran fsharp gdscript glsl go golang gradle graphql groovy haskell hcl html http ini java
    javascript jinja js json json5 jsonc jsx julia kotlin kt latex less lisp lua make makefile
    markdown markup matlab md mdx mermaid mysql nginx nim nix objc objective-c objectivec ocaml
    pascal perl php plaintext plantuml postgresql powershell prisma prolog properties proto protobuf
    ps1 py pycon python python3 r rb regex rs ruby rust sass scala scheme scss sh shell
    shell-session shellscript solidity sql svelte svg swift terraform tex text toml ts tsx txt
    typescript vb vbnet verilog vhdl vim vue wasm xml yaml yml zig zsh
"""
LANGUAGES: Final = frozenset([*_NAMES.split(), "plain text"])
