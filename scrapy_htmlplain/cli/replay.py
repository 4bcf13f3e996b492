"""`htmlplain replay`: indexes the pages in a replay file, and deletes it once all are in."""

from argparse import ArgumentParser, Namespace

from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.search import IndexConfig, IndexingError
from scrapy_htmlplain.search.writer import BatchWriter


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("index", help="a SQLite file, or https://host:9200/index-name")
    parser.add_argument("file", nargs="?", help="the replay file, if it is not where it was saved")


def run(args: Namespace) -> int:
    try:
        config = IndexConfig.load(args.index, {"HTMLPLAIN_INDEX_REPLAY_FILE": args.file})
        if not config.replay_path.is_file():
            raise CommandError(f"{config.replay_path}: no such replay file")
        writer = BatchWriter(config)
    except IndexingError as error:
        raise CommandError(error) from error
    waiting = len(writer.replay)
    try:
        for page in writer.replay.pages():
            writer.add(page)
            while batch := writer.backlog():
                batch.result()
        writer.close()
    finally:
        writer.hurry()
    print(f"Replayed {waiting - len(writer.replay)} of {waiting} page(s) into {config.name}")
    if writer.replay:
        raise CommandError(f"{len(writer.replay)} page(s) remain in {config.replay_path}")
    return 0
