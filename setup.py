"""Compiles the core with mypyc. Without a working C compiler the same files run interpreted.

HTMLPLAIN_COMPILE=0 skips compiling, and HTMLPLAIN_COMPILE=1 insists on it. An editable install is
never compiled, so an edit can't be hidden by a stale build. A second install from the same folder
reuses the first one's build, if nothing that went into it has changed.
"""

import hashlib
import os
import re
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

PACKAGE = Path("scrapy_htmlplain")
CORE = ["parser/*.py", "render/**/*.py", "selection/**/*.py", "extract/**/*.py", "sources.py"]
# Users subclass, copy and pickle TextRules, which a compiled class would hinder.
INTERPRETED = {"__init__.py", "rules.py"}
GROUP = "scrapy_htmlplain.core"
# mypyc's error paths make even one-line functions look too big to inline.
INLINING = [
    "--param=max-inline-insns-auto=600",
    "--param=early-inlining-insns=100",
    "--param=inline-unit-growth=400",
    "--param=large-function-growth=1000",
    "--param=builtin-expect-probability=100",
    "-fomit-frame-pointer",
]
QUICKER = [
    "-Wno-misleading-indentation",  # on so long a file, that check is half of the build's time
    "-Wno-attributes",  # Clang does not know `optimize`
    "-g0",
]
# The functions of `scanning` raise nothing, but for the two that call `bytes.find`.
NEVER_RAISE = r"CPyDef_scanning___(?!find_byte\(|_find_distant)\w+"
READS_CONSTANT = r"(\w+) = CPyStatic_\w+;\n    if "
# What the C compiler can't tell about mypyc's output: a pattern, and the same with a hint.
HINTS = {
    # Wrappers for calls from Python and the end of an input are not worth inlining.
    r"^(?=\w[\w *]*(CPyPy_|CPyDef_\w+___last_word\().*\{$)": "CPy_COLD ",
    # A module's body runs once, and takes long to optimise.
    r"^(?=\w[\w *]*CPyDef_\w+__top_level__\(.*\{$)": '__attribute__((cold, optimize("O0"))) ',
    # Errors are rare.
    r'(?<=include "__native_core.h")': "\nCPy_COLD __typeof__(CPy_AddTraceback) CPy_AddTraceback;",
    # An index is seldom negative.
    r"(= \(uint64_t\)\S+ < \(uint64_t\)\S+;\n    if )(\(\w+\))": r"\1(likely\2)",
    # A length survives being tagged and untagged, so one check of an index serves for two.
    r"(ob_size\)\);\n.*\n    (\w+) = (\w+) << 1;\n    \w+ = )\(Py_ssize_t\)\2 >> 1": r"\1\3",
    # No length is negative or near the largest number.
    r"(ob_size\)\);\n    (\w+) = .*)": r"\1 if ((size_t)\2 >> 60) __builtin_unreachable();",
    # No result of a function that raises nothing is the value that signals an error.
    rf"(= {NEVER_RAISE}\(.*\n(?:.*\.f0;\n)?    \w+ = )\w+ == (?:239|-113)": r"\g<1>0",
    # The callers of this function have checked its bounds.
    r"CPyDef_scanning____word_within\(.*\{$": (
        r"\g<0> if (cpy_r_at < 0 || cpy_r_at > PyBytes_GET_SIZE(cpy_r_source) - 8)"
        " __builtin_unreachable();"
    ),
    # mypyc reads through a pointer only a container's size and a vec's items. With a type of
    # their own, storing the items changes no object's field.
    r"(?<!ob_size\)\);\n)(?<!used\)\);\n)^(    (?:\w+ = )?\*\()u?int64_t(?= \*\))": r"\1long long",
    # What gains a reference had one already, so dropping the new one does not free it.
    r"VEC_([IU]\d+)_INCREF\((\w+)\);": (
        r"\g<0> if (\2.items && Py_REFCNT(VEC_\1_BUF(\2)) < 2) __builtin_unreachable();"
    ),
    r"CPy_INCREF\((\w+)\);": r"\g<0> if (Py_REFCNT(\1) < 2) __builtin_unreachable();",
    # These two write nothing, so the values in registers stay valid.
    r'(?<=include "__native_internal_core.h")': "".join(
        f"\n__attribute__((cold, pure)) __typeof__({name}) {name};"
        for name in ("PyErr_Occurred", "CPyDef_scanning____last_word")
    ),
    # Reading a word fails only if it lies outside the bytes.
    r"((\w+) = CPyBytes_ReadU64LE\((\w+), (\w+)\);\n    \w+ = )\2 == 239": (
        r"\1\4 < 0 || \4 > PyBytes_GET_SIZE(\3) - 8"
    ),
    # A number or a vec that is a constant of its module is set before it is read.
    rf"({READS_CONSTANT})\(likely\(\2(?: != 239| != -113|\.len >= 0)\)\)": r"\1(1)",
    rf"({READS_CONSTANT})\(unlikely\(\2(?: == 239| == -113|\.len < 0)\)\)": r"\1(0)",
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


def core_files() -> list[Path]:
    files = [path for pattern in CORE for path in sorted(PACKAGE.glob(pattern))]
    return [path for path in files if path.name not in INTERPRETED]


def extensions() -> list[Extension]:
    """They have only names so far, because mypyc need not run if the last build can be reused."""
    wanted = os.environ.get("HTMLPLAIN_COMPILE")
    if wanted == "0" or METADATA_COMMANDS & set(sys.argv):
        return []
    if wanted != "1" and not can_compile():
        print("No working C compiler: scrapy_htmlplain will run interpreted.", file=sys.stderr)
        return []
    names = [".".join(path.with_suffix("").parts) for path in core_files()]
    return [Extension(name, []) for name in [f"{GROUP}__mypyc", *names]]


def translate_to_c() -> list[Extension]:
    from mypyc.build import mypycify

    modules = mypycify(
        # The other modules' dependencies are not in the build environment.
        ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
        + [path.as_posix() for path in core_files()],
        group_name=GROUP,
        include_runtime_files=False,  # or its error handling is inlined into the hot loops
    )
    if sys.platform != "win32":
        core, *shims = modules
        for shim in shims:  # each only imports from the core
            shim.extra_compile_args = [*shim.extra_compile_args, "-O0"]
        core.extra_compile_args = [*core.extra_compile_args, *INLINING, *QUICKER]
        for source in map(Path, core.sources):
            if source.name.startswith("__native"):
                code = source.read_text(encoding="utf-8")
                for pattern, hinted in HINTS.items():
                    code = re.sub(pattern, hinted, code, flags=re.M)
                source.write_text(code, encoding="utf-8")
    return modules


class BuildCore(build_ext):
    def build_extensions(self) -> None:
        stamp, fingerprint = Path(self.build_temp, "core.sha256"), self.fingerprint()
        built = [Path(self.get_ext_fullpath(extension.name)) for extension in self.extensions]
        if stamp.exists() and stamp.read_text() == fingerprint and all(map(Path.exists, built)):
            return
        stamp.unlink(missing_ok=True)
        translated = {extension.name: extension for extension in translate_to_c()}
        for extension in self.extensions:
            vars(extension).update(vars(translated[extension.name]))
        self.force, self.parallel = True, self.parallel or os.cpu_count()
        super().build_extensions()
        stamp.write_text(fingerprint)

    def fingerprint(self) -> str:
        """Of the tools, their flags and the package's modules, whose types the core may use."""
        flags = [getattr(self.compiler, name, None) for name in ("compiler_so", "linker_so")]
        digest = hashlib.sha256(
            repr((sys.version, version("mypy"), version("librt"), flags)).encode()
        )
        digest.update(Path(__file__).read_bytes())
        for path in sorted(PACKAGE.rglob("*.py")):
            digest.update(path.as_posix().encode() + b"\0" + path.read_bytes())
        return digest.hexdigest()


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildCore})
