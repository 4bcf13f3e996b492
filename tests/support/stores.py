"""Real vector stores for `--index langchain:support.stores.NAME`, and a model that keeps a log."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from socket import create_connection, create_server

from langchain_core.embeddings import DeterministicFakeEmbedding

NO_TELEMETRY = {"ANONYMIZED_TELEMETRY": "False", "LANGSMITH_TRACING": "false"}
SIZE = 8
LOG = Path("embedded.jsonl")


class LoggingEmbedding(DeterministicFakeEmbedding):
    def embed_documents(self, texts):
        if any("poison" in text for text in texts):
            raise ValueError("refused by postgresql://user:secret@localhost/db\nSQL: ...")
        with LOG.open("a") as log:
            log.writelines(json.dumps(text) + "\n" for text in texts)
        return super().embed_documents(texts)


def embedded():
    """The texts that were embedded since the last call."""
    texts = list(map(json.loads, LOG.read_text().splitlines())) if LOG.exists() else []
    LOG.unlink(missing_ok=True)
    return texts


def chroma():
    import chromadb
    from langchain_chroma import Chroma

    settings = chromadb.Settings(anonymized_telemetry=False)
    client = chromadb.HttpClient("127.0.0.1", int(os.environ["CHROMA_PORT"]), settings=settings)
    return Chroma(os.environ["COLLECTION"], LoggingEmbedding(size=SIZE), client=client)


def qdrant():
    from langchain_qdrant import QdrantVectorStore
    from qdrant_client import QdrantClient, models

    client, name = QdrantClient(path="qdrant"), os.environ["COLLECTION"]
    if not client.collection_exists(name):
        client.create_collection(name, models.VectorParams(size=SIZE, distance="Cosine"))
    embedding = LoggingEmbedding(size=SIZE)
    return QdrantVectorStore(client, name, embedding, validate_collection_config=False)


def contents(store):
    """Every document, by its id."""
    documents = store.similarity_search("any", k=5000)
    return {each.metadata["chunk_id"]: (each.page_content, _ours(each)) for each in documents}


def _ours(document):
    return {key: value for key, value in document.metadata.items() if not key.startswith("_")}


class ChromaServer:
    def __init__(self, folder):
        self.folder = folder
        with create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def start(self):
        main = "from chromadb.cli.cli import app; app()"
        address = ["--host", "127.0.0.1", "--port", str(self.port)]
        self.process = subprocess.Popen(
            [sys.executable, "-c", main, "run", "--path", str(self.folder), *address],
            env={**os.environ, **NO_TELEMETRY},
            stdout=subprocess.DEVNULL,
        )
        while self.process.poll() is None:
            with suppress(OSError), create_connection(("127.0.0.1", self.port)):
                return self
            time.sleep(0.05)
        raise RuntimeError("Chroma did not start")

    def stop(self):
        self.process.kill()
        self.process.wait()
