from librt.vecs import vec
from mypy_extensions import u8

from ..render.layout import Layout


def main_verdicts(layout: Layout) -> vec[u8]:
    return vec[u8]([0] * layout.tree.size)
