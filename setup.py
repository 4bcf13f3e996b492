"""Compiles the core with mypyc. Without a working C compiler the same files run interpreted.

HTMLPLAIN_COMPILE=0 skips compiling, and HTMLPLAIN_COMPILE=1 insists on it. An editable install is
never compiled, so an edit can't be hidden by a stale build.
"""

import os
import re
import sys
import tempfile
from pathlib import Path

from setuptools import setup
from setuptools.errors import BaseError, CCompilerError

PACKAGE = Path("scrapy_htmlplain")
CORE = ["parser/*.py", "render/**/*.py", "selection/**/*.py", "extract/**/*.py", "sources.py"]
# Users subclass, copy and pickle TextRules, which a compiled class would hinder.
INTERPRETED = {"__init__.py", "rules.py"}
# mypyc's error paths make even one-line functions look too big to inline.
INLINING = [
    "--param=max-inline-insns-auto=600",
    "--param=early-inlining-insns=100",
    "--param=inline-unit-growth=400",
    "--param=large-function-growth=1000",
    "--param=builtin-expect-probability=100",
    "-fomit-frame-pointer",
]
QUIET = ["-Wno-misleading-indentation"]  # on so long a file, that check is half of the build's time
# What the C compiler can't tell about mypyc's output: a pattern, and the same with a hint.
HINTS = {
    # Wrappers for calls from Python, module bodies and the end of an input are not worth inlining.
    r"^(?=\w[\w *]*(CPyPy_|CPyDef_\w+(__top_level__|___last_word)\().*\{$)": "CPy_COLD ",
    # Errors are rare.
    r'(?<=include "__native_core.h")': "\nCPy_COLD __typeof__(CPy_AddTraceback) CPy_AddTraceback;",
    # An index is seldom negative.
    r"(= \(uint64_t\)\S+ < \(uint64_t\)\S+;\n    if )(\(\w+\))": r"\1(likely\2)",
}
METADATA_COMMANDS = {"egg_info", "dist_info", "sdist", "editable_wheel", "develop"}


def can_compile() -> bool:
    # setuptools supplies these on every Python version.
    from distutils.ccompiler import new_compiler
    from distutils.sysconfig import customize_compiler, get_python_inc

    compiler = new_compiler()
    customize_compiler(compiler)
    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder, "probe.c")
        probe.write_text("#include <Python.h>\n")
        try:
            compiler.compile([str(probe)], output_dir=folder, include_dirs=[get_python_inc()])
        except (BaseError, CCompilerError, OSError):
            return False
    return True


def extensions() -> list:
    wanted = os.environ.get("HTMLPLAIN_COMPILE")
    if wanted == "0" or METADATA_COMMANDS & set(sys.argv):
        return []
    if wanted != "1" and not can_compile():
        print("No working C compiler: scrapy_htmlplain will run interpreted.", file=sys.stderr)
        return []
    from mypyc.build import mypycify

    files = [path for pattern in CORE for path in sorted(PACKAGE.glob(pattern))]
    modules = mypycify(
        # The other modules' dependencies are not in the build environment.
        ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
        + [path.as_posix() for path in files if path.name not in INTERPRETED],
        group_name="scrapy_htmlplain.core",
        include_runtime_files=False,  # or its error handling is inlined into the hot loops
    )
    if sys.platform != "win32":
        for module in modules:
            module.extra_compile_args = [*module.extra_compile_args, *INLINING, *QUIET]
            for source in map(Path, module.sources):
                if source.name.startswith("__native"):
                    code = source.read_text(encoding="utf-8")
                    for pattern, hinted in HINTS.items():
                        code = re.sub(pattern, hinted, code, flags=re.M)
                    source.write_text(code, encoding="utf-8")
    return modules


setup(ext_modules=extensions())
