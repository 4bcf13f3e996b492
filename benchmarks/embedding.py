"""Chunks embedded in a CPU second, beside fastembed with the same model's files and one thread.

python benchmarks/embedding.py /usr/share/doc/git-doc
"""

import argparse
import os
import random
import time
from pathlib import Path

import numpy
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType

from scrapy_htmlplain import parse
from scrapy_htmlplain.search.embedding import load_embedder
from scrapy_htmlplain.search.models.files import locate
from scrapy_htmlplain.search.models.recipe import Choices

PAGES = 12


def ours(model, full_weights):
    embed = load_embedder(model, Choices(full_weights=full_weights)).embed_document
    return lambda texts: list(map(embed, texts))


def fastembed(model, full_weights, batch_size):
    folder, weights = locate(model, full_weights)
    name = f"ours/{full_weights}-{batch_size}"
    file = str(weights.relative_to(folder))
    TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=model), 384, file)
    peer = TextEmbedding(name, threads=1, specific_model_path=str(folder))
    return lambda texts: list(peer.embed(texts, batch_size=batch_size))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="Xenova/all-MiniLM-L6-v2", help="one that takes a mean")
    parser.add_argument("--chunks", type=int, default=64)
    args = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    chance = random.Random(0)
    paths = chance.sample(sorted(args.folder.rglob("*.html")), PAGES)
    chunks = [chunk["text"] for path in paths for chunk in parse(path.read_bytes()).chunks()]
    texts = chance.sample(chunks, min(args.chunks, len(chunks)))
    contenders = {
        "htmlplain, full weights": ours(args.model, True),
        "htmlplain, by default": ours(args.model, False),
        "fastembed, by default": fastembed(args.model, True, 256),
        "fastembed, one at a time": fastembed(args.model, True, 1),
        "fastembed, quantised": fastembed(args.model, False, 256),
        "fastembed, quantised, one at a time": fastembed(args.model, False, 1),
    }
    reference = None
    for name, embed in contenders.items():
        embed(texts[:2])
        start = time.process_time()
        vectors = numpy.array(embed(texts))
        rate = len(texts) / (time.process_time() - start)
        reference = vectors if reference is None else reference
        cosines = (vectors * reference).sum(axis=1)
        print(f"{name}: {rate:.1f} chunks a CPU second, least cosine {cosines.min():.3f}")


if __name__ == "__main__":
    main()
